"""The exact account of a run.

The scorer shares no code with the planner, whose work it scores. It takes no learner's word that a policy is
unchanged.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmdp._jit.compiling import jit_methods, variables
from cmdp._jit.induction import Actions
from cmdp._jit.lanes import WIDTH, anywhere, fill, larger, load, padded, store, take, where
from cmdp.checks import BoolArray, FloatArray, IntArray
from cmdp.observed._loop.records import AT_RANDOM, UNLISTED, Commitment, ValueBounds, is_random
from cmdp.observed._loop.true_model import TrueModel

MARGIN = 1e-9  # A gap this close to epsilon is too close to call.
MAX_CACHED = 2**21  # The cache of scores holds at most so many numbers, which is about 8 MB.
_MAX_CHECKPOINTS = 64
_BEST, _PLAYED, _ESCAPE = range(3)


class Score(NamedTuple):
    """A policy's gap V* - V, its chance of meeting an unknown state, and V*. The values are per step."""

    gap: float
    escape: float
    optimum: float


@jit_methods
class GapEvaluator(NamedTuple):
    """Scores a policy by backward induction in the true MDP."""

    values: FloatArray  # [(now, later), (_BEST, _PLAYED, _ESCAPE), state]

    def evaluate(self, world: TrueModel, policy: Commitment) -> Score:
        world.fill_table()
        horizon, n_states, _ = policy.weights.shape
        now, later = self.values[0], self.values[1]
        for step in range(horizon - 1, -1, -1):
            now, later = later, now
            for first in range(0, n_states, WIDTH):
                self.back_up(world.table, policy, step, first, now, later)
        gap = escape = optimum = 0.0
        for state in range(n_states):
            gap += world.initial[state] * (now[_BEST, state] - now[_PLAYED, state])
            escape += world.initial[state] * now[_ESCAPE, state]
            optimum += world.initial[state] * now[_BEST, state]
        return Score(gap / horizon, escape, optimum / horizon)

    def back_up(
        self, mdp: FloatArray, policy: Commitment, step: int, first: int, now: FloatArray, later: FloatArray
    ) -> None:
        """Fill the block of `now` from the state `first` on, given the values that are one step `later`."""
        horizon, n_states, n_actions = policy.weights.shape
        chosen = load(policy.table, step, first)
        best = played = escape = fill(0.0)
        for action in range(n_actions):
            optimal = actual = load(mdp, action, n_states, first)
            leaving = fill(0.0)
            if step < horizon - 1:
                for target in range(n_states):
                    chance = load(mdp, action, target, first)
                    optimal = optimal + chance * later[_BEST, target]
                    actual = actual + chance * later[_PLAYED, target]
                    leaving = leaving + chance * later[_ESCAPE, target]
            weight = where(chosen == action, 1.0, 0.0)
            if anywhere(chosen == AT_RANDOM):
                weight = where(chosen == AT_RANDOM, take(policy.weights[step], first, action), weight)
            best = larger(best, optimal)
            played = played + weight * actual
            escape = escape + weight * leaving
        store(best, now, _BEST, first)
        store(played, now, _PLAYED, first)
        store(where(load(policy.known, first) > 0, escape, 1.0), now, _ESCAPE, first)


@jit_methods
class ScoreCache(NamedTuple):
    """A hash table of scores, since an exploring learner moves among a few policies at almost every episode.

    A score is used again only if the context, the known states and every entry of the table are the same.
    """

    n_actions: int
    seen: BoolArray  # [context]
    indices: IntArray  # [slot]: the context's, or UNLISTED in an empty slot
    known: NDArray[np.int32]  # [slot, state]
    tables: Actions  # [slot, step, state]
    scores: FloatArray  # [slot, (gap, escape, optimum)]

    def comes_again(self, index: int) -> bool:
        """Whether this context has come before. Many come only once, and their scores are not worth keeping."""
        if not 0 <= index < len(self.seen):
            return False
        has_come = self.seen[index]
        self.seen[index] = True
        return has_come

    def slot_of(self, index: int, policy: Commitment) -> int:
        """The hash of a context and of a policy's first step. The number of slots is a power of 2."""
        code = 0
        for state in range(policy.weights.shape[1]):
            code = code * self.n_actions + policy.table[0, state]
        return (code * len(self.seen) + index) & (len(self.indices) - 1)

    def holds(self, slot: int, index: int, policy: Commitment) -> bool:
        """Whether the slot has this very score. Differences are gathered, since an early exit would be slower."""
        if index != self.indices[slot]:
            return False
        differs = fill(0.0)
        for first in range(0, len(policy.known), WIDTH):
            differs = where(load(self.known, slot, first) == load(policy.known, first), differs, 1.0)
            for step in range(len(policy.table)):
                differs = where(load(self.tables, slot, step, first) == load(policy.table, step, first), differs, 1.0)
        return not anywhere(differs > 0)

    def keep(self, slot: int, index: int, policy: Commitment, score: Score) -> None:
        self.indices[slot] = index
        for first in range(0, len(policy.known), WIDTH):
            store(load(policy.known, first), self.known, slot, first)
            for step in range(len(policy.table)):
                store(load(policy.table, step, first), self.tables, slot, step, first)
        self.scores[slot, 0] = score.gap
        self.scores[slot, 1] = score.escape
        self.scores[slot, 2] = score.optimum


@jit_methods
class Scorer(NamedTuple):
    """Scores each policy, and adds up the episodes that are played."""

    epsilon: float
    evaluator: GapEvaluator
    cache: ScoreCache
    totals: Any  # The fields of `Ledger`.
    curve: IntArray  # [checkpoint, (episodes, mistakes)]
    regret_curve: FloatArray  # [checkpoint]

    def score(self, index: int, world: TrueModel, policy: Commitment) -> Score:
        """The score of a policy in the world's latest context, which has this index."""
        cache = self.cache
        is_cached = cache.comes_again(index)
        slot = cache.slot_of(index, policy)
        if is_cached and cache.holds(slot, index, policy):
            return Score(cache.scores[slot, 0], cache.scores[slot, 1], cache.scores[slot, 2])
        score = self.evaluator.evaluate(world, policy)
        if is_random(policy.table):  # The cache has no room for the weights.
            self.totals.mixed = True
        elif is_cached:
            cache.keep(slot, index, policy, score)
        return score

    def is_mistake(self, score: Score) -> bool:
        return score.gap > self.epsilon + MARGIN

    def record(self, score: Score) -> None:
        """Add one episode to the account."""
        totals = self.totals
        totals.episodes += 1
        totals.mistakes += 1 if self.is_mistake(score) else 0  # An `if` here would often be mispredicted.
        if abs(score.gap - self.epsilon) <= MARGIN:
            totals.marginal += 1
        totals.regret += score.gap
        totals.escapes += score.escape
        totals.excess = max(totals.excess, score.gap - score.escape)
        totals.least_escape = min(totals.least_escape, score.escape)
        if totals.episodes == 1 << totals.n_checkpoints:
            self.record_checkpoint()
            totals.n_checkpoints += 1

    def record_checkpoint(self) -> None:
        """Write the account so far into the next row of the curves."""
        totals = self.totals
        self.curve[totals.n_checkpoints, 0] = totals.episodes
        self.curve[totals.n_checkpoints, 1] = totals.mistakes
        self.regret_curve[totals.n_checkpoints] = totals.regret

    def record_bounds(self, bounds: ValueBounds | None, world: TrueModel, score: Score) -> None:
        """Hold a learner's bounds, if it gives any, to the true values from the start distribution."""
        if bounds is not None:
            horizon = len(bounds.upper) - 1
            upper = lower = 0.0
            for state in range(len(world.initial)):
                upper += world.initial[state] * bounds.upper[0, state] / horizon
                lower += world.initial[state] * bounds.lower[0, state] / horizon
            overshoot = max(score.optimum - upper, lower - (score.optimum - score.gap))
            half_width = max((upper - lower) / 2, MARGIN)
            self.totals.bound_widths += upper - lower
            self.totals.bound_ratio = max(self.totals.bound_ratio, 1 + overshoot / half_width)

    def record_for_certificate(self, index: int, score: Score) -> None:
        """Keep the largest gap over the listed contexts, which a certificate shows in turn but does not play."""
        largest_so_far = self.totals.final_gap if index > 0 else 0.0
        self.totals.final_gap = max(largest_so_far, score.gap)


def new_scorer(epsilon: float, n_contexts: int, shape: tuple[int, ...]) -> Scorer:
    """An empty account, for so many contexts that may recur and policies of the shape (horizon, states, actions)."""
    horizon, n_states, n_actions = shape
    totals = variables(
        episodes=0,
        mistakes=0,
        marginal=0,
        regret=0.0,
        escapes=0.0,
        least_escape=1.0,
        excess=-np.inf,
        final_gap=0.0,
        mixed=False,
        bound_widths=0.0,
        bound_ratio=0.0,
        n_checkpoints=0,
    )
    return Scorer(
        float(epsilon),
        GapEvaluator(padded(2, 3, n_states)),
        _new_cache(n_contexts, n_states, n_actions, horizon),
        totals,
        curve=np.zeros((_MAX_CHECKPOINTS, 2), dtype=np.int64),
        regret_curve=np.zeros(_MAX_CHECKPOINTS),
    )


def _new_cache(n_contexts: int, n_states: int, n_actions: int, horizon: int) -> ScoreCache:
    """A slot for each context and each first step of a policy, if there is room."""
    wanted = max(2 * n_contexts * n_actions**n_states, 1)
    room = max(MAX_CACHED // ((1 + horizon) * max(n_states, WIDTH)), 1)
    n_slots = 1 << (min(wanted, room).bit_length() - 1)
    return ScoreCache(
        n_actions,
        seen=np.zeros(n_contexts, dtype=bool),
        indices=np.full(n_slots, UNLISTED, dtype=np.int64),
        known=padded(n_slots, n_states, dtype=np.int32),
        tables=padded(n_slots, horizon, n_states, dtype=np.int32),
        scores=np.zeros((n_slots, 3)),
    )
