"""What passes between a learner, the true model and the scorer."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmdp._jit.compiling import compilable
from cmdp._jit.induction import Actions
from cmdp._jit.lanes import padded
from cmdp.checks import BoolArray, FloatArray, IntArray
from cmdp.observed.textbook import Episode

AT_RANDOM = -1  # In a table of actions, this says to draw the action from the weights.
UNLISTED = -1  # This is the index of a context that is not in the CMDP's list.


class Commitment(NamedTuple):
    """What a learner fixes before an episode: its policy, and the states that it knows."""

    table: Actions  # [step, state]
    weights: FloatArray  # [step, state, action]
    known: NDArray[np.int32]  # [state]: 1 or 0, and `padded`

    @property
    def actions(self) -> IntArray:
        """A copy of the `table`, without its padding."""
        return self.table[:, : self.weights.shape[1]].astype(np.int64)

    @property
    def known_states(self) -> BoolArray:
        """The same for `known`."""
        return self.known[: self.weights.shape[1]] > 0


class ValueBounds(NamedTuple):
    """A learner's word that lower <= its policy's value <= V* <= upper, in total reward still to come."""

    upper: FloatArray  # [step, state], with a last row of zeros
    lower: FloatArray


def new_commitment(n_states: int, n_actions: int, horizon: int) -> Commitment:
    """Action 0 everywhere, with every state known."""
    table, known = padded(horizon, n_states, dtype=np.int32), padded(n_states, dtype=np.int32)
    known[:n_states] = 1
    return Commitment(table, np.zeros((horizon, n_states, n_actions)), known)


def new_episode(horizon: int) -> Episode:
    """Room for one episode."""
    return Episode(np.zeros(horizon + 1, dtype=np.int64), np.zeros(horizon, dtype=np.int64), np.zeros(horizon))


@compilable
def is_random(table: Actions) -> bool:
    """Whether a table of actions leaves any of them to chance."""
    lowest: Any = 0
    for action in table.flat:
        lowest = min(lowest, action)
    return lowest == AT_RANDOM


@compilable
def copy_into(target: FloatArray, source: FloatArray) -> None:
    """`target[:] = source` along one axis, without the temporary array that numba would allocate."""
    for index in range(len(target)):
        target[index] = source[index]
