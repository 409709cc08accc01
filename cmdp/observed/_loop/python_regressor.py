"""A user's regressor in the compiled loops, through hooks like those of `python_learner.py`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from cmdp._jit.compiling import Hook, call, jit_methods
from cmdp._jit.lanes import Lanes, fill, store, take
from cmdp.checks import FloatArray, IntArray, ModelError, PartError, numbers, required_method
from cmdp.observed._loop.kwik import Kwik, project
from cmdp.observed._loop.records import copy_into
from cmdp.observed._loop.rmax import NO_REGION

_UNASKED, _UNKNOWN, _KNOWN = range(3)


@jit_methods
class Regressors(NamedTuple):
    """A user's regressor of the next state for each pair. Its answer stands until an update or a new focus."""

    ask: Hook
    tell: Hook
    answers: IntArray  # [state, action]
    rows: FloatArray  # [state, action, next_state]
    counts: IntArray  # [state, action]
    context: FloatArray

    def focus(self, context: FloatArray) -> int:
        copy_into(self.context, context)
        self.answers.fill(_UNASKED)
        return NO_REGION

    def knows(self, state: int, action: int) -> bool:
        if self.answers[state, action] == _UNASKED:
            call(self.ask, (state, action))
        return self.answers[state, action] == _KNOWN

    def estimate(self, first: int, action: int, label: int) -> Lanes:
        """The latest answers for a block of states, as in `Kwik`. There is no estimate of the reward."""
        if label == self.rows.shape[2]:
            return fill(0.0)
        return take(self.rows, first, action, label)

    def update(self, state: int, action: int, next_state: int, reward: float) -> None:
        if not self.knows(state, action):
            call(self.tell, (state, action, next_state))
            self.answers[state, action] = _UNASKED
            self.counts[state, action] += 1


@jit_methods
class Paired(NamedTuple):
    """An Rmax model with a user's regressors of the next state, and the built-in ones of the reward."""

    transitions: Regressors
    rewards: Kwik
    counts: IntArray  # [state, action]: the samples that either one took

    @property
    def dimension(self) -> int:
        return self.rewards.dimension

    @property
    def can_settle(self) -> bool:
        return False

    def focus(self, context: FloatArray) -> int:
        self.transitions.focus(context)
        return self.rewards.focus(context)

    def knows(self, state: int, action: int) -> bool:
        return self.transitions.knows(state, action) and self.rewards.knows(state, action)

    def updates(self, state: int, action: int) -> int:
        return self.counts[state, action]

    def predict(self, first: int, action: int, chances: FloatArray) -> Lanes:
        reward = self.rewards.predict(first, action, chances)
        for target in range(len(chances)):
            store(self.transitions.estimate(first, action, target), chances, target, 0)
        project(chances)
        return reward

    def update(self, state: int, action: int, next_state: int, reward: float) -> None:
        if not self.knows(state, action):
            self.counts[state, action] += 1
            self.transitions.update(state, action, next_state, reward)
            self.rewards.update(state, action, next_state, reward)


def new_regressors(make: Callable[[int, int, float], Any], like: Kwik) -> Regressors:
    """One regressor from `make` in place of each of the built-in ones in `like`."""
    if not callable(make):
        raise PartError(f"a regressor's maker must be callable, and {type(make).__qualname__} is not", make)
    pairs = like.counts.shape
    n_states = like.sums.shape[2] - 1
    predict, update = {}, {}
    for pair in np.ndindex(pairs):
        regressor = make(like.dimension, n_states, like.alpha)
        predict[pair] = required_method(regressor, "predict", role="regressor", culprit=make)
        update[pair] = required_method(regressor, "update", role="regressor", culprit=make)
    answers = np.zeros(pairs, dtype=np.int64)
    rows = np.zeros((*pairs, n_states))
    context = np.zeros(like.dimension)

    def ask(state: int, action: int) -> None:
        row = predict[state, action](context.copy())
        if row is None:
            answers[state, action] = _UNKNOWN
        else:
            answers[state, action] = _KNOWN
            rows[state, action] = _checked_row(row, predict[state, action], n_states)

    def tell(state: int, action: int, next_state: int) -> None:
        update[state, action](context.copy(), next_state)

    return Regressors(ask, tell, answers, rows, np.zeros(pairs, dtype=np.int64), context)


def _checked_row(row: Any, predict: Callable[..., Any], n_states: int) -> FloatArray:
    plain = type(row) is np.ndarray and row.dtype == float and row.shape == (n_states,)
    if plain and math.isfinite(sum(row.tolist())):  # This is the usual case, checked in a tenth of the time.
        return row
    try:
        row = numbers("prediction", row)
        if row.shape != (n_states,):
            raise ModelError(f"a prediction is None or float[{n_states}], not of shape {list(row.shape)}")
    except (ModelError, RuntimeError) as reason:
        raise PartError.bad_answer(predict, reason) from None
    return row
