"""The judge's own calculations. They share no code with `cmdp`, whose results they are used to score."""

from collections import Counter
from fractions import Fraction
from typing import Any

import numpy as np

import cmdp
from bounds.errors import InputError
from bounds.instances import Draws
from cmdp.arrays import fraction

_MOST_COUNT_VECTORS = 3_000_000


def optimal_value(mdp: cmdp.MDP, horizon: int) -> Any:
    """V*: the best reward per step, from the start distribution."""
    totals = np.zeros_like(mdp.initial)
    for _ in range(horizon):
        totals = np.where(mdp.available, mdp.rewards + mdp.transitions @ totals, -np.inf).max(axis=1)
    return mdp.initial @ totals / horizon


def deviation_chance(draws: Draws) -> Fraction:
    """The exact chance that the empirical distribution is `threshold` or more away in L1, at some watched draw."""
    weights, threshold = [weight for weight in draws.weights if weight], fraction(draws.threshold)
    whole, chance, work = sum(weights), Fraction(0), 0
    paths = Counter({(0,) * len(weights): 1})  # the weight of each vector of counts that has not strayed yet
    for drawn in range(1, draws.last + 1):
        if (work := work + len(paths)) > _MOST_COUNT_VECTORS or draws.last > 5000:
            raise InputError("there are too many draws or outcomes for an exact sum")
        earlier, paths = paths, Counter()
        for counts, mass in earlier.items():
            for outcome, weight in enumerate(weights):
                paths[(*counts[:outcome], counts[outcome] + 1, *counts[outcome + 1 :])] += mass * weight
        if drawn >= draws.first:
            limit = threshold * drawn * whole
            strayed = [
                c for c in paths if sum(abs(n * whole - w * drawn) for n, w in zip(c, weights, strict=True)) >= limit
            ]
            chance += Fraction(sum(paths.pop(counts) for counts in strayed), whole**drawn)
    return chance
