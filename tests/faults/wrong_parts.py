"""Plug-ins with one slip each. The right parts that they start from are in examples/python_parts.py."""

import itertools

import numpy as np

from examples import python_parts as right


def plan_transposed(transitions, rewards, horizon):
    return right.plan(transitions.transpose(2, 1, 0), rewards, horizon)


def plan_a_step_too_far(transitions, rewards, horizon):
    return right.plan(transitions, rewards, horizon + 1)[:-1]


def plan_in_reverse(transitions, rewards, horizon):
    return right.plan(transitions, rewards, horizon)[::-1]


class ATenthMoreSamples(right.CoverRmax):
    def __init__(self, problem, rng):
        super().__init__(problem, rng)
        self.n_samples = round(1.1 * self.n_samples)


class NeverLearns:
    def __init__(self, problem, rng):
        self.shape = problem.horizon, problem.n_states
        self.actions = itertools.cycle(range(problem.n_actions))

    def policy(self, context):
        return np.full(self.shape, next(self.actions))

    def observe(self, *episode):
        pass


class StateForNextState(right.CoverRmax):
    def observe(self, context, states, actions, rewards):
        super().observe(context, states[[0] * len(states)], actions, rewards)


class OneContextForAll(right.KwikRmax):
    def policy(self, context):
        return super().policy(np.eye(len(context))[0])


class NeverShrinks(right.Kwik):
    def update(self, context, next_state):
        self.sums[:, next_state] += context


class OutcomeOffByOne(right.Kwik):
    def update(self, context, next_state):
        super().update(context, next_state - 1)


def cluster_on_the_first_action(counts, n_contexts, rng):
    return right.cluster(counts[:, :, :1], n_contexts, rng)


def classify_transposed(counts, models):
    return right.classify(counts.transpose(2, 1, 0), models)


def classify_with_a_lean(counts, models):
    """It errs twice as often on "a brief look", and meets every bound."""
    return int(np.argmin(right.distance(counts, models) - 0.25 * (np.arange(len(models)) == 0)))


def explore_without_the_last_action(states, actions, models, steps_left):
    _, n_states, n_actions, _ = models.shape
    return np.tile((np.arange(n_actions) < max(n_actions - 1, 1)) / max(n_actions - 1, 1), (steps_left, n_states, 1))


def exploit_the_first_model(states, actions, models, context, rewards, steps_left):
    return right.exploit(states, actions, models, 0, rewards, steps_left)
