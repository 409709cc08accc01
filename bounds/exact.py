"""An instance's twin in fractions, on which a claim's own function gives a result free of rounding."""

import dataclasses
import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

import cmdp
from cmdp.arrays import fraction, fractions

MAX_NUMBERS = 20_000
MAX_BITS = 100_000  # in the largest denominator that backward induction could reach


def exactly(instance: Any) -> Any | None:
    """The instance with every float read as its shortest decimal, or None if that would take too long to work with."""
    arrays = [np.asarray(leaf) for leaf in _leaves(instance)]
    if sum(array.size for array in arrays) > MAX_NUMBERS:
        return None
    try:
        twin = _map(instance, _in_fractions)
    except ValueError:  # an infinite float has no fraction
        return None
    values = (value for leaf in _leaves(twin) for value in np.ravel(leaf) if isinstance(value, Fraction))
    bits = math.lcm(*{value.denominator for value in values}).bit_length()
    steps = max((len(array) for array in arrays if array.ndim), default=1)
    return twin if bits * steps <= MAX_BITS else None


def extended(instance: Any) -> Any:
    """The instance in the machine's longest floats, for code that cannot take fractions. Models stay as they are."""
    return _map(instance, lambda leaf: leaf if isinstance(leaf, cmdp.MDP | cmdp.CMDP) else np.longdouble(leaf))


def members(value: Any) -> dict[str, Any] | None:
    """The constructor's arguments of a dataclass or a named tuple; None for anything else."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    return value._asdict() if isinstance(value, tuple) and hasattr(value, "_asdict") else None


def _leaves(value: Any) -> list[Any]:
    """The arrays and numbers inside."""
    inner = members(value) or value
    if isinstance(inner, dict | list | tuple):
        return [leaf for each in (inner.values() if isinstance(inner, dict) else inner) for leaf in _leaves(each)]
    return [value] if isinstance(value, np.ndarray | float | Fraction) else []


def _in_fractions(leaf: Any) -> Any:
    if isinstance(leaf, cmdp.MDP | cmdp.CMDP):
        return type(leaf)(fractions(leaf.transitions), leaf.rewards, leaf.initial, leaf.available)
    return fraction(leaf) if isinstance(leaf, float) else fractions(leaf)


def _map(value: Any, convert: Callable[[Any], Any]) -> Any:
    """The same structure with each model, float and array of floats converted."""
    if isinstance(value, cmdp.MDP | cmdp.CMDP | float) or (isinstance(value, np.ndarray) and value.dtype.kind == "f"):
        return convert(value)
    if (arguments := members(value)) is not None:
        return type(value)(**_map(arguments, convert))
    if isinstance(value, dict):
        return {key: _map(each, convert) for key, each in value.items()}
    return type(value)(_map(each, convert) for each in value) if isinstance(value, list | tuple) else value
