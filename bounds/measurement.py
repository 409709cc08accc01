"""What a claim's function may return in place of a bare number."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Measured:
    """A value of the quantity, from a run that could not have shown more than `reach`. A higher bound is vacuous.

    metrics: other numbers, by name, that `compare` should watch. Higher is worse.
    curve: columns of one length, by name. The report has their mean over the trials.
    random: an instance that calls itself `deterministic` was not so this time, and has to be sampled.
    """

    value: Any
    reach: float = math.inf
    _: KW_ONLY
    metrics: Mapping[str, float] = field(default_factory=dict)
    curve: Mapping[str, Sequence[float]] = field(default_factory=dict)
    random: bool = False
