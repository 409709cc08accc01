"""Transition counts held sparsely, so that work on them is linear in the number of transitions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import gammaln

from cmdp.arrays import FloatArray, IntArray

_PRIORS = 2.0 ** np.arange(-8, 6.5, 0.5)


@dataclass(frozen=True, eq=False)
class Tally:
    """counts[episode, cell], where a cell is a (state, action, next_state) and pair[cell] numbers its first two."""

    counts: csr_array
    pair: IntArray
    n_states: int

    @classmethod
    def of(cls, counts: IntArray) -> "Tally":
        """The tally of counts[episode, state, action, next_state]."""
        n_cells = int(np.prod(counts.shape[1:]))
        seen = np.flatnonzero(counts > 0)
        starts = np.searchsorted(seen, np.arange(len(counts) + 1) * n_cells)
        table = csr_array((counts.ravel()[seen].astype(np.float64), seen % n_cells, starts), (len(counts), n_cells))
        return cls(table, np.arange(n_cells) // counts.shape[-1], counts.shape[-1])

    def __len__(self) -> int:
        return self.counts.shape[0]

    @cached_property
    def by_pair(self) -> csr_array:
        """[cell, pair]: multiplying by this adds up the cells of each pair."""
        return csr_array((np.ones(len(self.pair)), self.pair, np.arange(len(self.pair) + 1)))

    @cached_property
    def visits(self) -> csr_array:
        """[episode, pair]"""
        return self.counts @ self.by_pair

    def frequencies(self, pooled: FloatArray) -> FloatArray:
        """pooled[cell, ...] over the sum of each cell's pair; 0 where that is 0."""
        visits = (self.by_pair.T @ pooled)[self.pair]
        return np.divide(pooled, visits, out=np.zeros(pooled.shape), where=visits > 0)

    def best_prior(self, pooled: FloatArray) -> tuple[float, float]:
        """The prior, from 2^-8 to 2^6, that gives pooled[cell, context] the most `log_evidence`; and that evidence."""
        scores = log_evidence(pooled, self.by_pair.T @ pooled, self.n_states, _PRIORS)
        return float(_PRIORS[scores.argmax()]), float(scores.max())


def log_evidence(counts: FloatArray, visits: FloatArray, n_outcomes: int, prior: FloatArray | float) -> FloatArray:
    """The log-probability of a sequence with these counts, whose rows were drawn from Dirichlet(prior, ..., prior).

    `visits` holds the sum of each row. The result has the shape of `prior`.
    """

    def rising(values: FloatArray, start: FloatArray) -> FloatArray:
        distinct, repeats = np.unique(values, return_counts=True)
        return (gammaln(start[..., None] + distinct) - gammaln(start[..., None])) @ repeats

    return rising(counts, np.asarray(prior)) - rising(visits, n_outcomes * np.asarray(prior))
