"""The protocol of KWIK regression on its own: a context arrives, the regressor may predict, and a label is drawn."""

from typing import Any, NamedTuple

import numpy as np

from cmdp._jit.compiling import compilable, compiled_in_place, jit_methods, variables
from cmdp._jit.lanes import padded, store
from cmdp.checks import FloatArray
from cmdp.observed._loop.kwik import Kwik, project
from cmdp.observed._loop.orders import ContextOrder
from cmdp.observed._loop.python_regressor import Regressors
from cmdp.sampling import draw_once


@jit_methods
class Labeller(NamedTuple):
    """The truth, which the regressor never sees. It draws the labels, and keeps the account of the predictions."""

    bases: FloatArray  # [dimension, outcome]
    slopes: FloatArray  # [dimension]
    noise: float
    chances: FloatArray  # [outcome]: the true distribution in the latest context
    estimated: FloatArray  # [outcome + 1, lane]: the regressor's, and then the scalar. Its one pair has lane 0.
    totals: Any  # The fields of `Predictions`.

    def truth_at(self, context: FloatArray) -> float:
        """Fill `chances` for this context, and give the scalar's mean."""
        mean = 0.0
        for axis in range(len(context)):
            mean += context[axis] * self.slopes[axis]
            for outcome in range(len(self.chances)):
                so_far = self.chances[outcome] if axis > 0 else 0.0
                self.chances[outcome] = so_far + context[axis] * self.bases[axis, outcome]
        return mean

    def examine(self, model: Kwik | Regressors, context: FloatArray, mean: float) -> bool:
        """Whether the model predicts in the latest context. If it does, its errors are recorded."""
        model.focus(context)
        if not model.knows(0, 0):
            return False
        totals = self.totals
        totals.predictions += 1
        for label in range(len(self.estimated)):
            store(model.estimate(0, 0, label), self.estimated, label, 0)
        totals.scalar_error = max(totals.scalar_error, abs(self.estimated[-1, 0] - mean))
        outcomes = self.estimated[:-1]
        totals.raw_error = max(totals.raw_error, _l1_distance(outcomes[:, 0], self.chances))
        project(outcomes)
        totals.projected_error = max(totals.projected_error, _l1_distance(outcomes[:, 0], self.chances))
        return True


def new_labeller(bases: FloatArray, slopes: FloatArray, noise: float) -> Labeller:
    """Outcomes are drawn from c'`bases`, and scalars are c'`slopes` +- `noise`."""
    totals = variables(steps=0, predictions=0, raw_error=0.0, projected_error=0.0, scalar_error=0.0)
    n_outcomes = bases.shape[1]
    return Labeller(bases, slopes, float(noise), np.zeros(n_outcomes), padded(n_outcomes + 1, 1), totals)


@compiled_in_place
def run_stream(
    model: Kwik | Regressors, labeller: Labeller, order: ContextOrder, until: int, rng: np.random.Generator
) -> None:
    """Draw labels up to number `until`, or to the certificate that every listed context is known."""
    while order.goes_on(until - labeller.totals.steps):
        index = order.advance(model, rng)
        mean = labeller.truth_at(order.context)
        known = labeller.examine(model, order.context, mean)
        if not order.certifying():
            outcome = draw_once(labeller.chances, rng.random())
            noise = labeller.noise if rng.random() < 0.5 else -labeller.noise
            model.update(0, 0, outcome, mean + noise)
            labeller.totals.steps += 1
        if known:
            order.note_known(index)
        else:
            order.note_unknown()


@compiled_in_place
def repeat_until_known(model: Kwik, outcome: int, scalar: float, max_updates: int) -> None:
    """Give a regressor the same labels in the context in focus, until it knows it or has had so many."""
    while not model.knows(0, 0) and model.updates(0, 0) < max_updates:
        model.update(0, 0, outcome, scalar)
        model.focus(model.context)


@compilable
def _l1_distance(first: FloatArray, second: FloatArray) -> float:
    distance = 0.0
    for index in range(len(first)):
        distance += abs(first[index] - second[index])
    return distance
