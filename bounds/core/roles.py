"""The roles that a plug-in can take: how each is called, what it must give back, and the built-in choices."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

import cmdp
from bounds.core.guard import Guard
from cmdp.checks import IntArray, Policy, policy_array


@dataclass(frozen=True)
class Role:
    """`call(guard, *arguments)` runs the plug-in and checks its answer. In `built_in`, None is the usual part."""

    call: Callable[..., Any]
    built_in: Mapping[str, Callable[..., Any] | None]


def checked_array(guard: Guard, answer: Any, wanted: str) -> Any:
    """A plug-in's answer as an array of finite numbers. Anything else is its fault; `wanted` words the need."""
    try:
        array = np.array(answer)
    except (ValueError, TypeError, RuntimeError):
        array = np.array(None)
    if array.dtype.kind not in "iuf":
        raise guard.fault(f"returned {answer!r:.60}, where {wanted} is needed")
    if not np.isfinite(array).all():
        raise guard.fault(f"returned NaN or infinity, where {wanted} is needed")
    return array


def checked_indices(guard: Guard, answer: Any, shape: tuple[int, ...], count: int, wanted: str) -> IntArray:
    """A plug-in's answer as whole numbers below `count`, of this shape. `wanted` words that for an error."""
    array = checked_array(guard, answer, wanted)
    if array.shape != shape or (array != np.floor(array)).any():
        shown = f"{array.dtype}{list(array.shape)}" if array.ndim else array
        raise guard.fault(f"returned {shown}, where {wanted} is needed")
    if (outside := (array < 0) | (array >= count)).any():
        raise guard.fault(f"returned the index {array[outside][0]}, which is out of the range 0 to {count - 1}")
    return array.astype(np.int64)


def checked_policy(guard: Guard, answer: Any, steps: int | None, n_states: int, n_actions: int) -> Policy:
    """For exactly so many steps; or, if that is None, for one or more."""
    first = steps or "steps"
    wanted = f"a policy, int[{first}, {n_states}] or float[{first}, {n_states}, {n_actions}],"
    array = checked_array(guard, answer, wanted)
    if array.ndim == 2 and array.dtype.kind == "f" and (array == array.round().clip(0, n_actions)).all():
        array = array.astype(np.int64)  # actions may come as whole floats
    try:
        return policy_array(array, n_states, n_actions, steps)
    except cmdp.ModelError as error:
        raise guard.fault(f"returned no policy: {error}") from None


def object_with(*methods: str) -> Callable[..., Any]:
    """For a role that gives an object. The episode protocol checks what its methods return."""

    def make(guard: Guard, *arguments: Any) -> SimpleNamespace:
        made = guard(*arguments)
        if missing := [name for name in methods if not callable(getattr(made, name, None))]:
            raise guard.fault(f"gave a {type(made).__name__}, which has no method {' or '.join(missing)}")
        return SimpleNamespace(**{name: guard.watching(getattr(made, name)) for name in methods})

    return make


IN_USE: ContextVar[Mapping[str, Callable[..., Any]]] = ContextVar("plug-ins")


def plugged(role: str, default: Any = None) -> Any:
    """Inside the function of a claim that lists this role: the part given with `--use`, or else `default`."""
    return IN_USE.get({}).get(role, default)
