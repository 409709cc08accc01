"""What episodes say about their models: transition counts, the models that they estimate, and how well one fits."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmdp.checks import FloatArray, IntArray, ModelError, check_count, check_size, indices

TINY = 1e-300  # stands for a probability of 0 in a logarithm
_NOT_COUNTS = "counts must be whole numbers of at least 0"


def whole_counts(counts: ArrayLike) -> IntArray:
    """counts[episode, state, action, next_state], as whole numbers of either sign."""
    array = np.asarray(counts)
    if array.ndim != 4 or array.shape[1] != array.shape[3] or 0 in array.shape[1:]:
        raise ModelError(f"counts must be [episode, state, action, next_state], not of shape {array.shape}")
    if array.dtype.kind not in "iuf":
        raise ModelError(_NOT_COUNTS)
    if array.dtype.kind == "f" and not (np.isfinite(array) & (array == array.round())).all():
        raise ModelError(_NOT_COUNTS)
    return array.astype(np.int64, copy=False)


def check_not_negative(counts: FloatArray) -> None:
    """Refuse counts below 0."""
    if counts.min(initial=0) < 0:
        raise ModelError(_NOT_COUNTS)


def checked_counts(counts: ArrayLike) -> IntArray:
    """counts[episode, state, action, next_state], as whole numbers of at least 0."""
    array = whole_counts(counts)
    check_not_negative(array)
    return array


def transition_counts(
    states: IntArray, actions: IntArray, n_states: int, n_actions: int, lengths: IntArray | None = None
) -> IntArray:
    """counts[..., state, action, next_state] of states[..., horizon + 1] and actions[..., horizon].

    The leading axes are those of the episodes: none for a single one. The sizes of the other axes are `n_states`
    and `n_actions`. Only the first `lengths[...]` steps of each episode count, if those are given.
    """
    states, actions = indices("states", states, n_states), indices("actions", actions, n_actions)
    if actions.ndim == 0 or states.shape != (*actions.shape[:-1], actions.shape[-1] + 1):
        raise ModelError(f"states must be one step longer than actions, not {states.shape} beside {actions.shape}")
    episodes = actions.shape[:-1]
    shape = (*episodes, n_states, n_actions, n_states)
    check_size("these counts", *shape)
    episode = np.arange(np.prod(episodes, dtype=int)).reshape(*episodes, 1)
    cells = ((episode * n_states + states[..., :-1]) * n_actions + actions) * n_states + states[..., 1:]
    if lengths is not None:
        if np.shape(lengths) != episodes:
            raise ModelError(f"lengths must have shape {episodes}, one for each episode, not {np.shape(lengths)}")
        lengths = indices("lengths", lengths, states.shape[-1])
        cells = cells[np.arange(actions.shape[-1]) < lengths[..., None]]
    return np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)


def estimate(counts: FloatArray, prior: float = 0) -> FloatArray:
    """The frequencies along the last axis, after adding `prior` to every count. A row with no counts is uniform."""
    if not 0 <= prior < np.inf:
        raise ModelError(f"prior must be a number of at least 0, not {prior}")
    visits = counts.sum(axis=-1, keepdims=True)
    added = np.where(visits > 0, float(prior), 1.0)
    return (counts + added) / (visits + added * counts.shape[-1])


def pool(counts: IntArray, labels: IntArray, n_contexts: int, prior: float = 0) -> FloatArray:
    """models[context, state, action, next_state]: for each label, the frequencies of all the episodes that have it.

    counts[episode, state, action, next_state] have labels[episode] below `n_contexts`. `prior` is added to every sum.
    A row that no episode of a cluster visited is uniform, and so is every row of an empty cluster.
    """
    counts = checked_counts(counts)
    check_count("n_contexts", n_contexts)
    check_size("these models", n_contexts, *counts.shape[1:])
    labels = indices("labels", labels, n_contexts)
    if labels.shape != (len(counts),):
        raise ModelError(f"labels must be int[{len(counts)}], one for each episode, not of shape {labels.shape}")
    pooled = np.zeros((n_contexts, *counts.shape[1:]), dtype=np.int64)
    for label, episode in zip(labels, counts, strict=True):
        pooled[label] += episode
    return estimate(pooled, prior)


def check_models(counts: IntArray, models: FloatArray) -> None:
    """Refuse models[context, state, action, next_state] that do not match one episode's counts."""
    if np.ndim(models) != 4 or len(models) == 0 or np.shape(models)[1:] != np.shape(counts):
        raise ModelError(
            "counts must be [state, action, next_state] and models [context, state, action, next_state], "
            f"not of shapes {np.shape(counts)} and {np.shape(models)}"
        )


class _Seen(NamedTuple):
    """The distinct transitions that occurred, in order. Leaving out the others keeps short episodes cheap."""

    pairs: IntArray  # the number of each one's (state, action)
    counts: IntArray
    chances: FloatArray  # [context, transition]


def _seen(counts: IntArray, models: FloatArray) -> _Seen:
    check_models(counts, models)
    cells = np.flatnonzero(np.ravel(counts) > 0)
    chances = np.reshape(models, (len(models), -1)).take(cells, axis=1).astype(np.float64, copy=False)
    return _Seen(cells // np.shape(counts)[-1], np.ravel(counts)[cells], chances)


def distances(counts: IntArray, models: FloatArray) -> FloatArray:
    """Eq. 13's max-L1 distance from the frequencies of one episode's counts to each model, over the visited rows.

    This is `textbook.distance` for all the models at once. Since |p - q|_1 = 2 - 2 sum min(p, q), only the
    transitions that occurred are needed.
    """
    seen = _seen(counts, models)
    if len(seen.counts) == 0:
        return np.zeros(len(models))
    visits = np.bincount(seen.pairs, seen.counts)
    frequencies = seen.counts / visits[seen.pairs]
    row_starts = seen.pairs.searchsorted(visits.nonzero()[0])
    overlaps = np.add.reduceat(np.minimum(seen.chances, frequencies), row_starts, axis=1)  # [context, visited row]
    return 2 - 2 * overlaps.min(axis=1)


def log_likelihoods(counts: IntArray, models: FloatArray) -> FloatArray:
    """The log-likelihood of one episode's counts under each model. An impossible transition has the chance `TINY`."""
    seen = _seen(counts, models)
    return np.log(np.maximum(seen.chances, TINY)) @ seen.counts
