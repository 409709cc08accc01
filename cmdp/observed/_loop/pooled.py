"""Algorithm 2, compiled: `textbook.CoverModel`. Each ball is a region for which Rmax may keep its plan."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cmdp._jit.compiling import jit_methods
from cmdp._jit.lanes import Lanes, larger, store, take
from cmdp.checks import FloatArray, IntArray, check_size
from cmdp.observed.covers import Cover

_MAX_SAMPLES = 2**62  # No run gets this far, and it fits in a machine integer.


@jit_methods
class Pooled(NamedTuple):
    """A pair is known in a ball once it has `n_samples` samples there."""

    cover: Cover
    n_samples: int
    counts: IntArray  # [ball, state, action]
    arrivals: IntArray  # [ball, state, action, next_state]
    paid: FloatArray  # [ball, state, action]
    ball: NDArray[np.uintp]  # [1]: the ball in focus

    @property
    def dimension(self) -> int:
        return self.cover.centres.shape[1]

    @property
    def can_settle(self) -> bool:
        return True

    def focus(self, context: FloatArray) -> int:
        ball = self.cover.locate(context)
        self.ball[0] = ball
        return ball

    def knows(self, state: int, action: int) -> bool:
        return self.counts[self.ball[0], state, action] >= self.n_samples

    def updates(self, state: int, action: int) -> int:
        return self.counts[self.ball[0], state, action]

    def predict(self, first: int, action: int, chances: FloatArray) -> Lanes:
        """Eq. 2 for the block of states from `first`: fill `chances[next_state, lane]`, and give the rewards."""
        ball = self.ball[0]
        share = 1 / larger(take(self.counts[ball], first, action), 1)
        for target in range(len(chances)):
            store(take(self.arrivals[ball], first, action, target) * share, chances, target, 0)
        return take(self.paid[ball], first, action) * share

    def update(self, state: int, action: int, next_state: int, reward: float) -> None:
        pair = (self.ball[0], state, action)
        if self.counts[pair] < self.n_samples:
            self.counts[pair] += 1
            self.arrivals[pair][next_state] += 1
            self.paid[pair] += reward


def load_pooled(model: Pooled, context: FloatArray, arrivals: IntArray, paid: FloatArray) -> None:
    """Take in `arrivals[state, action, next_state]` and the sums `paid[state, action]`, in this context's ball."""
    ball = model.cover.locate(context)
    model.counts[ball] += arrivals.sum(axis=-1)
    model.arrivals[ball] += arrivals
    model.paid[ball] += paid


def new_pooled(cover: Cover, n_samples: int, n_states: int, n_actions: int) -> Pooled:
    """No samples yet in any ball of `cover`."""
    shape = (cover.size, n_states, n_actions)
    check_size(f"the counts of {cover.size:,} balls", *shape, n_states + 2)
    return Pooled(
        cover,
        int(min(n_samples, _MAX_SAMPLES)),
        counts=np.zeros(shape, dtype=np.int64),
        arrivals=np.zeros((*shape, n_states), dtype=np.int64),
        paid=np.zeros(shape),
        ball=np.zeros(1, dtype=np.uintp),
    )
