"""Taking cases from their instances to their verdicts, here or on workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bounds import assess
from bounds.definition import Case, Claim
from bounds.evidence.budget import check_budget
from bounds.evidence.verdicts import Verdict
from bounds.generated import WorstOf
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
    samples: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))


def check(claim: Claim, instance: Any, seed: int = 0) -> CaseResult:
    """Try one claim on one instance, in this process."""
    (hearing,) = judge([Check(claim, Case("given instance", instance, expected=None), seed)], Workers(1))
    assert hearing.result is not None
    return hearing.result


def judge(checks: Sequence[Check], workers: Workers, decided: Callable[[], None] = lambda: None) -> list[Hearing]:
    """Exact cases are done at once. Sampled ones go on in rounds, one look a round, each until it is decided."""
    check_budget(sum(each.claim.statement.is_sampled for each in checks))
    hearings = [Hearing(each) for each in checks]
    for hearing, opened in zip(hearings, workers.run(partial(_open, each.portable()) for each in checks), strict=True):
        hearing.setting, hearing.result, hearing.witness = opened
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
    return hearings


def _open(check: Check) -> tuple[Setting, CaseResult | None, Any]:
    with check.blame():
        given = check.instance()
        instance, setting, result = _worst(_assessed(check, given.instances if isinstance(given, WorstOf) else [given]))
    return setting, result, instance if result and result.verdict == Verdict.REFUTED else None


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
    done = len(hearing.samples)
    target = next(size for size in assess.looks(hearing.check, hearing.setting) if size > done)
    edges = np.unique(np.linspace(done, target, n_workers + 1).round().astype(int)).tolist()
    return [partial(_sample, hearing.check.portable(), start, stop) for start, stop in pairwise(edges)]


def _sample(check: Check, start: int, stop: int) -> NDArray[np.float64]:
    with check.blame():
        return check.samples(start, stop)


def _look(hearing: Hearing, batches: Sequence[NDArray[np.float64]]) -> None:
    assert hearing.setting is not None
    hearing.samples = np.concatenate([hearing.samples, *batches])
    with hearing.check.blame():
        result = assess.from_samples(hearing.check, hearing.setting, hearing.samples)
        last = len(hearing.samples) == assess.looks(hearing.check, hearing.setting)[-1]
        if result.verdict != Verdict.UNDECIDED or last:
            hearing.result = result
            hearing.witness = hearing.check.instance() if result.verdict == Verdict.REFUTED else None
