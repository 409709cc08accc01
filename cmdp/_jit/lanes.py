"""Eight floats that a compiled loop works on at once, in the processor's vector registers.

A loop over a handful of next states is too short for numba to vectorise. So a block of eight states goes abreast
instead, each in its own lane. An array that is read so has the states as its last axis, padded to whole blocks.

Lanes can be added, subtracted, multiplied, divided and compared, with each other or with a number. In the interpreter
they are a NumPy array, and the functions here run as they are written. `instructions.py` has their compiled forms.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

WIDTH = 8
_CACHE_LINE = 64  # bytes

Lanes: TypeAlias = Any


def n_blocks(n_states: int) -> int:
    """How many blocks hold so many states."""
    return math.ceil(n_states / WIDTH)


def padded(*shape: int, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Zeros of this shape, but with a last axis of whole blocks. They start on a line of the processor's cache."""
    shape = (*shape[:-1], WIDTH * n_blocks(shape[-1]))
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE, dtype)
    start = -memory.ctypes.data % _CACHE_LINE // memory.itemsize
    return memory[start : start + size].reshape(shape)


def load(array: NDArray[Any], *index: int) -> Lanes:
    """The block of a `padded` array that starts at `array[*index]`. No index in this module may be negative."""
    return array[index[:-1]][index[-1] : index[-1] + WIDTH].copy()


def store(lanes: Lanes, array: NDArray[Any], *index: int) -> None:
    """Write that block."""
    array[index[:-1]][index[-1] : index[-1] + WIDTH] = lanes


def take(array: NDArray[Any], first: int, *index: int) -> Lanes:
    """The block of any `array[state, *index]` from the state `first` on. Lanes past its end repeat the last state."""
    return array[np.minimum(states_from(first), len(array) - 1), *index]


def gather(values: NDArray[Any], states: NDArray[np.uint16]) -> Lanes:
    """The entries of `values[state]` for these `states[lane]`."""
    return values[states]


def scatter(lanes: Lanes, array: NDArray[Any], places: NDArray[np.uint32]) -> None:
    """Write each lane into the flattened `array`, at `places[lane]`."""
    array.put(places, lanes)


def states_from(first: int) -> Lanes:
    """The number of the state in each lane of a block."""
    return first + np.arange(WIDTH)


def fill(number: float) -> Lanes:
    """This number in every lane."""
    return np.full(WIDTH, number)


def larger(one: Lanes, other: Lanes) -> Lanes:
    """In each lane, the larger of the two."""
    return np.where(one > other, one, other)


def where(comparison: Any, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """In each lane, `chosen` if the comparison holds there."""
    return np.where(comparison, chosen, otherwise)


def anywhere(comparison: Any) -> bool:
    """Whether the comparison holds in some lane."""
    return bool(comparison.any())
