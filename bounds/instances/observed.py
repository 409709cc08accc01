"""Instances for observed contexts: a CMDP or a stream of contexts, with the learner's settings."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import ROUND_DOWN, Context

import numpy as np

from cmdp import observed
from cmdp.arrays import FloatArray
from cmdp.observed.rmax import Rmax


def rounded_down(value: float) -> float:
    """To 12 digits, so that rounding cannot lift a computed threshold above the formula that it should meet."""
    return float(Context(prec=12, rounding=ROUND_DOWN).create_decimal_from_float(value * (1 - 1e-14)))


def _certain(table: FloatArray) -> bool:
    return bool(((table == 0) | (table == 1)).all())


def _blends(contexts: FloatArray, order: str, *tables: FloatArray) -> bool:
    """Whether some context mixes bases that differ. The Hadamard adversary brings contexts of its own."""
    return (order == "hadamard" or not _certain(contexts)) and any((table != table[0]).any() for table in tables)


@dataclass(frozen=True, eq=False, kw_only=True)
class Run(ABC):
    """A learner in a CMDP, until its terminal certificate or for `max_episodes`."""

    world: observed.SmoothCMDP | observed.LinearCMDP
    horizon: int
    epsilon: float
    delta: float
    order: str = "cyclic"
    max_episodes: int = 2_000_000

    @abstractmethod
    def learner(self) -> Rmax:
        """A fresh learner. It is told the sizes and the settings, never the models."""

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.world.models.n_states, self.world.models.n_actions, self.horizon

    @property
    def dimension(self) -> int:
        return self.world.contexts.shape[1]

    @property
    def threshold(self) -> float:
        """A gap above this is a mistake."""
        return self.epsilon

    @property
    def deterministic(self) -> bool:
        """Whether nothing in the run is left to chance."""
        models = self.world.models
        tables = (models.transitions, models.rewards, models.initial)
        mixed = isinstance(self.world, observed.LinearCMDP) and _blends(self.world.contexts, self.order, *tables)
        return self.order != "random" and not mixed and all(map(_certain, tables))

    def play(self, rng: np.random.Generator) -> observed.Ledger:
        return observed.play(
            self.learner(), self.world, rng, epsilon=self.threshold, max_episodes=self.max_episodes, order=self.order
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class RmaxRun(Run):
    """Plain Rmax with `n_samples` a pair. As in Lemma 5, a mistake is a gap above 2 epsilon."""

    n_samples: int

    @property
    def threshold(self) -> float:
        return 2 * self.epsilon

    def learner(self) -> Rmax:
        return observed.rmax_on_cover(observed.cover_box(self.dimension, np.inf), self.n_samples, *self.sizes)


@dataclass(frozen=True, eq=False, kw_only=True)
class CoverRun(Run):
    """Cover-Rmax at the paper's constants, told these Lipschitz constants."""

    lipschitz_transition: float = 0
    lipschitz_reward: float = 0

    def learner(self) -> Rmax:
        return observed.cover_rmax(
            *self.sizes,
            dimension=self.dimension,
            epsilon=self.epsilon,
            delta=self.delta,
            lipschitz_transition=self.lipschitz_transition,
            lipschitz_reward=self.lipschitz_reward,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class KwikRun(Run):
    """KWIK_LR-Rmax, at the paper's alpha if none is given."""

    alpha: float | None = None
    elliptical: bool = False

    def learner(self) -> Rmax:
        return observed.kwik_rmax(
            *self.sizes,
            dimension=self.dimension,
            epsilon=self.epsilon,
            delta=self.delta,
            alpha=self.alpha,
            elliptical=self.elliptical,
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Stream:
    """KWIK regression of one pair on contexts[context, dimension]: see `cmdp.observed.regress`.

    `epsilon` is the accuracy that `alpha` was chosen for by the paper's formula, if it was.
    """

    contexts: FloatArray
    alpha: float
    bases: FloatArray | None = None
    coefficients: FloatArray | None = None
    noise: float = 0
    delta: float = 0.25
    epsilon: float | None = None
    order: str = "cyclic"
    elliptical: bool = False
    max_steps: int = 10_000_000

    @property
    def deterministic(self) -> bool:
        """Whether nothing in the run is left to chance."""
        if self.order == "random" or self.noise:
            return False
        return self.bases is None or (_certain(self.bases) and not _blends(self.contexts, self.order, self.bases))

    def play(self, rng: np.random.Generator) -> observed.Predictions:
        return observed.regress(
            self.contexts,
            self.alpha,
            rng,
            max_steps=self.max_steps,
            distributions_of_bases=self.bases,
            coefficients=self.coefficients,
            noise=self.noise,
            order=self.order,
            elliptical=self.elliptical,
        )


@dataclass(frozen=True, eq=False)
class CoinFlips:
    """KWIK regression on the one context 1, until its first prediction. Its labels are flips of a coin.

    `norm` and `constant` are Theorem 16's M and its b1 = b2.
    """

    alpha: float
    epsilon: float
    delta: float
    chance: float = 0.5
    norm: float = 1
    constant: float = 1


@dataclass(frozen=True, eq=False)
class HardFamily:
    """Hard instances with random hidden actions at `points[point, dimension]`, and `rounds` episodes at each point.

    `n_samples` is the m of the Rmax learner that plays them, with a ball for each point.
    """

    points: FloatArray
    n_bandits: int
    n_actions: int
    horizon: int
    gap: float
    epsilon: float
    rounds: int
    n_samples: int = 1
