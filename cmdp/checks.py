"""Checked arrays of numbers, of probabilities and of actions, and the errors that a check raises.

Numbers are float64, or `Fraction` objects when a result has to be free of rounding. The same code serves both.
"""

import pickle
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import prod
from numbers import Integral, Number
from typing import Any, NamedTuple, Protocol, TypeAlias, cast

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

FloatArray: TypeAlias = NDArray[Any]  # float64, or Fraction objects
IntArray: TypeAlias = NDArray[np.int64]
BoolArray: TypeAlias = NDArray[np.bool_]
Policy: TypeAlias = NDArray[Any]  # int[horizon, state] or float[horizon, state, action]


class Sparse(Protocol):
    """Any of SciPy's sparse arrays and matrices. Naming their classes would import `scipy.sparse` for every command."""

    def tocoo(self) -> Any: ...


Table: TypeAlias = ArrayLike | Sparse | Sequence[Any]  # A list stands for the first axis.

MAX_ENTRIES = 100_000_000  # One array may hold 800 MB of float64.
ROW_TOLERANCE = 1e-4  # A row of probabilities may miss 1 by this much, and is then renormalised.
NEGLIGIBLE = 2e-7  # A probability this little below 0 is the rounding of 1 - 0.9 - 0.1, even in single precision.


class ModelError(ValueError):
    """A model, a policy or a file that cannot be used. The message names the place."""


class PartError(ModelError):
    """A plugged-in part broke its contract. `function` is the callable at fault."""

    def __init__(self, message: str, function: Any = None) -> None:
        super().__init__(message)
        self.function = function

    @classmethod
    def bad_answer(cls, function: Any, reason: Exception) -> "PartError":
        """The error for an answer of `function` that was refused for this reason."""
        name = getattr(function, "__qualname__", type(function).__qualname__)
        return cls(f"{name} gave an answer that cannot be used: {reason}", function)

    def __reduce__(self) -> tuple[Any, ...]:
        """The message always reaches another process, and the function does if it can be pickled."""
        try:
            pickle.dumps(self.function)
        except Exception:
            return type(self), self.args
        return type(self), (*self.args, self.function)


def required_method(owner: Any, name: str, *, role: str, culprit: Any) -> Callable[..., Any]:
    """The method `name` of a plugged-in part that has this role. If there is none, a `PartError` blames `culprit`."""
    if not callable(getattr(owner, name, None)):
        raise PartError(f"a {role} needs a method `{name}`, and {type(owner).__qualname__} has none", culprit)
    return getattr(owner, name)


def check_size(what: str, *shape: int) -> None:
    """Refuse `what`, an array of this shape, before it is allocated, if it would be too large."""
    entries = prod(int(size) for size in shape)
    if entries > MAX_ENTRIES:
        sizes = " x ".join(f"{size:,}" for size in shape)
        raise ModelError(f"{what} would need {sizes} = {entries:,} entries; the limit is {MAX_ENTRIES:,}")


def check_count(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if not isinstance(value, Integral) or int(value) < least:
        raise ModelError(f"{name} must be a whole number of at least {least}, not {value!r}")


def fraction(number: Any) -> Fraction:
    """The number as a fraction. A float stands for its shortest decimal, so 0.1 is 1/10."""
    if isinstance(number, Fraction):
        return number
    return Fraction(int(number)) if isinstance(number, Integral) else Fraction(repr(float(number)))


def fractions(values: ArrayLike) -> FloatArray:
    """`fraction` of every entry."""
    return np.asarray(np.frompyfunc(fraction, 1, 1)(values), dtype=object)


def is_exact(*values: Any) -> bool:
    """Whether any of these arrays or numbers is held in fractions."""
    return any(not _holds_sparse(value) and np.asarray(value).dtype == object for value in values)


def frozen(array: NDArray[Any]) -> NDArray[Any]:
    """The same array, made read-only."""
    array.flags.writeable = False
    return array


class Entry(NamedTuple):
    """A place in an array: as a message names it, such as `rewards[1, 0]`, and as an index."""

    name: str
    at: tuple[int, ...]


def first_entry(name: str, where: BoolArray) -> Entry:
    """The first true entry of `where`, as a place in the array called `name`."""
    index = tuple(int(i) for i in np.unravel_index(np.argmax(where), where.shape))
    return Entry(f"{name}{list(index)}" if index else name, index)


def indices(name: str, values: ArrayLike, size: int) -> IntArray:
    """`values` as whole numbers in 0..size - 1. An error calls them `name`."""
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise ModelError(f"{name} must hold whole numbers, not {array.dtype}")
    outside = (array < 0) | (array >= size)
    if outside.any():
        entry = first_entry(name, outside)
        raise ModelError(f"{entry.name} is {array[entry.at]}, outside 0 to {size - 1}")
    return array.astype(np.int64, copy=False)


def numbers(name: str, values: Table, *, exact: bool = False) -> FloatArray:
    """`values` as a read-only array of finite numbers, which are fractions if `exact`. An error calls them `name`.

    The result is a copy, unless `values` is read-only already.
    """
    try:
        given = _dense(name, values)
        if given.dtype.kind not in "biufO":
            raise TypeError
        check_size(name, *given.shape)
        array = np.asarray(given, dtype=np.float64, order="C")
    except ModelError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise ModelError(f"{name} must be a rectangular array of real numbers") from None
    finite = np.isfinite(array)
    if not finite.all():
        entry = first_entry(name, ~finite)
        raise ModelError(f"{entry.name} is {array[entry.at]}, not a finite number")
    if exact:
        return frozen(fractions(given))
    if array is given and array.flags.writeable:
        array = array.copy()
    return frozen(array)


def distributions(name: str, values: Table, *, exact: bool = False) -> FloatArray:
    """The same as `numbers`, for an array whose last axis holds probabilities that sum to 1."""
    array = numbers(name, values, exact=exact)
    negative = array < 0
    if negative.any() and not exact:
        negative = array < -NEGLIGIBLE
        array = frozen(np.where(negative, array, np.maximum(array, 0)))
    if negative.any():
        entry = first_entry(name, negative)
        raise ModelError(f"{entry.name} is {float(array[entry.at]):g}; a probability cannot be negative")
    sums = np.expand_dims(np.einsum("...i->...", array), -1)  # On short rows, `sum` is several times slower.
    error = np.abs(sums.astype(np.float64) - 1)[..., 0]
    if (error > ROW_TOLERANCE).any():
        entry = first_entry(name, error > ROW_TOLERANCE)
        raise ModelError(f"{entry.name} sums to {float(sums[entry.at][0]):.10g}, not 1")
    if exact or (error > 1e-14).any():
        return frozen(array / sums)
    return array  # Floats that are right to rounding are left alone, so that checking twice changes nothing.


def policy_array(
    policy: Any, n_states: int, n_actions: int, horizon: int | None = None, *, exact: bool = False
) -> Policy:
    """`policy` as int[horizon, state] or float[horizon, state, action], in an array that its owner cannot change.

    With no `horizon` given, any number of steps from 1 will do. Probabilities become fractions if `exact`.
    """
    try:
        array = np.asarray(policy)
    except (TypeError, ValueError, RuntimeError):  # The last comes from a tensor that needs its gradient.
        raise ModelError("a policy must be a rectangular array") from None
    deterministic = array.shape[1:] == (n_states,) and array.dtype.kind in "iu"
    stochastic = array.shape[1:] == (n_states, n_actions)
    if not (deterministic or stochastic) or horizon not in (None, len(array)):
        axes = f"{horizon or 'horizon'}, {n_states}"
        given = "None" if policy is None else f"{array.dtype}{list(array.shape)}"
        raise ModelError(f"a policy is int[{axes}] or float[{axes}, {n_actions}], not {given}")
    if len(array) == 0:
        raise ModelError("a policy's horizon must be at least 1, not 0")
    if stochastic:
        return distributions("policy", array, exact=exact)
    # A plugged-in learner is checked in every episode, and on small arrays this is faster than min and max.
    if array.item(array.argmin()) < 0 or array.item(array.argmax()) >= n_actions:
        entry = first_entry("policy", (array < 0) | (array >= n_actions))
        raise ModelError(f"{entry.name} is {array[entry.at]}; the actions are 0 to {n_actions - 1}")
    return array.astype(np.int64, order="C")


def _holds_sparse(values: Any) -> bool:
    """Whether this is a SciPy sparse array, or a list with one inside."""
    if isinstance(values, np.ndarray):
        return values.dtype == object and values.ndim > 0 and _holds_sparse(list(values))
    if isinstance(values, list | tuple):
        return len(values) > 0 and not isinstance(values[0], Number) and any(map(_holds_sparse, values))
    return scipy.sparse.issparse(values)


def _dense(name: str, values: Any) -> NDArray[Any]:
    """One NumPy array, whose size is checked before any sparse part is expanded."""
    if not _holds_sparse(values):
        return np.asarray(values)
    shape = _shape(values)
    check_size(name, *shape)
    array = np.zeros(shape)
    _fill(array, values)
    return frozen(array)


def _shape(values: Any) -> tuple[int, ...]:
    if scipy.sparse.issparse(values) or not _holds_sparse(values):
        return np.shape(values)
    (inner,) = {_shape(each) for each in values}  # This raises a ValueError if they differ.
    return len(values), *inner


def _fill(array: FloatArray, values: Any) -> None:
    if scipy.sparse.issparse(values):
        entries = cast(Any, values).tocoo()
        np.add.at(array, entries.coords, entries.data.astype(np.float64, casting="same_kind"))
    elif _holds_sparse(values):
        for inner, each in zip(array, values, strict=True):
            _fill(inner, each)
    else:
        np.copyto(array, values)
