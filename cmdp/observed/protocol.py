"""Section 2.2: contexts arrive, the learner commits to a policy, and each episode is accounted for exactly.

An episode's gap and its chance of escape come from backward induction in the true MDP, never from its return.
The loop itself is `_loop/episodes.py`.
"""

from dataclasses import dataclass

import numpy as np

from cmdp._jit.compiling import by_address
from cmdp.checks import FloatArray, IntArray, ModelError, check_count
from cmdp.observed._loop.episodes import Learner, run_episodes
from cmdp.observed._loop.optimistic import Optimistic, OptimisticLearner
from cmdp.observed._loop.orders import new_order
from cmdp.observed._loop.pooled import Pooled
from cmdp.observed._loop.rmax import Rmax
from cmdp.observed._loop.scoring import Scorer, new_scorer
from cmdp.observed._loop.true_model import new_true_model
from cmdp.observed.models import BoxCMDP, LinearCMDP, SmoothCMDP
from cmdp.observed.python_parts import PluggedLearner

MAX_STEPS = 10**11  # So many episodes times their horizon are hours of work.
STRETCH = 2**22  # A compiled loop returns after so many turns, so that an interrupt is heard.
_BATCH_ENTRIES = 2**16  # The MDPs of a batch of fresh contexts have about so many entries.


@dataclass(frozen=True, eq=False)
class Ledger:
    """The account of one run.

    episodes: how many were played.
    mistakes: episodes whose gap V* - V exceeds epsilon. Those within 1e-9 of it are `marginal` instead.
    escapes: the sum over episodes of the chance p of meeting an unknown state; `least_escape` is the smallest p.
    excess: the largest gap - p.
    final_gap: if the learner can never change again, its largest gap over the contexts; else None. This is the
        terminal certificate: at most epsilon, it makes `mistakes` the count over infinite time.
    curve: [checkpoint, (episodes, mistakes)], at every power of 2 and at the end.
    regret: the sum of the gaps. `regret_curve` has it at each checkpoint.
    updates: the samples that an Rmax's model has taken in. It is 0 for any other learner, as are the escapes.
    mixed: some policy left an action to chance.
    bound_widths: for a learner that bounds its own values, the sum of upper - lower, per step; else None.
    bound_ratio: the farthest that V* or V lay from the middle of those bounds, in half-widths. Above 1, one was wrong.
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
    mixed: bool
    bound_widths: float | None = None
    bound_ratio: float | None = None


def play(  # noqa: PLR0913
    learner: Rmax | OptimisticLearner | PluggedLearner,
    world: SmoothCMDP | LinearCMDP | BoxCMDP,
    rng: np.random.Generator,
    *,
    epsilon: float,
    max_episodes: int,
    order: str = "cyclic",
    certify: bool = True,
) -> Ledger:
    """Play `learner` in `world`, drawing from `rng`, and return the `Ledger`. The learner keeps what it learns.

    epsilon: a gap above this, in reward per step, is a mistake.
    max_episodes: the most episodes to play. Memory does not grow with them.
    order: how listed contexts arrive: cyclic, random, persistent or, for a linear CMDP, hadamard.
    certify: stop as soon as an Rmax is shown never to change again. Otherwise every episode is played.

    A `BoxCMDP` brings a fresh context in every episode, so it has no adversary and gives no certificate.
    """
    player = _compiled(learner, world.dimension if isinstance(world, BoxCMDP) else world.contexts.shape[1])
    check_count("max_episodes", max_episodes)
    check_length(int(max_episodes) * len(player.policy.table))
    if isinstance(world, BoxCMDP):
        if order not in ("cyclic", "random"):
            raise ModelError(f"a BoxCMDP draws its contexts at random, so it cannot have the order {order!r}")
        return _play_fresh_contexts(player, world, rng, epsilon, max_episodes)

    _check_fit(player, world)
    _check_world(world, order)
    horizon, _, n_actions = player.policy.weights.shape
    true_model = new_true_model(world, horizon)
    scorer = new_scorer(epsilon, len(world.contexts), player.policy.weights.shape)
    can_settle = isinstance(player, Rmax) and player.can_settle_on >= len(world.contexts)
    start = int(true_model.initial.argmax())
    contexts = new_order(order, world.contexts, certify=certify and can_settle, state=start, n_actions=n_actions)
    while scorer.totals.episodes < max_episodes and not contexts.certified():
        until = int(min(scorer.totals.episodes + STRETCH, max_episodes))
        run_episodes(by_address(player), true_model, contexts, scorer, until, rng)
    return _ledger(scorer, player, certified=contexts.certified())


def _play_fresh_contexts(
    learner: Learner, world: BoxCMDP, rng: np.random.Generator, epsilon: float, n_episodes: int
) -> Ledger:
    """Draw the contexts in batches, and play each of them once."""
    horizon, n_states, n_actions = learner.policy.weights.shape
    batch_size = max(_BATCH_ENTRIES // (n_states * n_actions * n_states + world.dimension), 1)
    scorer = new_scorer(epsilon, 0, learner.policy.weights.shape)  # No context recurs, so no score is kept.
    initial = None
    while scorer.totals.episodes < n_episodes:
        played = int(scorer.totals.episodes)
        batch = world.draw(min(batch_size, n_episodes - played), rng)
        _check_fit(learner, batch)
        _check_world(batch, "cyclic")
        true_model = new_true_model(batch, horizon)
        if initial is not None and (true_model.initial != initial).any():
            raise ModelError("all contexts must share one start distribution")
        initial = true_model.initial
        contexts = new_order("cyclic", batch.contexts, certify=False)
        run_episodes(by_address(learner), true_model, contexts, scorer, played + len(batch.contexts), rng)
    return _ledger(scorer, learner, certified=False)


def _compiled(learner: Rmax | OptimisticLearner | PluggedLearner, dimension: int) -> Learner:
    if isinstance(learner, PluggedLearner):
        return learner.for_dimension(dimension)
    return learner.compiled if isinstance(learner, OptimisticLearner) else learner


def check_length(steps: int) -> None:
    """Refuse a run of so many steps if it would take too long."""
    if steps > MAX_STEPS:
        raise ModelError(f"this run could take {steps:,} steps; the limit is {MAX_STEPS:,}")


def _check_fit(learner: Learner, world: SmoothCMDP | LinearCMDP) -> None:
    built = (*learner.policy.weights.shape[1:], learner.dimension)
    given = (world.models.n_states, world.models.n_actions, world.contexts.shape[1])
    if built != given:
        raise ModelError(f"the learner was built for (states, actions, dimension) = {built}, and the CMDP has {given}")
    if isinstance(learner, Optimistic) and not isinstance(world, LinearCMDP):
        raise ModelError(
            "the optimistic learner needs a linear CMDP; give a finite one the contexts np.eye(n_contexts)"
        )
    covers_the_box = isinstance(learner.model, Pooled) and learner.model.cover.per_axis > 0
    if covers_the_box and (world.contexts.min() < 0 or world.contexts.max() > 1):
        raise ModelError("this learner covers the unit box, and some contexts lie outside it")


def _check_world(world: SmoothCMDP | LinearCMDP, order: str) -> None:
    models = world.models
    if models.rewards.min() < 0 or models.rewards.max() > 1 or (models.initial != models.initial[0]).any():
        raise ModelError("rewards must lie in [0, 1], and all contexts share one start distribution")
    if not models.available.all():
        raise ModelError("a learner may try any action in any state, so all must be available")
    if order == "hadamard" and not isinstance(world, LinearCMDP):
        raise ModelError("the hadamard order needs a linear CMDP")


def _ledger(scorer: Scorer, learner: Learner, *, certified: bool) -> Ledger:
    totals = scorer.totals
    scorer.record_checkpoint()
    n_checkpoints = int(totals.episodes - 1).bit_length() + 1  # The powers of 2 before the end, and the end.
    return Ledger(
        episodes=int(totals.episodes),
        mistakes=int(totals.mistakes),
        marginal=int(totals.marginal),
        escapes=float(totals.escapes),
        least_escape=float(totals.least_escape),
        excess=float(totals.excess),
        final_gap=float(totals.final_gap) if certified else None,
        curve=scorer.curve[:n_checkpoints],
        regret=float(totals.regret),
        regret_curve=scorer.regret_curve[:n_checkpoints],
        updates=0 if learner.model is None else int(learner.model.counts.sum()),
        mixed=bool(totals.mixed),
        bound_widths=None if learner.bounds is None else float(totals.bound_widths),
        bound_ratio=None if learner.bounds is None else float(totals.bound_ratio),
    )
