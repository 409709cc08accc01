"""Instances for the lemmas. Their properties are computed from the arrays, in floats or in fractions."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

import cmdp
from cmdp.arrays import BoolArray, FloatArray, IntArray, Policy, is_exact

METRICS = ("euclidean", "manhattan", "maximum")


def row_distance(first: cmdp.MDP, second: cmdp.MDP) -> Any:
    """The largest L1 distance between two matching rows of transitions."""
    rows = zip(first.transitions, second.transitions, strict=True)
    return min(max(np.abs(ours - theirs).sum(axis=-1).max() for ours, theirs in rows), 2)


@dataclass(frozen=True, eq=False)
class ModelPair:
    """Two MDPs over the same states and actions, and a policy to play in both."""

    first: cmdp.MDP
    second: cmdp.MDP
    policy: Policy

    def __post_init__(self) -> None:
        if self.first.transitions.shape != self.second.transitions.shape:
            raise cmdp.ModelError("the two models of a pair must have the same numbers of states and actions")

    @property
    def horizon(self) -> int:
        return len(self.policy)

    @cached_property
    def distance(self) -> Any:
        """The largest L1 distance between matching rows."""
        return row_distance(self.first, self.second)

    @property
    def reward_distance(self) -> Any:
        return np.abs(self.first.rewards - self.second.rewards).max()


@dataclass(frozen=True, eq=False)
class KnownStates:
    """An MDP, its known states as bool[state], and a policy."""

    mdp: cmdp.MDP
    known: BoolArray
    policy: Policy

    @property
    def horizon(self) -> int:
        return len(self.policy)


@dataclass(frozen=True, eq=False)
class Draws:
    """Independent draws with chances in proportion to `weights`, watched from draw `first` to draw `last`."""

    weights: tuple[int, ...]
    first: int
    last: int
    threshold: float


@dataclass(frozen=True, eq=False)
class Visits:
    """The transitions out of one state and action in episodes of a policy, watched from visit `first` to `last`."""

    mdp: cmdp.MDP
    policy: Policy
    state: int
    action: int
    first: int
    last: int
    threshold: float


@dataclass(frozen=True, eq=False)
class Cell:
    """The contexts of one ball of a cover. Context k gives `shares[k]` of the samples of every state and action."""

    contexts: cmdp.CMDP
    shares: tuple[int, ...]
    horizon: int
    epsilon: float
    delta: float


@dataclass(frozen=True, eq=False)
class Packing:
    """Hard instances `hidden[point, bandit]` at `points[point, dimension]`, and other contexts `probes` to compare."""

    points: FloatArray
    hidden: IntArray
    n_actions: int
    gap: float
    probes: FloatArray
    metric: str = "euclidean"

    def distance(self, first: FloatArray, second: FloatArray) -> Any:
        steps = np.abs(first - second)
        if self.metric not in METRICS:
            raise cmdp.ModelError(f"metric must be one of {', '.join(METRICS)}, not {self.metric!r}")
        if self.metric != "euclidean":
            return steps.sum() if self.metric == "manhattan" else steps.max()
        square = (steps**2).sum()
        if not is_exact(steps) or square == 0:
            return square if square == 0 else math.sqrt(square)
        # A metric rounded up to a grid is a metric too, and this one is rational.
        return Fraction(math.isqrt(math.ceil(square * 10**80) - 1) + 1, 10**40)

    @property
    def spacing(self) -> Any:
        """The least distance between two points; infinite if there is one point."""
        pairs = ((first, second) for index, first in enumerate(self.points) for second in self.points[:index])
        return min((self.distance(*pair) for pair in pairs), default=math.inf)

    def mdp_at(self, context: FloatArray) -> cmdp.MDP:
        distances = [self.distance(context, point) for point in self.points]
        return cmdp.packing_mdp(self.hidden, self.n_actions, self.gap, distances)
