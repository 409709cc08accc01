"""The roles that a plug-in can take: how each is called, what it must give back, and the built-in choices."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

import cmdp
from bounds.plugins.guard import Guard
from cmdp import latent
from cmdp.arrays import FloatArray, IntArray, Policy, distributions


@dataclass(frozen=True)
class Role:
    """`call(guard, *arguments)` runs the plug-in and checks its answer. In `built_in`, None is the usual part."""

    call: Callable[..., Any]
    built_in: Mapping[str, Callable[..., Any] | None]


def _array(guard: Guard, answer: Any, wanted: str) -> Any:
    try:
        array = np.array(answer)
    except (ValueError, TypeError, RuntimeError):
        array = np.array(None)
    if array.dtype.kind not in "iuf":
        raise guard.fault(f"returned {answer!r:.60}, where {wanted} is needed")
    if not np.isfinite(array).all():
        raise guard.fault(f"returned NaN or infinity, where {wanted} is needed")
    return array


def _indices(guard: Guard, answer: Any, shape: tuple[int, ...], count: int, wanted: str) -> IntArray:
    array = _array(guard, answer, wanted)
    if array.shape != shape or (array != np.floor(array)).any():
        shown = f"{array.dtype}{list(array.shape)}" if array.ndim else array
        raise guard.fault(f"returned {shown}, where {wanted} is needed")
    if (outside := (array < 0) | (array >= count)).any():
        raise guard.fault(f"returned the index {array[outside][0]}, which is out of the range 0 to {count - 1}")
    return array.astype(np.int64)


def _policy(guard: Guard, answer: Any, steps: int | None, n_states: int, n_actions: int) -> Policy:
    """For exactly so many steps; or, if that is None, for one or more."""
    first = steps or "steps"
    wanted = f"a policy, int[{first}, {n_states}] or float[{first}, {n_states}, {n_actions}],"
    array = _array(guard, answer, wanted)
    shape = (steps or (max(len(array), 1) if array.ndim else 1), n_states)
    if array.shape != (*shape, n_actions):
        return _indices(guard, array, shape, n_actions, wanted)
    try:
        return distributions("policy", array)
    except cmdp.ModelError as error:
        raise guard.fault(f"returned no policy: {error}") from None


def _planner(guard: Guard, transitions: FloatArray, rewards: FloatArray, horizon: int) -> Policy:
    return _policy(guard, guard(transitions, rewards, horizon), horizon, *rewards.shape)


def _clusterer(guard: Guard, counts: IntArray, n_contexts: int, rng: np.random.Generator) -> IntArray:
    return _indices(guard, guard(counts, n_contexts, rng), counts.shape[:1], n_contexts, f"int[{len(counts)}]")


def _classifier(guard: Guard, counts: IntArray, models: FloatArray) -> int:
    return int(_indices(guard, guard(counts, models), (), len(models), "one index"))


def _slot(guard: Guard, states: IntArray, actions: IntArray, models: FloatArray, *rest: Any) -> Policy:
    """An explorer or an exploiter. Its last argument is the number of steps left."""
    return _policy(guard, guard(states, actions, models, *rest), None, *models.shape[1:3])[: rest[-1]]


def _maker(*methods: str) -> Callable[..., Any]:
    """For a role that gives an object. The episode protocol checks what its methods return."""

    def make(guard: Guard, *arguments: Any) -> SimpleNamespace:
        made = guard(*arguments)
        if missing := [name for name in methods if not callable(getattr(made, name, None))]:
            raise guard.fault(f"gave a {type(made).__name__}, which has no method {' or '.join(missing)}")
        return SimpleNamespace(**{name: guard.watching(getattr(made, name)) for name in methods})

    return make


ROLES = {
    "planner": Role(_planner, {"backward_induction": None}),
    "clusterer": Role(
        _clusterer,
        {
            "exhaustive": None,
            "k_means": latent.cluster_k_means,
            "k_median": latent.cluster_k_median,
            "spectral": latent.cluster_spectrally,
        },
    ),
    "classifier": Role(
        _classifier, {"nearest": None, "likeliest": latent.classify_likeliest, "pairwise": latent.classify_pairwise}
    ),
    "regressor": Role(_maker("predict", "update"), {"kwik": None}),
    "smooth_learner": Role(_maker("policy", "observe"), {"cover_rmax": None}),
    "linear_learner": Role(_maker("policy", "observe"), {"kwik_rmax": None}),
    "explorer": Role(_slot, {"uniform": None}),
    "exploiter": Role(
        _slot,
        {
            "planning": None,
            "robust": latent.exploit_robustly,
            "belief": latent.exploit_belief,
            "q_learning": latent.exploit_by_q_learning,
        },
    ),
}
