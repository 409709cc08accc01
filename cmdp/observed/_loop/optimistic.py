"""`optimistic.OptimisticLinear`, compiled."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmdp._jit.compiling import compiled_in_place, jit_methods
from cmdp._jit.lanes import WIDTH, padded, store
from cmdp.checks import ROW_TOLERANCE, BoolArray, FloatArray, IntArray, ModelError
from cmdp.observed._loop.kwik import Kwik, new_kwik
from cmdp.observed._loop.records import Commitment, ValueBounds, new_commitment
from cmdp.observed.optimistic import OptimisticPlan, confidence
from cmdp.observed.textbook import Episode
from cmdp.planning import TIE_TOLERANCE


class Range(NamedTuple):
    """The least and the largest of a step's values."""

    low: float
    high: float


@jit_methods
class Optimistic(NamedTuple):
    """A learner with no unknown states, which bounds its own values."""

    ridge: Kwik  # Its test of what is known goes unused: every sample is taken in.
    beta_squared: FloatArray  # [state, action]
    bonus_scale: float  # The proof needs at least 1.
    available: BoolArray  # [state, action]
    estimates: FloatArray  # [action, next_state + 1, state]: this and the next three are for the latest context
    missing: FloatArray  # [state, action]
    rewards: FloatArray  # [state, action]
    radius: FloatArray  # [state, action]
    hopes: FloatArray  # [action]
    policy: Commitment
    bounds: ValueBounds
    model: None = None

    @property
    def dimension(self) -> int:
        return self.ridge.dimension

    def commit(self, context: FloatArray) -> None:
        """Fix the `policy` and the `bounds` for this context."""
        self.estimate_pairs(context)
        horizon, n_states, n_actions = self.policy.weights.shape
        upper, lower = self.bounds.upper, self.bounds.lower
        for step in range(horizon - 1, -1, -1):
            later_upper, later_lower = upper[step + 1], lower[step + 1]
            upper_range, lower_range = self.range_of(later_upper), self.range_of(later_lower)
            for state in range(n_states):
                best = -np.inf
                for action in range(n_actions):
                    if self.available[state, action]:
                        best = max(best, self.action_value(state, action, later_upper, upper_range, 1.0))
                    self.hopes[action] = best  # As in the planner, the actions that fall short then come first.
                choice = 0
                for action in range(n_actions - 1):
                    if self.hopes[action] < best - TIE_TOLERANCE * best:
                        choice += 1
                self.policy.table[step, state] = choice
                upper[step, state] = best
                lower[step, state] = self.action_value(state, choice, later_lower, lower_range, -1.0)

    def estimate_pairs(self, context: FloatArray) -> None:
        """Fill `estimates`, `missing`, `rewards` and `radius` for this context."""
        ridge = self.ridge
        ridge.focus(context)
        n_states, n_actions = self.rewards.shape
        for action in range(n_actions):
            for label in range(n_states + 1):
                for first in range(0, n_states, WIDTH):
                    store(ridge.estimate(first, action, label), self.estimates, action, label, first)
            for state in range(n_states):
                missing = 1.0
                for target in range(n_states):
                    missing -= self.estimates[action, target, state]
                bias = 0.0
                for axis in range(len(context)):
                    bias += abs(ridge.weights[action, axis, state]) / 2
                noise = math.sqrt(self.beta_squared[state, action] * ridge.spreads[action, state])
                self.missing[state, action] = missing
                self.rewards[state, action] = self.estimates[action, n_states, state] + missing / 2
                self.radius[state, action] = self.bonus_scale * (noise + bias)

    def range_of(self, values: FloatArray) -> Range:
        low = high = values[0]
        for state in range(1, len(values)):
            low = min(low, values[state])
            high = max(high, values[state])
        return Range(low, high)

    def action_value(self, state: int, action: int, later: FloatArray, within: Range, sign: float) -> float:
        """The upper value of a pair if `sign` is 1, and the lower if it is -1."""
        low, high = within
        shift = sign * self.radius[state, action]
        ahead = self.missing[state, action] * (low + high) / 2 + shift * (high - low)
        for target in range(len(later)):
            ahead += self.estimates[action, target, state] * later[target]
        return min(max(self.rewards[state, action] + shift, 0.0), 1.0) + min(max(ahead, low), high)

    def observe(self, episode: Episode) -> None:
        """Learn from an episode in the context in focus. A sample multiplies det V by 1 + c'V^-1 c."""
        for step in range(len(episode.actions)):
            state, action = episode.states[step], episode.actions[step]
            spread = self.ridge.take_in(state, action, episode.states[step + 1], episode.rewards[step])
            self.beta_squared[state, action] += math.log1p(spread) / 4


def new_optimistic(available: BoolArray, horizon: int, dimension: int, delta: float) -> Optimistic:
    """No samples yet of any pair in `available[state, action]`."""
    pairs = n_states, n_actions = available.shape
    return Optimistic(
        ridge=new_kwik(dimension, n_states, alpha=1, pairs=pairs, elliptical=False),
        beta_squared=np.full(pairs, confidence(n_states, n_actions, delta) / 2),
        bonus_scale=1.0,
        available=available,
        estimates=padded(n_actions, n_states + 1, n_states),
        missing=np.zeros(pairs),
        rewards=np.zeros(pairs),
        radius=np.zeros(pairs),
        hopes=np.zeros(n_actions),
        policy=new_commitment(n_states, n_actions, horizon),
        bounds=ValueBounds(np.zeros((horizon + 1, n_states)), np.zeros((horizon + 1, n_states))),
    )


@dataclass(frozen=True)
class OptimisticLearner:
    """What `optimistic_linear` gives: a learner for `play`, which also has the methods of `OptimisticLinear`."""

    compiled: Optimistic

    def plan(self, context: ArrayLike) -> OptimisticPlan:
        """The policy for this context, with its upper and lower values."""
        policy = self.policy(context)
        bounds = self.compiled.bounds
        return OptimisticPlan(policy, bounds.upper[:-1].copy(), bounds.lower[:-1].copy())

    def policy(self, context: ArrayLike) -> IntArray:
        """The action for each [step, state] of an episode in this context."""
        _commit(self.compiled, self._checked(context))
        return self.compiled.policy.actions

    def observe(self, context: ArrayLike, states: ArrayLike, actions: ArrayLike, rewards: ArrayLike) -> None:
        """Learn from an episode in this context: states[steps + 1], actions[steps] and rewards[steps]."""
        episode = Episode(np.array(states, np.int64), np.array(actions, np.int64), np.array(rewards, np.float64))
        n_steps = episode.actions.size
        if [each.shape for each in episode] != [(n_steps + 1,), (n_steps,), (n_steps,)]:
            raise ModelError("an episode is states[steps + 1], actions[steps] and rewards[steps]")
        if not _observe(self.compiled, self._checked(context), episode):
            raise ModelError("an episode's states and actions must be the learner's, and its rewards lie in [0, 1]")

    def _checked(self, context: ArrayLike) -> FloatArray:
        point = np.array(context, dtype=np.float64)
        if point.shape == (self.compiled.dimension,):
            weights = point.tolist()  # On so short an array, Python's own min and sum are the faster.
            if min(weights) >= 0 and abs(sum(weights) - 1) <= ROW_TOLERANCE:
                return point
        raise ModelError(f"a context is {self.compiled.dimension} weights that sum to 1, not {context!r:.80}")


@compiled_in_place
def _commit(learner: Optimistic, context: FloatArray) -> None:
    learner.commit(context)


@compiled_in_place
def _observe(learner: Optimistic, context: FloatArray, episode: Episode) -> bool:
    """False, with nothing learned, if an entry of the episode is out of its range."""
    n_states, n_actions = learner.available.shape
    for state in episode.states:
        if not 0 <= state < n_states:
            return False
    for step in range(len(episode.actions)):
        if not (0 <= episode.actions[step] < n_actions and 0 <= episode.rewards[step] <= 1):
            return False
    learner.ridge.focus(context)
    learner.observe(episode)
    return True
