"""A user's learner or planner in the compiled loop.

The loop calls a hook, which hands copies to the user's code, checks the answer, and writes it into the loop's arrays.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from cmdp._jit.compiling import Hook, call, jit_methods
from cmdp.checks import FloatArray, IntArray, ModelError, PartError, policy_array
from cmdp.observed._loop.records import AT_RANDOM, Commitment, copy_into, new_commitment, new_episode
from cmdp.observed._loop.rmax import Rmax
from cmdp.observed.textbook import Episode

MAX_PLANS = 4096  # So many of a user's plans are kept, if they fit in MAX_PLAN_BYTES.
MAX_PLAN_BYTES = 2**27


@jit_methods
class PythonLearner(NamedTuple):
    """A learner that shows nothing but its policy. With no unknown state to meet, it never escapes."""

    ask: Hook
    tell: Hook
    policy: Commitment
    context: FloatArray
    episode: Episode
    model: None = None
    bounds: None = None

    @property
    def dimension(self) -> int:
        return len(self.context)

    def commit(self, context: FloatArray) -> None:
        copy_into(self.context, context)
        call(self.ask, ())

    def observe(self, episode: Episode) -> None:
        copy_into(self.episode.states, episode.states)
        copy_into(self.episode.actions, episode.actions)
        copy_into(self.episode.rewards, episode.rewards)
        call(self.tell, ())


@dataclass(frozen=True)
class PluggedLearner:
    """What `plugged_learner` gives. It meets the contexts' dimension only when it is played."""

    policy: Callable[[FloatArray], Any]
    observe: Callable[[FloatArray, IntArray, IntArray, FloatArray], Any]
    n_states: int
    n_actions: int
    horizon: int

    def for_dimension(self, dimension: int) -> PythonLearner:
        """This learner as the compiled loop takes it."""
        commitment = new_commitment(self.n_states, self.n_actions, self.horizon)
        context = np.zeros(dimension)
        episode = new_episode(self.horizon)

        def ask() -> None:
            _store_policy(self.policy(context.copy()), self.policy, commitment)

        def tell() -> None:
            self.observe(context.copy(), episode.states.copy(), episode.actions.copy(), episode.rewards.copy())

        return PythonLearner(ask, tell, commitment, context, episode)


class PythonPlanner:
    """The hook that plans in an Rmax's induced MDP. It keeps the plans of the last `capacity` different ones."""

    def __init__(self, learner: Rmax, planner: Callable[..., Any]) -> None:
        self.learner = learner
        self.planner = planner
        arrays = (learner.induced.rows.chances, learner.induced.rewards, learner.policy.table, learner.policy.weights)
        room = MAX_PLAN_BYTES // sum(array.nbytes for array in arrays)
        self.capacity = min(max(room, 1), MAX_PLANS)
        self._cached_plan = functools.lru_cache(self.capacity)(self._plan)

    def __call__(self, region: int) -> None:
        induced = self.learner.induced
        plan = self._cached_plan(induced.rows.chances.tobytes() + induced.rewards.tobytes())
        self.learner.plans[region] = plan.table
        self.learner.policy.weights[...] = plan.weights

    def _plan(self, _key: bytes) -> Commitment:
        horizon, n_states, n_actions = self.learner.policy.weights.shape
        answer = self.planner(self.learner.planned_rows, self.learner.planned_rewards, horizon)
        plan = new_commitment(n_states, n_actions, horizon)
        _store_policy(answer, self.planner, plan)
        return plan


def _store_policy(answer: Any, function: Callable[..., Any], target: Commitment) -> None:
    """Check the policy that `function` gave, and copy it into `target`."""
    horizon, n_states, n_actions = target.weights.shape
    try:
        policy = policy_array(answer, n_states, n_actions, horizon)
    except ModelError as reason:
        raise PartError.bad_answer(function, reason) from None
    if policy.ndim == 2:
        target.table[:, :n_states] = policy
    else:
        target.weights[...] = policy
        target.table[:, :n_states] = np.where(np.count_nonzero(policy, axis=2) > 1, AT_RANDOM, policy.argmax(axis=2))
