"""KWIK regression on its own, as Theorems 9 and 16 have it: one pair, a stream of contexts, and exact errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmdp._jit.compiling import by_address
from cmdp.checks import FloatArray, ModelError, check_count, distributions, frozen, numbers
from cmdp.observed._loop.orders import new_order
from cmdp.observed._loop.python_regressor import new_regressors
from cmdp.observed._loop.stream import new_labeller, repeat_until_known, run_stream
from cmdp.observed.learners import kwik_regressor
from cmdp.observed.models import points_of
from cmdp.observed.protocol import STRETCH, check_length
from cmdp.observed.textbook import nearest_distribution


@dataclass(frozen=True)
class Predictions:
    """The account of one run. The errors are the largest over all predictions made.

    steps, updates, predictions: the labels that were drawn, those that were taken in, and the known contexts met.
    raw_error, projected_error: the L1 error of the outcome's distribution, before and after its projection.
    scalar_error: the error of the scalar's mean.
    finished: every listed context is known, so the regressor can never change again. Never so for a plugged-in one.
    """

    steps: int
    updates: int
    predictions: int
    raw_error: float
    projected_error: float
    scalar_error: float
    finished: bool


def regress(  # noqa: PLR0913
    contexts: ArrayLike,
    alpha: float,
    rng: np.random.Generator,
    *,
    max_steps: int,
    distributions_of_bases: ArrayLike | None = None,
    coefficients: ArrayLike | None = None,
    noise: float = 0,
    order: str = "cyclic",
    elliptical: bool = False,
    regressor: Callable[[int, int, float], Any] | None = None,
) -> Predictions:
    """Run Algorithm 3 with the threshold `alpha`, on labels drawn from `rng`, and return its `Predictions`.

    contexts: the list [context, dimension]. They arrive in this `order`, as in `play`, for at most `max_steps`.
    distributions_of_bases: P[dimension, outcome]. An outcome is drawn from c'P, so contexts must lie in the simplex.
    coefficients, noise: the scalar label is c'`coefficients` +- `noise`. Either kind of label may be left out.
    elliptical: call a context known if c'Qc <= alpha, which is not the paper's test |Qc| <= alpha.
    regressor: `regressor(dimension, n_states, alpha)` makes one to replace the built-in one. It learns outcomes alone.
    """
    points = points_of(contexts)
    dimension = points.shape[1]
    if distributions_of_bases is None:
        bases = frozen(np.ones((dimension, 1)))
    else:
        points = distributions("contexts", points)
        bases = distributions("bases", distributions_of_bases)
    slopes = numbers("coefficients", np.zeros(dimension) if coefficients is None else coefficients)
    if bases.ndim != 2 or len(bases) != dimension or slopes.shape != (dimension,):
        raise ModelError(f"the contexts have {dimension} dimensions, so there must be as many bases and coefficients")
    check_count("max_steps", max_steps)
    check_length(max_steps)
    if regressor is not None and slopes.any():
        raise ModelError("a plugged-in regressor learns outcomes alone, so there can be no coefficients")

    built_in = kwik_regressor(dimension, bases.shape[1], alpha, elliptical=elliptical)
    stream = new_order(order, points, certify=regressor is None)
    model = built_in if regressor is None else new_regressors(regressor, like=built_in)
    labeller = new_labeller(bases, slopes, noise)
    totals = labeller.totals
    while totals.steps < max_steps and not stream.certified():
        until = int(min(totals.steps + STRETCH, max_steps))
        run_stream(by_address(model), labeller, stream, until, rng)
    return Predictions(
        steps=int(totals.steps),
        updates=int(model.counts.sum()),
        predictions=int(totals.predictions),
        raw_error=float(totals.raw_error),
        projected_error=float(totals.projected_error),
        scalar_error=float(totals.scalar_error),
        finished=bool(stream.certified()),
    )


class FirstPrediction(NamedTuple):
    """The estimates of each outcome's chance and then of the scalar, and how many updates came before them."""

    estimates: FloatArray
    updates: int


def first_prediction(
    alpha: float, n_outcomes: int, outcome: int, scalar: float, max_updates: int
) -> FirstPrediction | None:
    """What Algorithm 3 first predicts, unprojected, if the context is always 1 and the labels are always these.

    It is None if that takes more than `max_updates`.
    """
    model = kwik_regressor(1, n_outcomes, alpha)
    model.focus(np.ones(1))
    repeat_until_known(model, outcome, float(scalar), max_updates)
    if not model.knows(0, 0):
        return None
    estimates = [model.estimate(0, 0, label)[0] for label in range(n_outcomes + 1)]
    return FirstPrediction(np.array(estimates), int(model.updates(0, 0)))


def project_onto_simplex(vector: ArrayLike) -> FloatArray:
    """The distribution nearest to `vector` in the Euclidean norm."""
    row = numbers("vector", vector)
    if row.ndim != 1 or len(row) == 0:
        raise ModelError(f"vector must have one axis that is not empty, not the shape {row.shape}")
    return nearest_distribution(row - row.max())  # The projection is the same, and large entries cannot swamp the 1.
