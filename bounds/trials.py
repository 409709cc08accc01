"""Running a claim's functions on a case, on random streams that depend on nothing but their names."""

import hashlib
import inspect
import json
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr

from bounds.definition import Case, Claim
from bounds.errors import InputError, blame_user
from bounds.statements.formulas import formula
from bounds.statements.statement import Setting

_INSTANCE, _TRIALS = range(2)


@dataclass(frozen=True, eq=False)
class Check:
    """A claim, one of its cases, and the run's seed: all that a worker needs."""

    claim: Claim
    case: Case
    seed: int

    @property
    def name(self) -> str:
        return f"{self.claim.part}: {self.case.name}" if self.claim.part else self.case.name

    def portable(self) -> "Check":
        """Without the claim's other cases, which a worker has no use for."""
        return replace(self, claim=replace(self.claim, cases=(), over=None, on_model=None))

    def blame(self) -> AbstractContextManager[None]:
        return blame_user(f"claim {self.claim.id}, case {self.name}, seed {self.seed}")

    def stream(self, *key: int) -> np.random.Generator:
        digest = hashlib.sha256(json.dumps([self.claim.id, self.name]).encode()).digest()
        words = np.frombuffer(digest, dtype="<u4").tolist()
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(*words, *key)))

    def instance_stream(self) -> np.random.Generator:
        return self.stream(_INSTANCE)

    def instance(self) -> Any:
        given = self.case.instance
        return given(self.instance_stream()) if callable(given) else given

    def setting(self, instance: Any) -> Setting:
        values = self.claim.symbols(instance) if self.claim.symbols else {}
        if not isinstance(values, dict):
            raise InputError(f"symbols must return a dict from symbols to numbers, not {type(values).__name__}")
        return self.claim.statement.at({str(symbol): formula(value) for symbol, value in values.items()})

    def measure(self, instance: Any, trial: int = 0) -> Any:
        """The quantity, on that trial's own streams if the claim is a sampled one."""
        takes = inspect.signature(self.claim.function).parameters
        if ("rng" in takes) != self.claim.statement.is_sampled:
            raise InputError("a claim's function takes rng exactly when it has failure_probability or in_expectation")
        streams = enumerate(("rng", "algorithm_rng"))
        extras = {name: self.stream(_TRIALS, trial, child) for child, name in streams if name in takes}
        value = self.claim.function(instance, **extras)
        value = value.item() if isinstance(value, np.generic) else value
        if (
            not isinstance(value, Real | Expr)
            or value != value
            or (isinstance(value, Expr) and not value.is_comparable)
        ):
            raise InputError(f"the quantity must be a number, not {value!r}")
        return value

    def samples(self, start: int, stop: int) -> NDArray[np.float64]:
        """The quantity in the trials numbered from `start` up to `stop`."""
        instance = self.instance()
        return np.array([float(self.measure(instance, trial)) for trial in range(start, stop)])
