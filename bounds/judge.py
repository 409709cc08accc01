"""Taking cases from their instances to their verdicts, here or on workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from bounds import assess
from bounds.definition import Case, Claim
from bounds.evidence.budget import check_budget
from bounds.evidence.verdicts import Verdict
from bounds.generated import WorstOf
from bounds.measurement import Measured
from bounds.metrics import fingerprint
from bounds.plugins import Use, load
from bounds.records import CaseResult
from bounds.statements.statement import Setting
from bounds.trials import Check
from bounds.workers import Workers


@dataclass(eq=False)
class Hearing:
    """A case on its way to a verdict. `witness` is the instance, kept only if it refutes the claim."""

    check: Check
    setting: Setting | None = None
    result: CaseResult | None = None
    witness: Any = None
    trials: list[Measured] = field(default_factory=list)
    fingerprint: str | None = None


def check(claim: Claim, instance: Any, seed: int = 0, *, use: Use | None = None) -> CaseResult:
    """Try one claim on one instance, in this process."""
    (hearing,) = judge([Check(claim, Case("given instance", instance, expected=None), seed, load(use))], Workers(1))
    assert hearing.result is not None
    return hearing.result


def judge(checks: Sequence[Check], workers: Workers, decided: Callable[[], None] = lambda: None) -> list[Hearing]:
    """Exact cases are done at once. Sampled ones go on in rounds, one look a round, each until it is decided."""
    check_budget(sum(each.claim.statement.is_sampled for each in checks))
    hearings = [Hearing(each) for each in checks]
    for hearing, opened in zip(hearings, workers.run(partial(_open, each.portable()) for each in checks), strict=True):
        hearing.setting, hearing.result, hearing.witness, hearing.fingerprint = opened
        if hearing.result:
            decided()
    while pending := [hearing for hearing in hearings if hearing.result is None]:
        batches = [_next_batches(hearing, workers.count) for hearing in pending]
        results = workers.run(task for tasks in batches for task in tasks)
        for hearing, tasks in zip(pending, batches, strict=True):
            _look(hearing, [next(results) for _ in tasks])
            if hearing.result:
                decided()
        next(results, None)  # lets the workers finish the round
    for hearing in hearings:
        assert hearing.result is not None
        given = hearing.check.case.instance
        drawn = callable(given) or isinstance(given, WorstOf) or hearing.check.case.name.startswith("generated")
        hearing.result = replace(hearing.result, instance=hearing.fingerprint, drawn=drawn)
    return hearings


def _open(check: Check) -> tuple[Setting, CaseResult | None, Any, str]:
    with check.blame():
        given = check.instance()
        instance, setting, result = _worst(_assessed(check, given.instances if isinstance(given, WorstOf) else [given]))
    return setting, result, instance if result and result.verdict == Verdict.REFUTED else None, fingerprint(instance)


def _assessed(check: Check, instances: Iterable[Any]) -> Iterator[tuple[Any, Setting, CaseResult | None]]:
    for instance in instances:
        setting = assess.settle(check, instance)
        yield instance, setting, assess.without_trials(check, instance, setting)


def _worst(assessed: Iterable[tuple[Any, Setting, CaseResult | None]]) -> tuple[Any, Setting, CaseResult | None]:
    def rank(result: CaseResult | None) -> tuple[int, float]:
        return (list(Verdict).index(result.verdict), -(result.tightness or 0)) if result else (0, 0)

    return min(assessed, key=lambda each: rank(each[2]))


def _next_batches(hearing: Hearing, n_workers: int) -> list[Callable[[], Any]]:
    assert hearing.setting is not None
    done = len(hearing.trials)
    target = next(size for size in assess.looks(hearing.check, hearing.setting) if size > done)
    edges = np.unique(np.linspace(done, target, n_workers + 1).round().astype(int)).tolist()
    return [partial(_sample, hearing.check.portable(), start, stop) for start, stop in pairwise(edges)]


def _sample(check: Check, start: int, stop: int) -> list[Measured]:
    with check.blame():
        return check.trials(start, stop)


def _look(hearing: Hearing, batches: Sequence[list[Measured]]) -> None:
    assert hearing.setting is not None
    hearing.trials += (trial for batch in batches for trial in batch)
    with hearing.check.blame():
        result = assess.from_trials(hearing.check, hearing.setting, hearing.trials)
        looks = assess.looks(hearing.check, hearing.setting)
        if result.verdict != Verdict.UNDECIDED or len(hearing.trials) == looks[-1]:
            # Whether there is a second look depends on the first, so only the first is a sample of fixed size.
            hearing.result = assess.with_metrics(hearing.check, result, hearing.trials[: looks[0]])
            hearing.witness = hearing.check.instance() if result.verdict == Verdict.REFUTED else None
