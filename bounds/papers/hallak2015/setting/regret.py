"""Regret against the agent that knows the context, and the letters of Theorem 1 and Corollary 1."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
import sympy

import cmdp
import cmdp.latent
from bounds.papers.common.letters import SAME_START, UNIT_REWARDS, Delta_mu, Delta_r, T, r_max, r_min
from bounds.papers.common.oracles import optimal_totals
from bounds.papers.hallak2015.setting.assumptions import T_EC, R_worst
from cmdp.checks import BoolArray, FloatArray, IntArray, frozen

span = sympy.Symbol("span", real=True)  # how far apart the optimal values of two states can be after T_EC steps
r_action = sympy.Symbol("r_action", real=True)  # the largest reward that is paid for an action and not on arrival
J_min = sympy.Symbol("J_min", real=True)  # the least optimal value of a context
R_path = sympy.Symbol("R_path", real=True)  # the most that the actions of one episode can give up

REGRET = r"\text{Regret}/H_L"
SETTING = {
    **UNIT_REWARDS,
    **SAME_START,
    "the contexts share their rewards": sympy.Eq(Delta_r, 0),
}
EXPLORATION_FITS = {"exploration fits in the episode": (T_EC >= 0) & (T_EC <= T)}


@dataclass(frozen=True, eq=False)
class Values:
    """Totals over a fixed number of steps.

    best[step, state] and worst[step, state]: what the best and the worst policy still collect.
    gaps[step, state, action]: what an action gives up against the best one. A policy's regret is their expected sum.
    """

    best: FloatArray
    worst: FloatArray
    gaps: FloatArray

    def given_up(self, states: IntArray, actions: IntArray) -> Any:
        """The sum of the gaps along an episode's states[steps + 1] and actions[steps]."""
        return self.gaps[np.arange(len(actions)), states[:-1], actions].sum()


def values(transitions: FloatArray, rewards: FloatArray, length: int) -> Values:
    """The totals over `length` steps of transitions[state, action, next_state] and rewards[state, action]."""
    (totals,) = _values_of_each(transitions[None], rewards[None], length)
    return totals


def _values_of_each(transitions: FloatArray, rewards: FloatArray, length: int) -> list[Values]:
    """The same with a first axis for the context. Every context's best and worst totals come from one induction."""
    totals = optimal_totals(transitions, np.stack([rewards, -rewards]), length)  # [step, sign, context, state]
    found = []
    for context in range(len(transitions)):
        best, worst = totals[:, 0, context].copy(), -totals[:, 1, context]
        onward = (transitions[context] @ best[1:, None, :, None])[..., 0]  # [step, state, action]
        found.append(Values(best, worst, best[:-1, :, None] - (rewards[context] + onward)))
    return found


def expected_sum(transitions: FloatArray, weights: FloatArray, costs: FloatArray) -> FloatArray:
    """The sum of costs[step, state, action] under the policy weights[step, state, action], from each state."""
    total = np.zeros(len(transitions), dtype=transitions.dtype)
    for weight, cost in zip(weights[::-1], costs[::-1], strict=True):
        total = (weight * (cost + transitions @ total)).sum(axis=1)
    return total


class Episodes(Hashable, Protocol):
    """An instance whose episodes explore for `steps`, and end after `length` steps or in one of stops[state]."""

    @property
    def contexts(self) -> cmdp.CMDP: ...
    @property
    def arrival(self) -> FloatArray: ...
    @property
    def steps(self) -> int: ...
    @property
    def length(self) -> int: ...
    @property
    def stops(self) -> BoolArray | None: ...


class Solution(NamedTuple):
    """The world that CECE plays in, and each context's true values."""

    world: cmdp.latent.World
    values: list[Values]


def world_of(instance: Episodes) -> cmdp.latent.World:
    """The world that CECE plays in on `instance`. It pays the first context's rewards."""
    contexts = instance.contexts
    rewards = frozen(contexts.rewards[0][..., None] + instance.arrival)
    return cmdp.latent.World(contexts.transitions, rewards, contexts.initial, instance.stops)


@lru_cache(maxsize=1)
def solve(instance: Episodes) -> Solution:
    """The world and the true values of `instance`. They are kept for its next trial."""
    world = world_of(instance)
    tables = (world.model.transitions, world.model.rewards)
    content = tuple((table.dtype, table.shape, tuple(table.flat)) for table in tables)
    return Solution(world, _true_values(_ByContent(content, world.model), instance.length))


@dataclass(frozen=True)
class _ByContent:
    """A model that is equal to any other with the same numbers."""

    content: Hashable
    model: cmdp.CMDP = field(compare=False)


@lru_cache(maxsize=1)
def _true_values(key: _ByContent, length: int) -> list[Values]:
    """Each batch of trials gets its own copy of an instance, and a long episode's values cost more than the batch."""
    return _values_of_each(key.model.transitions, key.model.rewards, length)


def regret_symbols(instance: Episodes) -> dict[Any, Any]:
    """The symbols of SETTING on `instance`, and the ranges of its values and regrets for equally likely contexts."""
    contexts, totals = instance.contexts, solve(instance).values
    starts = list(zip(contexts.initial, totals, strict=True))
    explored = min(instance.steps, instance.length)
    return {
        T: instance.length,
        T_EC: instance.steps,
        r_min: contexts.rewards.min() + instance.arrival.min(),
        r_max: contexts.rewards.max() + instance.arrival.max(),
        r_action: np.abs(contexts.rewards).max(),
        Delta_r: np.abs(contexts.rewards - contexts.rewards[0]).max(),
        Delta_mu: np.abs(contexts.initial - contexts.initial[0]).sum(axis=1).max(),
        span: max(np.ptp(each.best[explored]) for each in totals),
        J_min: min(start @ each.best[0] for start, each in starts),
        R_worst: sum(start @ (each.best[0] - each.worst[0]) for start, each in starts) / len(starts),
        R_path: max(each.gaps.max(axis=(1, 2)).sum() for each in totals),
    }


def sampled_range(bound: sympy.Expr) -> tuple[int, sympy.Expr]:
    """The `within` of a `bound` on the mean of `Values.given_up`.

    One episode can give up R_path, but no mean exceeds R_worst, so a bound above that is vacuous.
    """
    return 0, sympy.Piecewise((R_path, bound < R_worst), (R_worst, True))
