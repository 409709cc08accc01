"""Algorithm 3, compiled: `textbook.KwikModel`."""

import math
from typing import NamedTuple

import numpy as np

from cmdp._jit.compiling import compilable, jit_methods
from cmdp._jit.lanes import WIDTH, Lanes, anywhere, fill, larger, load, padded, store, where
from cmdp.checks import FloatArray, IntArray, ModelError, check_size
from cmdp.observed._loop.records import copy_into
from cmdp.observed._loop.rmax import NO_REGION


@jit_methods
class Kwik(NamedTuple):
    """For each pair, Q = (I + sum c c')^-1 and W = sum c y', where y is the next state, one-hot, and then the reward.

    A context is known if |Qc|_2 <= alpha or, under the elliptical test, if c'Qc <= alpha. Under the first test an
    update can make a known context unknown, so no answer is kept.
    """

    alpha: float
    elliptical: bool
    inverse: FloatArray  # Q[action, dimension, dimension, state]. The states come last, to be read in lanes.
    sums: FloatArray  # W[action, dimension, next_state + 1, state]
    counts: IntArray  # [state, action]
    context: FloatArray  # The context in focus, for which the next three are kept up to date.
    weights: FloatArray  # Qc[action, dimension, state]
    spreads: FloatArray  # c'Qc[action, state]
    squares: FloatArray  # |Qc|^2[action, state]

    @property
    def dimension(self) -> int:
        return len(self.context)

    @property
    def can_settle(self) -> bool:
        return True

    def focus(self, context: FloatArray) -> int:
        copy_into(self.context, context)
        n_states, n_actions = self.counts.shape
        for first in range(0, n_states, WIDTH):
            for action in range(n_actions):
                self.weigh(first, action)
        return NO_REGION

    def weigh(self, first: int, action: int) -> None:
        """Work out `weights`, `spreads` and `squares` for the block of states from `first`."""
        spread = square = fill(0.0)
        for i in range(len(self.context)):
            weight = fill(0.0)
            for j in range(len(self.context)):
                weight = weight + load(self.inverse, action, i, j, first) * self.context[j]
            store(weight, self.weights, action, i, first)
            spread = spread + weight * self.context[i]
            square = square + weight * weight
        store(spread, self.spreads, action, first)
        store(square, self.squares, action, first)

    def knows(self, state: int, action: int) -> bool:
        if self.elliptical:
            return self.spreads[action, state] <= self.alpha
        return math.sqrt(self.squares[action, state]) <= self.alpha

    def updates(self, state: int, action: int) -> int:
        return self.counts[state, action]

    def estimate(self, first: int, action: int, label: int) -> Lanes:
        """Line 6: one entry of c'QW, for a block of states. The label is a next state or, after those, the reward."""
        total = fill(0.0)
        for axis in range(len(self.context)):
            total = total + load(self.weights, action, axis, first) * load(self.sums, action, axis, label, first)
        return total

    def predict(self, first: int, action: int, chances: FloatArray) -> Lanes:
        """Fill `chances[next_state, lane]` and give the rewards: the estimates, moved to the nearest valid ones."""
        for target in range(len(chances)):
            store(self.estimate(first, action, target), chances, target, 0)
        project(chances)
        reward = self.estimate(first, action, len(chances))
        return where(reward > 1, 1.0, larger(reward, 0.0))

    def update(self, state: int, action: int, next_state: int, reward: float) -> None:
        if not self.knows(state, action):
            self.take_in(state, action, next_state, reward)

    def take_in(self, state: int, action: int, next_state: int, reward: float) -> float:
        """Lines 12 to 14. Gives c'Qc as it was before."""
        spread = self.spreads[action, state]
        shrink = 1 / (1 + spread)
        weights = self.weights[action]
        for i in range(len(self.context)):
            for j in range(len(self.context)):
                self.inverse[action, i, j, state] -= weights[i, state] * weights[j, state] * shrink
            self.sums[action, i, next_state, state] += self.context[i]
            self.sums[action, i, -1, state] += self.context[i] * reward
        self.counts[state, action] += 1

        # The new Q times c is the old one, shrunk.
        for i in range(len(self.context)):
            weights[i, state] *= shrink
        self.spreads[action, state] *= shrink
        self.squares[action, state] *= shrink * shrink
        return spread


@compilable
def project(chances: FloatArray) -> None:
    """Replace each lane of `chances[outcome, lane]` by max(it - level, 0), which sums to 1 (Michelot 1986)."""
    top = load(chances, 0, 0)
    for outcome in range(len(chances)):
        top = larger(top, load(chances, outcome, 0))
    for outcome in range(len(chances)):  # The projection is the same, and large entries cannot swamp the 1.
        store(load(chances, outcome, 0) - top, chances, outcome, 0)
    level = fill(-1.0)
    n_above = fill(len(chances) + 1.0)
    while True:
        total = count = fill(0.0)
        for outcome in range(len(chances)):
            entry = load(chances, outcome, 0)
            total = total + where(entry > level, entry, 0.0)
            count = count + where(entry > level, 1.0, 0.0)
        has_fallen = count < n_above
        if not anywhere(has_fallen):
            break
        level = where(has_fallen, (total - 1) / count, level)
        n_above = where(has_fallen, count, n_above)
    for outcome in range(len(chances)):
        store(larger(load(chances, outcome, 0) - level, 0.0), chances, outcome, 0)


def load_kwik(model: Kwik, context: FloatArray, arrivals: IntArray, paid: FloatArray) -> None:
    """Take in `arrivals[state, action, next_state]` and the sums `paid[state, action]`, all at this context."""
    visits = arrivals.sum(axis=-1)
    inverse = np.moveaxis(model.inverse, -1, 0)[: len(visits)]
    sums = np.moveaxis(model.sums, -1, 0)[: len(visits)]
    gram = np.linalg.inv(inverse) + visits[..., None, None] * np.outer(context, context)
    labels = np.concatenate([arrivals, paid[..., None]], axis=-1)
    inverse[...] = np.linalg.inv(gram)
    sums[...] += context[:, None] * labels[:, :, None, :]
    model.counts[...] += visits


def new_kwik(dimension: int, n_states: int, alpha: float, *, pairs: tuple[int, int], elliptical: bool) -> Kwik:
    """Lines 2 and 3, for each of `pairs`, which is (states, actions)."""
    if not 0 < alpha < math.inf:
        raise ModelError(f"alpha must be a positive number, not {alpha}")
    check_size("regressors of this size", *pairs, dimension, dimension + n_states + 1)
    n_sources, n_actions = pairs
    inverse = padded(n_actions, dimension, dimension, n_sources)
    inverse[...] = np.eye(dimension)[..., None]
    return Kwik(
        float(alpha),
        bool(elliptical),
        inverse,
        sums=padded(n_actions, dimension, n_states + 1, n_sources),
        counts=np.zeros(pairs, dtype=np.int64),
        context=np.zeros(dimension),
        weights=padded(n_actions, dimension, n_sources),
        spreads=padded(n_actions, n_sources),
        squares=padded(n_actions, n_sources),
    )
