"""Cover-Rmax and KWIK_LR-Rmax at the paper's constants, and our optimistic learner, ready for `play`.

`textbook.py` and `optimistic.py` show what they do. These are their compiled versions, whose code is in `_loop/`.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from cmdp.checks import ModelError, check_count, check_size, numbers
from cmdp.observed._loop.kwik import Kwik, load_kwik, new_kwik
from cmdp.observed._loop.optimistic import OptimisticLearner, new_optimistic
from cmdp.observed._loop.pooled import Pooled, load_pooled, new_pooled
from cmdp.observed._loop.rmax import Rmax, new_rmax
from cmdp.observed.covers import Cover, cover_box

__all__ = [
    "Rmax",
    "check_sizes",
    "cover_rmax",
    "kwik_alpha",
    "kwik_regressor",
    "kwik_rmax",
    "optimistic_linear",
    "preload",
    "rmax_on_cover",
]


def cover_rmax(  # noqa: PLR0913
    n_states: int,
    n_actions: int,
    horizon: int,
    *,
    dimension: int,
    epsilon: float,
    delta: float,
    lipschitz_transition: float,
    lipschitz_reward: float,
) -> Rmax:
    """A fresh Cover-Rmax (Algorithms 1 and 2) for MDPs of these sizes, at the constants of Theorem 4.

    dimension: the contexts lie in [0, 1]^dimension.
    epsilon, delta: the gap that counts as a mistake, and the chance that the guarantee may fail.
    lipschitz_transition, lipschitz_reward: L_p and L_r of Definition 3, under the Euclidean metric.

    Its N balls have the radius r0 = min(epsilon/(8 H L_p), epsilon/(8 L_r)), and a pair is known in one after
    m = 128 (S ln 2 + ln(N S A/delta)) H^2/epsilon^2 samples.
    """
    check_sizes(n_states, n_actions, horizon)
    if not (1e-9 <= epsilon <= 1 and 0 < delta <= 1 and lipschitz_transition >= 0 and lipschitz_reward >= 0):
        raise ModelError("epsilon must lie in [1e-9, 1], delta in (0, 1], and the Lipschitz constants be at least 0")
    steepest = max(horizon * lipschitz_transition, lipschitz_reward)
    radius = epsilon / (8 * steepest) if steepest > 0 else math.inf
    cover = cover_box(dimension, radius)
    confidence = n_states * math.log(2) + math.log(cover.size * n_states * n_actions / delta)
    n_samples = math.ceil(128 * confidence * horizon**2 / epsilon**2)
    return rmax_on_cover(cover, n_samples, n_states, n_actions, horizon)


def rmax_on_cover(cover: Cover, n_samples: int, n_states: int, n_actions: int, horizon: int) -> Rmax:
    """A fresh Cover-Rmax for MDPs of these sizes, with a `cover` of your choice and `n_samples` as its m.

    With one ball it is plain Rmax.
    """
    check_sizes(n_states, n_actions, horizon)
    check_count("n_samples", n_samples)
    model = new_pooled(cover, n_samples, n_states, n_actions)
    return new_rmax(model, n_states, n_actions, horizon, n_regions=cover.size)


def kwik_rmax(  # noqa: PLR0913
    n_states: int,
    n_actions: int,
    horizon: int,
    *,
    dimension: int,
    epsilon: float,
    delta: float,
    alpha: float | None = None,
    elliptical: bool = False,
) -> Rmax:
    """A fresh KWIK_LR-Rmax (Algorithms 1 and 3) for MDPs of these sizes.

    dimension: the number of base MDPs that a context mixes.
    epsilon, delta: the gap that counts as a mistake, and the chance that the guarantee may fail.
    alpha: the threshold. By default it is Theorem 10's, which is `kwik_alpha` at epsilon/(8H) and delta/(SA).
    elliptical: call a context known if c'Qc <= alpha, which is not the paper's test |Qc| <= alpha.
    """
    check_sizes(n_states, n_actions, horizon)
    check_count("dimension", dimension)
    if alpha is None:
        alpha = kwik_alpha(dimension, n_states, epsilon / (8 * horizon), delta / (n_states * n_actions))
    model = new_kwik(dimension, n_states, alpha, pairs=(n_states, n_actions), elliptical=elliptical)
    return new_rmax(model, n_states, n_actions, horizon, n_regions=1)


def kwik_alpha(dimension: int, n_states: int, epsilon: float, delta: float, constant: float = 1 / 32) -> float:
    """Theorem 9's threshold, for an L1 error of at most `epsilon` except with probability `delta`.

    `dimension` is that of the contexts, and `n_states` counts the outcomes. `constant` stands for b1 and b2, which the
    paper leaves open. The default of 1/32 is this project's choice, and 1 would be wrong.
    """
    if not (epsilon > 0 and 0 < delta <= 1):
        raise ModelError("epsilon must be positive, and delta lie in (0, 1]")
    root = math.sqrt(dimension)
    confidence = n_states * math.log(2) + math.log(dimension / delta)
    return min(constant * epsilon**2 / (root * max(dimension, confidence)), epsilon / (2 * root))


def kwik_regressor(dimension: int, n_states: int, alpha: float, *, elliptical: bool = False) -> Kwik:
    """A fresh Algorithm 3 for the one pair (0, 0), with `n_states` outcomes. The rest is as for `kwik_rmax`."""
    check_count("dimension", dimension)
    return new_kwik(dimension, n_states, alpha, pairs=(1, 1), elliptical=elliptical)


def optimistic_linear(
    n_states: int, n_actions: int, horizon: int, *, dimension: int, delta: float, available: ArrayLike | None = None
) -> OptimisticLearner:
    """A fresh optimistic learner for linear CMDPs of these sizes, with `dimension` base MDPs.

    delta: the chance that its guarantee may fail. It needs no epsilon.
    available[state, action]: the actions that it may take; all if left out.

    Besides being played, the result can be driven by hand: `plan(context)` gives a policy with upper and lower values,
    and `observe(context, states, actions, rewards)` learns from an episode.
    """
    check_sizes(n_states, n_actions, horizon)
    check_count("dimension", dimension)
    if not 0 < delta <= 1:
        raise ModelError(f"delta must lie in (0, 1], not {delta}")
    mask = numbers("available", np.ones((n_states, n_actions)) if available is None else available) != 0
    if mask.shape != (n_states, n_actions) or not mask.any(axis=1).all():
        raise ModelError(f"available must be bool[{n_states}, {n_actions}], with an action in every state")
    return OptimisticLearner(new_optimistic(mask, horizon, dimension, delta))


def preload(learner: Rmax, context: ArrayLike, counts: ArrayLike, rewards: ArrayLike) -> None:
    """Give a built-in Rmax `learner` many samples of one `context` at once, so that a run can start late in its life.

    counts[state, action, next_state]: how often each step was seen, up to 2^53 times.
    rewards[state, action]: the sum of what those steps paid.

    Every sample is taken in, even of a pair that is known. Away from the vertices of the simplex, KWIK's Q loses about
    as many digits as the counts have.
    """
    if not isinstance(learner, Rmax) or not isinstance(learner.model, Pooled | Kwik):
        raise ModelError("samples can be preloaded only into a built-in Rmax")
    point, arrivals, paid = numbers("context", context), numbers("counts", counts), numbers("rewards", rewards)
    wanted = ((learner.dimension,), learner.planned_rows.shape, learner.planned_rewards.shape)
    given = (point.shape, arrivals.shape, paid.shape)
    if given != wanted:
        raise ModelError(f"context, counts and rewards must have the shapes {wanted}, not {given}")
    if (arrivals != np.round(arrivals)).any() or arrivals.min() < 0 or arrivals.max() > 2**53:
        raise ModelError("counts must be whole numbers from 0 to 2^53")
    if paid.min() < 0 or (paid > arrivals.sum(axis=-1)).any():
        raise ModelError("a step pays between 0 and 1, so each sum of rewards must lie between 0 and its pair's count")

    if isinstance(learner.model, Pooled):
        load_pooled(learner.model, point, arrivals.astype(np.int64), paid)
    else:
        load_kwik(learner.model, point, arrivals.astype(np.int64), paid)
    learner.planned_for[...] = 0  # The plans that it kept are out of date.


def check_sizes(n_states: int, n_actions: int, horizon: int) -> None:
    """Refuse sizes that are not positive whole numbers, or for which a learner would be too large."""
    check_count("n_states", n_states)
    check_count("n_actions", n_actions)
    check_count("horizon", horizon)
    check_size("a learner of this size", max(horizon, n_states), n_states, n_actions)
