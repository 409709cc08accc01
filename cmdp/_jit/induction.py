"""The loops behind `cmdp.plan` and `cmdp.evaluate`. Given fractions, the same code runs in the interpreter."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cmdp._jit.compiling import compiled, compiled_in_place, jit_methods, run
from cmdp._jit.lanes import WIDTH, anywhere, fill, larger, load, padded, store, take, where
from cmdp._jit.rows import Abreast, Rows, expectation, rows_of
from cmdp.checks import BoolArray, FloatArray, IntArray, frozen
from cmdp.mdp import CMDP, MDP

Actions: TypeAlias = NDArray[np.int32]  # A policy [step, state] that is `padded`.


@jit_methods
class Planner(NamedTuple):
    """The MDP to plan in, and room for the sums."""

    rows: Rows
    rewards: FloatArray  # [action, state], and minus infinity for an action that the state does not have
    discount: Any
    tolerance: float
    best_so_far: FloatArray  # [action, lane]: the largest value of this action and those before it
    ahead: FloatArray  # [action, state]: the mean of the totals one step later
    totals: FloatArray  # [state], from the step last solved on

    def set_rewards(self, rewards: FloatArray, context: int, n_abreast: int) -> None:
        """Take in rewards[context, state, action], for this context or for a block of them that go abreast."""
        for first in range(0, len(self.totals), WIDTH):
            for action in range(len(self.rewards)):
                if n_abreast == 1:
                    store(take(rewards[context], first, action), self.rewards, action, first)
                else:
                    store(take(rewards, context, first // WIDTH, action), self.rewards, action, first)

    def solve(self, context: int, policy: Actions) -> bool:
        """Fill `policy[step, state]` and the first step's `totals` by backward induction. False if one overflows."""
        n_actions = len(self.rewards)
        for step in range(len(policy) - 1, -1, -1):
            is_last = step == len(policy) - 1
            if not is_last:
                self.rows.look_ahead(context, self.totals, self.ahead)
            for first in range(0, len(self.totals), WIDTH):
                best = fill(-np.inf)
                for action in range(n_actions):
                    worth = load(self.rewards, action, first)
                    if not is_last:
                        worth = worth + self.discount * load(self.ahead, action, first)
                    best = larger(best, worth)
                    store(best, self.best_so_far, action, 0)
                size = larger(best, 0 - best)
                if anywhere(size == np.inf):
                    return False
                good_enough = best - self.tolerance * size
                choice = fill(0)
                for action in range(n_actions - 1):
                    choice = where(load(self.best_so_far, action, 0) < good_enough, action + 1, choice)
                store(best, self.totals, first)
                store(choice, policy, step, first)
        return True


def new_planner(rows: Rows, n_states: int, n_actions: int, discount: Any, tolerance: float) -> Planner:
    """A planner over these rows, in their kind of numbers. Its rewards are still to be set."""
    room = padded(4, n_actions, n_states, dtype=rows.chances.dtype)
    return Planner(rows, room[0], discount, tolerance, best_so_far=room[1], ahead=room[2], totals=room[3, 0])


class Solutions(NamedTuple):
    """The optimal policies[context, step, state], and their values[context] per step: infinite after an overflow."""

    policies: IntArray
    values: FloatArray


class _Contexts(NamedTuple):
    """A model's arrays, each with the contexts as its first axis."""

    transitions: FloatArray
    rewards: FloatArray
    initial: FloatArray


def backward_induction(model: MDP | CMDP, horizon: int, discount: Any, tolerance: float) -> Solutions:
    """Solve each context of `model`, as `cmdp.plan` describes. An MDP has one context."""
    n_states, n_actions = model.n_states, model.n_actions
    rows = rows_of(model)
    n_abreast = WIDTH if isinstance(rows, Abreast) else 1
    planner = new_planner(rows, n_abreast * n_states, n_actions, discount, tolerance)
    rewards = model.rewards
    if not model.available.all():
        rewards = frozen(np.where(model.available, rewards, -np.inf))
    contexts = _Contexts(
        model.transitions.reshape(-1, n_states, n_actions, n_states),
        rewards.reshape(-1, n_states, n_actions),
        model.initial.reshape(-1, n_states),
    )
    policies = np.empty((len(contexts.initial), horizon, n_states), np.int64)
    values = np.empty(len(contexts.initial), model.rewards.dtype)
    plan = padded(horizon, n_abreast * n_states, dtype=np.int32)
    run(_solve_each, planner, contexts, n_abreast, plan, policies, values)
    return Solutions(policies, values)


@compiled_in_place
def _solve_each(
    planner: Planner, contexts: _Contexts, n_abreast: int, plan: Actions, policies: IntArray, values: FloatArray
) -> None:
    n_contexts, horizon, n_states = policies.shape
    for first in range(0, n_contexts, n_abreast):
        if horizon > 1:
            planner.rows.lay_out(contexts.transitions, first)
        planner.set_rewards(contexts.rewards, first, n_abreast)
        is_finite = planner.solve(first, plan)
        for lane in range(min(n_abreast, n_contexts - first)):
            context, totals = first + lane, planner.totals[lane::n_abreast]
            values[context] = expectation(contexts.initial[context], totals) / horizon if is_finite else np.inf
            for step in range(horizon):
                for state in range(n_states):
                    policies[context, step, state] = plan[step, np.uintp(state * n_abreast + lane)]


def policy_totals(mdp: MDP, weights: FloatArray, rewards: FloatArray, stops: BoolArray) -> FloatArray:
    """The totals[step, state] of the policy `weights[step, state, action]`, as `expected_totals` describes."""
    totals = np.zeros((len(weights) + 1, mdp.n_states), dtype=mdp.rewards.dtype)
    run(_fill_totals, mdp.transitions, frozen(rewards), weights, stops, totals)
    return totals


@compiled
def _fill_totals(
    transitions: FloatArray, rewards: FloatArray, weights: FloatArray, stops: BoolArray, totals: FloatArray
) -> None:
    n_states, n_actions = rewards.shape
    for step in range(len(weights) - 1, -1, -1):
        for state in range(n_states):
            total = 0
            for action in range(n_actions):
                if weights[step, state, action] > 0 and not stops[state]:
                    later = expectation(transitions[state, action], totals[step + 1])
                    total += weights[step, state, action] * (rewards[state, action] + later)
            totals[step, state] = 1 if stops[state] else total
