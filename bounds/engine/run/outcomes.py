"""A case that was decided without sampling, as the JSON from which an interrupted run takes it up again."""

import dataclasses
import json
from contextlib import suppress
from enum import Enum
from typing import Any

import numpy as np
import sympy

from bounds.core.errors import InputError
from bounds.core.records.results import Band, Metric
from bounds.core.symbolic.statement import EvaluatedStatement, HypothesisCheck
from bounds.core.symbolic.trees import formula_from_tree, formula_tree
from bounds.core.verdicts import Verdict
from bounds.engine.run.stages import Prepared
from bounds.engine.verdicts.decision import Decision, Grounds, Miss, Samples

_RECORDS = {
    kind.__name__: kind for kind in (Band, Decision, EvaluatedStatement, HypothesisCheck, Metric, Miss, Samples)
}
_ENUMS: dict[str, type[Enum]] = {"Grounds": Grounds, "Verdict": Verdict}


def outcome_text(prepared: Prepared) -> str | None:
    """The JSON of a decided case, or None if it is not to be kept.

    A refutation is always worked out afresh, and so is a case that would not be read back exactly as it is.
    """
    if prepared.decision is None or prepared.decision.verdict == Verdict.REFUTED:
        return None
    with suppress(TypeError, ValueError):
        text = json.dumps(_encode(_kept_fields(prepared)))
        again = read_outcome(text)
        if again and _kept_fields(again) == _kept_fields(prepared):
            return text
    return None


def read_outcome(text: str) -> Prepared | None:
    """The case that `outcome_text` gave this for, or None if it cannot be read."""
    try:
        return Prepared(**_decode(json.loads(text)), witness=None)
    except (InputError, KeyError, TypeError, ValueError, RecursionError):
        return None


def _kept_fields(prepared: Prepared) -> dict[str, Any]:
    return {name: getattr(prepared, name) for name in ("statement", "fingerprint", "decision", "samples")}


def _encode(value: Any) -> Any:
    if isinstance(value, sympy.Basic):
        return {"formula": formula_tree(value)}
    if isinstance(value, Enum):
        return {"enum": type(value).__name__, "name": value.name}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"record": type(value).__name__, "fields": _encode(fields)}
    if isinstance(value, dict):
        return {"dict": {name: _encode(each) for name, each in value.items()}}
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value))}
    if isinstance(value, list):
        return [_encode(each) for each in value]
    return value.item() if isinstance(value, np.generic) else value


def _decode(data: Any) -> Any:
    match data:
        case {"formula": tree}:
            return formula_from_tree(tree)
        case {"enum": kind, "name": name}:
            return _ENUMS[kind][name]
        case {"record": kind, "fields": fields}:
            return _RECORDS[kind](**_decode(fields))
        case {"dict": dict(items)}:
            return {name: _decode(each) for name, each in items.items()}
        case {"tuple": items}:
            return tuple(_decode(items))
        case list():
            return [_decode(each) for each in data]
    return data
