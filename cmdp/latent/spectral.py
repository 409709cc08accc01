"""Spectral clustering of episodes, and its refinement by leave-one-out EM."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.special import gammaln

from cmdp.arrays import FloatArray, IntArray, check_size
from cmdp.compiling import compilable, compiled
from cmdp.latent.tally import Tally

GRAM_EPISODES = 400  # up to this many, the Gram matrix is formed; beyond, it is only multiplied by
_DENSE_SHARE = 1 / 32  # BLAS is quicker than a sparse product once this share of the entries is filled
_RESTARTS = 3
_MOST_SWEEPS = 20


def lloyd(points: Any, n_clusters: int, rng: np.random.Generator, **options: Any) -> IntArray:
    """scikit-learn's k-means, seeded from `rng`. Too few distinct points leave clusters empty."""
    from sklearn.cluster import KMeans  # takes about a second
    from sklearn.exceptions import ConvergenceWarning

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = KMeans(n_clusters, random_state=int(rng.integers(2**32)), **options).fit(points)
    return fitted.labels_.astype(np.int64)


def gram(rows: csr_array) -> FloatArray:
    """The inner products of all pairs of rows."""
    if rows.nnz < _DENSE_SHARE * rows.shape[0] * rows.shape[1]:
        return (rows @ rows.T).toarray()
    dense = rows.toarray()
    return dense @ dense.T


def embed(tally: Tally, n_axes: int, rng: np.random.Generator) -> FloatArray:
    """points[episode, axis]: the leading eigenvectors of the Gram matrix of standardised count residuals.

    With p the frequencies of all episodes together, an episode's residual is (count - visits p)/sqrt(p), over the
    root of its length. Inner products of residuals are sum count count'/p - sum visits visits', so nothing dense is
    needed. The diagonal holds mostly noise, and is set to 0.
    """
    shared = tally.frequencies(tally.counts.sum(axis=0))
    cells, visits = tally.counts.copy(), tally.visits
    cells.data /= np.sqrt(shared)[cells.indices]
    scale = 1 / np.sqrt(np.maximum(visits.sum(axis=1), 1))
    size = len(tally)
    if size <= max(GRAM_EPISODES, 2 * n_axes):
        check_size("the Gram matrix of these episodes", size, size)
        products = (gram(cells) - gram(visits)) * np.outer(scale, scale)
        np.fill_diagonal(products, 0)
        values, vectors = eigh(products, driver="evd")
    else:
        own = cells.power(2).sum(axis=1) - visits.power(2).sum(axis=1)

        def multiply(vector: FloatArray) -> FloatArray:
            scaled = scale * vector.ravel()
            product = cells @ (cells.T @ scaled) - visits @ (visits.T @ scaled) - own * scaled
            return scale * product + vector.ravel()  # the identity is added, since ARPACK fails on a zero matrix

        operator = LinearOperator((size, size), matvec=multiply, dtype=np.float64)
        values, vectors = eigsh(operator, n_axes, which="LA", v0=rng.standard_normal(size), tol=1e-3)
        values = values - 1
    return vectors[:, -n_axes:] * np.sqrt(np.maximum(values[-n_axes:], 0))


def spectral_labels(tally: Tally, n_contexts: int, rng: np.random.Generator) -> IntArray:
    """k-means on the directions of the embedded episodes, then `refine`."""
    if n_contexts == 1 or tally.counts.nnz == 0:
        return np.zeros(len(tally), dtype=np.int64)
    if len(tally) <= n_contexts:
        return refine(tally, np.arange(len(tally)), len(tally))
    points = embed(tally, n_contexts - 1, rng)
    points /= np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)
    return refine(tally, lloyd(points, n_contexts, rng, n_init=_RESTARTS), n_contexts)


def refine(tally: Tally, labels: IntArray, n_contexts: int) -> IntArray:
    """Hard EM that leaves each episode out of its own cluster: move it to the cluster that best predicts it.

    Left in, a long episode would always fit its own cluster best. Each move raises the evidence for the partition,
    so a cluster that the data do not support is emptied.
    """
    check_size("these clusters", max(len(tally), len(tally.pair)), n_contexts)
    labels, members = labels.copy(), (labels[:, None] == np.arange(n_contexts)).astype(np.float64)
    parts = (tally.counts, tally.visits)
    pooled = [np.ascontiguousarray(part.T @ members, dtype=np.int64) for part in parts]
    cells, visits = (
        (part.indptr.astype(np.int64), part.indices.astype(np.int64, copy=False), part.data.astype(np.int64), sums)
        for part, sums in zip(parts, pooled, strict=True)
    )
    totals = np.arange(pooled[1].sum(axis=1).max() + 1)
    for _ in range(_MOST_SWEEPS):
        prior, _ = tally.best_prior(pooled[0])
        if not _sweep(cells, visits, gammaln(totals + prior), -gammaln(totals + prior * tally.n_states), labels):
            break
    return labels


_Part = tuple[IntArray, IntArray, IntArray, IntArray]  # a sparse matrix's row starts, columns and counts; its pooling


@compilable
def _add(part: _Part, episode: int, context: int, sign: int) -> None:
    starts, columns, counts, pooled = part
    for entry in range(starts[episode], starts[episode + 1]):
        pooled[columns[entry], context] += sign * counts[entry]


@compilable
def _score(part: _Part, episode: int, log_gamma: FloatArray, scores: FloatArray) -> None:
    starts, columns, counts, pooled = part
    for entry in range(starts[episode], starts[episode + 1]):
        for context in range(len(scores)):
            before = pooled[columns[entry], context]
            scores[context] += log_gamma[before + counts[entry]] - log_gamma[before]


@compiled
def _sweep(cells: _Part, visits: _Part, of_cells: FloatArray, of_visits: FloatArray, labels: IntArray) -> bool:
    """Offer each episode one move, and say whether any took it."""
    sizes = np.bincount(labels, minlength=cells[3].shape[1])
    moved = False
    for episode, old in enumerate(labels):
        sizes[old] -= 1
        _add(cells, episode, old, -1)
        _add(visits, episode, old, -1)
        scores = np.log(sizes + 1.0)
        _score(cells, episode, of_cells, scores)
        _score(visits, episode, of_visits, scores)
        if scores.max() > scores[old] + 1e-6:
            labels[episode], moved = scores.argmax(), True
        sizes[labels[episode]] += 1
        _add(cells, episode, labels[episode], 1)
        _add(visits, episode, labels[episode], 1)
    return moved
