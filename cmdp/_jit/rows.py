"""The forms in which the planner reads transitions. They differ only in how they are multiplied by a vector.

`lay_out` takes in one context of the transitions[context, state, action, next_state]. `look_ahead` then fills
ahead[action, state] with the mean of later[next_state].
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from cmdp._jit.compiling import compilable, jit_methods
from cmdp._jit.lanes import WIDTH, fill, gather, load, n_blocks, padded, scatter, store, take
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

    def lay_out(self, transitions: FloatArray, context: int) -> None:
        blocks, n_actions, n_states, _ = self.chances.shape
        table = transitions[context]
        for block in range(blocks):
            for action in range(n_actions):
                for target in range(n_states):
                    store(take(table, block * WIDTH, action, target), self.chances, block, action, target, 0)

    def look_ahead(self, context: int, later: FloatArray, ahead: FloatArray) -> None:
        blocks, n_actions, n_states, _ = self.chances.shape
        for block in range(blocks):
            for action in range(n_actions):
                total = fill(0)
                for target in range(n_states):
                    total = total + load(self.chances, block, action, target, 0) * later[target]
                store(total, ahead, action, block * WIDTH)


@jit_methods
class Abreast(NamedTuple):
    """A copy of eight small contexts from the latest on, one in each lane, so that no lane is wasted.

    To the planner they are one MDP, in which a context's state has the number state * WIDTH + lane.
    """

    chances: FloatArray  # [state, action, next_state, lane]

    def lay_out(self, transitions: FloatArray, context: int) -> None:
        n_states, n_actions, _, _ = self.chances.shape
        for state in range(n_states):
            for action in range(n_actions):
                for target in range(n_states):
                    store(take(transitions, context, state, action, target), self.chances, state, action, target, 0)

    def look_ahead(self, context: int, later: FloatArray, ahead: FloatArray) -> None:
        n_states, n_actions, _, _ = self.chances.shape
        for state in range(n_states):
            for action in range(n_actions):
                total = fill(0)
                for target in range(n_states):
                    total = total + load(self.chances, state, action, target, 0) * load(later, target * WIDTH)
                store(total, ahead, action, state * WIDTH)


@jit_methods
class Large(NamedTuple):
    """The transitions as the model holds them. These are too many to stay in the cache, so a copy would gain little."""

    chances: FloatArray  # [context, state, action, next_state]

    def lay_out(self, transitions: FloatArray, context: int) -> None:
        pass

    def look_ahead(self, context: int, later: FloatArray, ahead: FloatArray) -> None:
        for state in range(self.chances.shape[1]):
            for action in range(len(ahead)):
                ahead[action, state] = expectation(self.chances[context, state, action], later)


@jit_methods
class Sparse(NamedTuple):
    """The positive entries of every context, with a row in each lane.

    A context's rows are sorted by length and cut into bundles, so that few zeros fill each up to its longest row.
    Unsigned indices spare the compiled loop a test for negative ones.
    """

    spans: NDArray[np.uint32]  # [context, bundle, (first entry, one past the last)]
    pairs: NDArray[np.uint32]  # [context, bundle, lane]: the row's place in the flattened ahead[action, state]
    targets: NDArray[np.uint16]  # [entry, lane]; the limit on a model's size leaves at most 10,000 states
    chances: FloatArray  # [entry, lane]

    def lay_out(self, transitions: FloatArray, context: int) -> None:
        pass

    def look_ahead(self, context: int, later: FloatArray, ahead: FloatArray) -> None:
        for bundle in range(self.spans.shape[1]):
            total = fill(0)
            for entry in range(self.spans[context, bundle, 0], self.spans[context, bundle, 1]):
                total = total + load(self.chances, entry, 0) * gather(later, self.targets[entry])
            scatter(total, ahead, self.pairs[context, bundle])


Rows: TypeAlias = Dense | Abreast | Large | Sparse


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
            return Large(_table(model))
    elif model.n_states < WIDTH <= len(_table(model)):
        return Abreast(padded(*model.transitions.shape[1:], WIDTH, dtype=model.transitions.dtype))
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
    n_contexts, n_states, n_actions, _ = table.shape
    counts = possible.sum(axis=-1)  # [context, state, action]
    lengths = padded(n_contexts, n_actions, n_states, dtype=np.int64)
    lengths[..., :n_states] = counts.swapaxes(1, 2)
    by_pair = lengths.reshape(n_contexts, -1)
    pairs = by_pair.argsort(kind="stable")
    longest = np.take_along_axis(by_pair, pairs, axis=1)[:, WIDTH - 1 :: WIDTH]  # [context, bundle]
    ends = longest.cumsum().reshape(longest.shape)
    starts = ends - longest

    # In the flattened arrays, a row's entries begin in its own lane of its bundle's start, and lie WIDTH apart.
    bundle, lane = np.divmod(pairs.argsort(), WIDTH)
    beginnings = WIDTH * np.take_along_axis(starts, bundle, axis=1) + lane
    beginnings = beginnings.reshape(lengths.shape)[..., :n_states].swapaxes(1, 2).ravel()
    n_before = counts.cumsum() - counts.ravel()
    entries = np.flatnonzero(possible)
    places = np.repeat(beginnings - WIDTH * n_before, counts.ravel()) + WIDTH * np.arange(len(entries))

    chances = padded(int(longest.sum()), WIDTH, dtype=table.dtype)
    targets = np.zeros(chances.shape, dtype=np.uint16)
    chances.put(places, table.take(entries))
    targets.put(places, entries % n_states)
    spans = np.stack([starts, ends], axis=-1).astype(np.uint32)
    return Sparse(spans, pairs.reshape(n_contexts, -1, WIDTH).astype(np.uint32), targets, chances)
