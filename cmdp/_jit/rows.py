"""The forms in which the planner reads transitions, for a block of states at a time.

`lay_out` takes in the transitions[state, action, next_state] of one context. `look_ahead` is the mean of
later[next_state] after an action, from each state of a block.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cmdp._jit.compiling import compilable, jit_methods
from cmdp._jit.lanes import WIDTH, Lanes, fill, gather, load, n_blocks, padded, store, take
from cmdp.checks import FloatArray
from cmdp.mdp import CMDP, MDP, cached_per_model

_SPARSE_SHARE = 1 / 8  # With at most this share of the entries filled, skipping the zeros is quicker.
_MAX_COPIED = 2**16  # A context with more entries than this is read where it lies.


@compilable
def expectation(row: FloatArray, values: FloatArray) -> Any:
    """The mean of `values[state]` under the distribution `row[state]`."""
    total = 0
    for state in range(len(row)):
        total += row[state] * values[state]
    return total


@jit_methods
class Dense(NamedTuple):
    """A copy of the transitions of the latest context."""

    chances: FloatArray  # [block, action, next_state, lane]

    def lay_out(self, transitions: FloatArray) -> None:
        blocks, n_actions, n_states, _ = self.chances.shape
        for block in range(blocks):
            for action in range(n_actions):
                for target in range(n_states):
                    store(take(transitions, block * WIDTH, action, target), self.chances, block, action, target, 0)

    def look_ahead(self, context: int, block: int, action: int, later: FloatArray) -> Lanes:
        total = fill(0)
        for target in range(self.chances.shape[2]):
            total = total + load(self.chances, block, action, target, 0) * later[target]
        return total


@jit_methods
class Large(NamedTuple):
    """The transitions as the model holds them. These are too many to stay in the cache, so a copy would gain little."""

    chances: FloatArray  # [context, state, action, next_state]
    means: FloatArray  # [lane, action], for the latest block

    def lay_out(self, transitions: FloatArray) -> None:
        pass

    def look_ahead(self, context: int, block: int, action: int, later: FloatArray) -> Lanes:
        if action == 0:  # This is asked for first. All of the block's rows are read now, in the order of memory.
            first = block * WIDTH
            for state in range(first, min(first + WIDTH, self.chances.shape[1])):
                for each in range(self.chances.shape[2]):
                    self.means[state - first, each] = expectation(self.chances[context, state, each], later)
        return take(self.means, 0, action)


@jit_methods
class Sparse(NamedTuple):
    """The positive entries of every context. The rows of a block are filled up with zeros to its longest.

    Unsigned indices spare the compiled loop a test for negative ones.
    """

    spans: NDArray[np.uint32]  # [context, block, action, (first entry, one past the last)]
    targets: NDArray[np.uint16]  # [entry, lane]; the limit on a model's size leaves at most 10,000 states
    chances: FloatArray  # [entry, lane]

    def lay_out(self, transitions: FloatArray) -> None:
        pass

    def look_ahead(self, context: int, block: int, action: int, later: FloatArray) -> Lanes:
        total = fill(0)
        for entry in range(self.spans[context, block, action, 0], self.spans[context, block, action, 1]):
            total = total + load(self.chances, entry, 0) * gather(later, self.targets[entry])
        return total


Rows: TypeAlias = Dense | Large | Sparse


def new_dense(n_states: int, n_actions: int, dtype: DTypeLike = np.float64) -> Dense:
    """Room for the transitions of one context."""
    return Dense(padded(n_blocks(n_states), n_actions, n_states, WIDTH, dtype=dtype))


def rows_of(model: MDP | CMDP) -> Rows:
    """The quickest form for this model. An MDP has one context."""
    if model.n_states > WIDTH:
        sparse = _sparse_rows(model)
        if sparse is not None:
            return sparse
        if model.n_states * model.n_actions * model.n_states > _MAX_COPIED:
            return Large(_table(model), np.zeros((WIDTH, model.n_actions), model.transitions.dtype))
    return new_dense(model.n_states, model.n_actions, model.transitions.dtype)


def _table(model: MDP | CMDP) -> FloatArray:
    return model.transitions.reshape(-1, *model.transitions.shape[-3:])


@cached_per_model
def _sparse_rows(model: MDP | CMDP) -> Sparse | None:
    """None if too many entries are positive."""
    table = _table(model)
    possible = table > 0
    if np.count_nonzero(possible) > _SPARSE_SHARE * table.size:
        return None
    lengths = possible.sum(axis=-1)  # [context, state, action]
    longest = np.maximum.reduceat(lengths, np.arange(0, model.n_states, WIDTH), axis=1)  # [context, block, action]
    ends = longest.cumsum().reshape(longest.shape)
    starts = ends - longest

    # In the flattened arrays, a row's entries begin in its own lane of its block's start, and lie WIDTH apart.
    block, lane = np.divmod(np.arange(model.n_states), WIDTH)
    beginnings = (WIDTH * starts[:, block] + lane[:, None]).ravel()
    n_before = lengths.cumsum() - lengths.ravel()
    entries = np.flatnonzero(possible)
    places = np.repeat(beginnings - WIDTH * n_before, lengths.ravel()) + WIDTH * np.arange(len(entries))

    chances = padded(int(longest.sum()), WIDTH, dtype=table.dtype)
    targets = np.zeros(chances.shape, dtype=np.uint16)
    chances.put(places, table.take(entries))
    targets.put(places, entries % model.n_states)
    return Sparse(np.stack([starts, ends], axis=-1).astype(np.uint32), targets, chances)
