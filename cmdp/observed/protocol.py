"""Section 2.2: contexts arrive, the learner commits to a policy, and each episode is accounted for exactly.

An episode's gap and its chance of escape come from backward induction in the true MDP, never from its return.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmdp.arrays import BoolArray, FloatArray, IntArray, ModelError, check_count, frozen
from cmdp.compiling import by_address, compiled_in_place, part
from cmdp.observed.contextual import LinearCMDP, SmoothCMDP
from cmdp.observed.cover_rmax import Pooled
from cmdp.observed.plugged import Paired, Plugged, PluggedLearner
from cmdp.observed.rmax import AT_RANDOM, Rmax
from cmdp.observed.schedules import Schedule, schedule
from cmdp.sampling import draw_once

MAX_STEPS = 10**11  # episodes x horizon: hours of work
MARGIN = 1e-9  # a gap this close to epsilon is too close to call

_EPISODES, _MISTAKES, _MARGINAL, _ESCAPES, _EXCESS, _LEAST_ESCAPE, _FINAL_GAP, _CALM, _WORST_CALM, _TROUBLED = range(10)
_REGRET = 10


@dataclass(frozen=True, eq=False)
class Ledger:
    """The account of one run.

    mistakes: episodes whose gap V* - V exceeds epsilon. Those within 1e-9 of it are `marginal` instead.
    escapes: the sum over episodes of the chance p of meeting an unknown state; `least_escape` is the smallest p.
    excess: the largest gap - p.
    final_gap: if the learner can never change again, its largest gap over the contexts; else None. This is the
        terminal certificate: at most epsilon, it makes `mistakes` the count over infinite time.
    curve: [checkpoint, (episodes, mistakes)], at every power of 2 and at the end.
    regret: the sum of the gaps. `regret_curve` has it at each checkpoint.
    updates: the samples that an Rmax's model has taken in. It is 0 for a plugged-in learner, as are the escapes.
    """

    episodes: int
    mistakes: int
    marginal: int
    escapes: float
    least_escape: float
    excess: float
    final_gap: float | None
    curve: IntArray
    regret: float
    regret_curve: FloatArray
    updates: int


@part
class _Truth(NamedTuple):
    """The true CMDP, which the learner never sees. It shares no code with the planner, whose work it scores."""

    linear: bool
    all_transitions: FloatArray  # [model, state, action, next_state]
    all_rewards: FloatArray
    initial: FloatArray
    transitions: FloatArray  # of the context in play
    rewards: FloatArray
    now: FloatArray  # [(best, played, escape), state]
    later: FloatArray

    def load(self, index: int, context: FloatArray) -> None:
        first, stop = (0, len(context)) if self.linear else (index, index + 1)
        for state, action in np.ndindex(self.rewards.shape):
            self.rewards[state, action] = 0.0
            for model in range(first, stop):
                weight = context[model] if self.linear else 1.0
                self.rewards[state, action] += weight * self.all_rewards[model, state, action]
                for target in range(len(self.initial)):
                    before = self.transitions[state, action, target] if model > first else 0.0
                    self.transitions[state, action, target] = (
                        before + weight * self.all_transitions[model, state, action, target]
                    )

    def audit(self, table: IntArray, weights: FloatArray, known: BoolArray) -> tuple[float, float]:
        """The policy's gap, and its chance of escape."""
        now, later, (n_states, n_actions) = self.now, self.later, self.rewards.shape
        for state in range(n_states):
            now[0, state] = now[1, state] = now[2, state] = 0.0
        for step in range(len(table) - 1, -1, -1):
            now, later = later, now
            for state in range(n_states):
                best, chosen = 0.0, table[step, state]
                for action in range(n_actions):
                    total = self.rewards[state, action]
                    for target in range(n_states):
                        total += self.transitions[state, action, target] * later[0, target]
                    best = max(best, total)
                played, escape = 0.0, 0.0
                for action in range(n_actions) if chosen == AT_RANDOM else range(chosen, chosen + 1):
                    weight = weights[step, state, action] if chosen == AT_RANDOM else 1.0
                    total, leaving = self.rewards[state, action], 0.0
                    for target in range(n_states):
                        total += self.transitions[state, action, target] * later[1, target]
                        leaving += self.transitions[state, action, target] * later[2, target]
                    played, escape = played + weight * total, escape + weight * leaving
                now[0, state], now[1, state], now[2, state] = best, played, escape if known[state] else 1.0
        gap, escape = 0.0, 0.0
        for state in range(n_states):
            gap += self.initial[state] * (now[0, state] - now[1, state])
            escape += self.initial[state] * now[2, state]
        return gap / len(table), escape

    def roll_out(
        self,
        table: IntArray,
        weights: FloatArray,
        rng: np.random.Generator,
        states: IntArray,
        actions: IntArray,
        rewards: FloatArray,
    ) -> None:
        """One episode. A step pays 0 or 1, with the reward as its mean."""
        state = states[0] = draw_once(self.initial, rng.random())
        for step in range(len(table)):
            action = table[step, state]
            if action == AT_RANDOM:
                action = draw_once(weights[step, state], rng.random())
            actions[step] = action
            rewards[step] = rng.random() < self.rewards[state, action]
            state = states[step + 1] = draw_once(self.transitions[state, action], rng.random())


def play(
    learner: Rmax | PluggedLearner,
    world: SmoothCMDP | LinearCMDP,
    rng: np.random.Generator,
    *,
    epsilon: float,
    max_episodes: int,
    order: str = "cyclic",
    certify: bool = True,
) -> Ledger:
    """Run the learner until its terminal certificate, or for `max_episodes`. Memory does not grow with the episodes.

    `order` is cyclic, random, persistent or, for a linear CMDP, hadamard. Without `certify` every episode is played.
    """
    player = learner.part(world.contexts.shape[1]) if isinstance(learner, PluggedLearner) else learner
    models, horizon, linear = world.models, len(player.table), isinstance(world, LinearCMDP)
    _check(player, world, max_episodes, order)
    certify = bool(certify) and _can_settle(player, len(world.contexts))
    addressed, watched = by_address(player), isinstance(player, Rmax)
    tables = (
        frozen(np.asarray(each, dtype=np.float64)) for each in (models.transitions, models.rewards, models.initial[0])
    )
    transitions, rewards, initial = tables
    scratch = (np.zeros(transitions.shape[1:]), np.zeros(rewards.shape[1:]), *np.zeros((2, 3, models.n_states)))
    truth = _Truth(linear, transitions, rewards, initial, *scratch)
    contexts = schedule(order, world.contexts, int(initial.argmax()), models.n_actions)
    episode = np.zeros(horizon + 1, dtype=np.int64), np.zeros(horizon, dtype=np.int64), np.zeros(horizon)
    totals, curve = np.zeros(11), np.zeros((MAX_STEPS.bit_length() + 1, 3))
    totals[[_EXCESS, _LEAST_ESCAPE, _FINAL_GAP]] = -np.inf, 1, -1
    while totals[_EPISODES] < max_episodes and totals[_FINAL_GAP] < 0:
        stretch = int(min(2**22, max_episodes - totals[_EPISODES]))  # so that an interrupt is heard
        _run(addressed, truth, contexts, float(epsilon), stretch, certify, watched, rng, *episode, totals, curve)
    curve = curve[: int(totals[_EPISODES] - 1).bit_length() + 1]
    return Ledger(
        episodes=int(totals[_EPISODES]),
        mistakes=int(totals[_MISTAKES]),
        marginal=int(totals[_MARGINAL]),
        escapes=float(totals[_ESCAPES]),
        least_escape=float(totals[_LEAST_ESCAPE]),
        excess=float(totals[_EXCESS]),
        final_gap=float(totals[_FINAL_GAP]) if totals[_FINAL_GAP] >= 0 else None,
        curve=curve[:, :2].astype(np.int64),
        regret=float(totals[_REGRET]),
        regret_curve=curve[:, 2],
        updates=0 if player.model is None else int(player.model.counts.sum()),
    )


def _can_settle(learner: Rmax | Plugged, n_contexts: int) -> bool:
    """Whether a learner that meets no unknown state is sure never to change. A plugged-in part might at any time.

    A planner is held to its word by the memo, if that has room for every context's induced MDP.
    """
    if isinstance(learner, Plugged) or isinstance(learner.model, Paired):
        return False
    return not learner.planner or n_contexts <= learner.planner.capacity


def check_length(steps: int) -> None:
    if steps > MAX_STEPS:
        raise ModelError(f"this run could take {steps:,} steps; the limit is {MAX_STEPS:,}")


def _check(learner: Rmax | Plugged, world: SmoothCMDP | LinearCMDP, max_episodes: int, order: str) -> None:
    models, model = world.models, learner.model
    check_count("max_episodes", max_episodes)
    check_length(int(max_episodes) * len(learner.table))
    if isinstance(model, Pooled):
        dimension = model.cover.centres.shape[1]
    else:
        dimension = len((model.pay if isinstance(model, Paired) else model or learner).context)  # type: ignore[union-attr]
    built, given = (*learner.weights.shape[1:], dimension), (*models.rewards.shape[1:], world.contexts.shape[1])
    if built != given:
        raise ModelError(f"the learner was built for (states, actions, dimension) = {built}, and the CMDP has {given}")
    if (
        isinstance(model, Pooled)
        and model.cover.per_axis
        and not (0 <= world.contexts.min() <= world.contexts.max() <= 1)
    ):
        raise ModelError("this learner covers the unit box, and some contexts lie outside it")
    if models.rewards.min() < 0 or models.rewards.max() > 1 or (models.initial != models.initial[0]).any():
        raise ModelError("rewards must lie in [0, 1], and all contexts share one start distribution")
    if not models.available.all():
        raise ModelError("Rmax tries every action in every state, so all must be available")
    if order == "hadamard" and not isinstance(world, LinearCMDP):
        raise ModelError("the hadamard order needs a linear CMDP")


@compiled_in_place
def _run(
    learner: Rmax | Plugged,
    truth: _Truth,
    contexts: Schedule,
    epsilon: float,
    n_episodes: int,
    certify: bool,
    watched: bool,
    rng: np.random.Generator,
    states: IntArray,
    actions: IntArray,
    rewards: FloatArray,
    totals: FloatArray,
    curve: FloatArray,
) -> None:
    """Add episodes to `totals`. After a calm spell, the listed contexts are audited in turn, with no episode played."""
    n_listed, mark = len(contexts.contexts), 0
    while n_episodes > 0 or totals[_CALM] >= n_listed:
        certifying = int(totals[_CALM]) - n_listed  # the context to audit, if this is not negative
        index = certifying if certifying >= 0 else contexts.advance(learner.model, totals[_TROUBLED] > 0, rng)
        if certifying >= 0:
            contexts.show(index)
        truth.load(index, contexts.current)
        learner.commit(contexts.current)
        gap, escape = truth.audit(learner.table, learner.weights, learner.known)
        totals[_CALM] = totals[_CALM] + 1 if certify and escape == 0 and index >= 0 else 0
        if certifying >= 0:
            totals[_WORST_CALM] = max(gap, totals[_WORST_CALM] if certifying else 0.0)
            if totals[_CALM] == 2 * n_listed:
                totals[_FINAL_GAP] = totals[_WORST_CALM]
                return
            continue
        truth.roll_out(learner.table, learner.weights, rng, states, actions, rewards)
        learner.observe(contexts.current, states, actions, rewards)
        n_episodes -= 1
        totals[_EPISODES] += 1
        totals[_MISTAKES] += gap > epsilon + MARGIN
        totals[_MARGINAL] += abs(gap - epsilon) <= MARGIN
        totals[_ESCAPES] += escape
        totals[_EXCESS] = max(totals[_EXCESS], gap - escape)
        totals[_LEAST_ESCAPE] = min(totals[_LEAST_ESCAPE], escape)
        totals[_REGRET] += gap
        totals[_TROUBLED] = escape > 0 if watched else gap > epsilon + MARGIN
        while totals[_EPISODES] > 1 << mark:
            mark += 1
        curve[mark, 0], curve[mark, 1], curve[mark, 2] = totals[_EPISODES], totals[_MISTAKES], totals[_REGRET]
