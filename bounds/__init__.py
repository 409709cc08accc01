"""Try published guarantees for contextual MDPs, or your own, and get a verdict on each."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bounds import instances, strategies
    from bounds.catalogue import find_claims
    from bounds.comparing import Comparison, compare
    from bounds.counterexample import replay
    from bounds.definition import Case, Claim, claim
    from bounds.errors import InputError
    from bounds.evidence.verdicts import Verdict
    from bounds.judge import check
    from bounds.measurement import Measured
    from bounds.plugins import plugged
    from bounds.records import Report
    from bounds.run import verify
    from bounds.searching.run import search
    from bounds.statements.statement import Statement
    from bounds.sweeps import sweep

__all__ = [
    "Case",
    "Claim",
    "Comparison",
    "InputError",
    "Measured",
    "Report",
    "Statement",
    "Verdict",
    "check",
    "claim",
    "compare",
    "find_claims",
    "instances",
    "plugged",
    "replay",
    "search",
    "strategies",
    "sweep",
    "verify",
]

# Imported on first use, so that `bounds --help` does not wait for SymPy and numba.
_HOMES = {
    "Case": "definition",
    "Claim": "definition",
    "Comparison": "comparing",
    "InputError": "errors",
    "Measured": "measurement",
    "Report": "records",
    "Statement": "statements.statement",
    "Verdict": "evidence.verdicts",
    "check": "judge",
    "claim": "definition",
    "compare": "comparing",
    "find_claims": "catalogue",
    "plugged": "plugins",
    "replay": "counterexample",
    "search": "searching.run",
    "sweep": "sweeps",
    "verify": "run",
}


def __getattr__(name: str) -> Any:
    if name in ("instances", "strategies"):
        return import_module(f"bounds.{name}")
    if name in _HOMES:
        return getattr(import_module(f"bounds.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'bounds' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
