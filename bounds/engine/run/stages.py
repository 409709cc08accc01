"""The stages of one job, each a function of the one before: `prepare`, then `run_trials` if needed, then `finish`."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bounds.core.claims.case import Measured
from bounds.core.symbolic.statement import EvaluatedStatement
from bounds.core.verdicts import Verdict
from bounds.engine.parallel.checkpoint import Batch, in_floats, module_digests
from bounds.engine.run.generated import WorstOf
from bounds.engine.run.metrics import fingerprint, samples_of
from bounds.engine.run.trials import Job
from bounds.engine.verdicts.decision import CaseRun, Decision, Grounds, Samples
from bounds.engine.verdicts.exact import decide_exactly, decide_unmeasured, evaluate_statement
from bounds.engine.verdicts.vacuity import informative_sizes

BATCH_SECONDS = 2.0  # after its first trial, which may have had to compile a loop or fill a cache

# A user's code is run again before it is called exact: once at least, and more often while that is cheap.
_MOST_REPEATS = 30
_REPEAT_SECONDS = 0.02

_NO_SAMPLES = Samples((), {})


@dataclass(frozen=True, eq=False)
class Prepared:
    """A job's instance, examined. Without a `decision`, the job has to be sampled."""

    statement: EvaluatedStatement
    fingerprint: str
    decision: Decision | None
    samples: Samples
    witness: Any


@dataclass(frozen=True, eq=False)
class _Examined:
    instance: Any
    statement: EvaluatedStatement
    decision: Decision | None
    measured: Measured | None = None


def prepare(job: Job) -> Prepared:
    """Build the job's instance, evaluate its statement, and decide it if that takes no sampling."""
    with job.blame():
        given = job.instance()
        candidates = given.instances if isinstance(given, WorstOf) else [given]
        worst = min((_examine(job, instance) for instance in candidates), key=lambda each: _rank(job, each.decision))
        if worst.measured is not None and not _is_repeatable(job, worst.instance, worst.measured):
            worst = _left_to_chance(job, worst)
        samples = _NO_SAMPLES if worst.measured is None else samples_of(job, [worst.measured], exact=True)
    if isinstance(given, WorstOf):  # which of them is the worst can turn on a tie, so `compare` must not watch it
        samples = Samples((), samples.curve, samples.band)
    refuted = worst.decision is not None and worst.decision.verdict == Verdict.REFUTED
    witness = worst.instance if refuted else None
    return Prepared(worst.statement, fingerprint(worst.instance), worst.decision, samples, witness)


def _examine(job: Job, instance: Any) -> _Examined:
    statement = evaluate_statement(job, instance)
    decision = decide_unmeasured(job, instance, statement)
    if decision or not _may_be_exact(job, instance):
        return _Examined(instance, statement, decision)
    measured = job.measure(instance)
    if measured.random and job.claim.statement.is_sampled:
        return _Examined(instance, statement, None)
    return _Examined(instance, statement, decide_exactly(job, instance, statement, measured), measured)


def _is_repeatable(job: Job, instance: Any, measured: Measured) -> bool:
    """Whether chance played no part in this measurement. A generator that nobody seeded shows only in a repeat."""
    if measured.random:
        return False
    if not job.runs_users_code:
        return True
    deadline = time.monotonic() + _REPEAT_SECONDS
    for repeat in range(1, _MOST_REPEATS + 1):
        # Other streams also test the claim's `is_certain`, but may show a plug-in its actions in another order.
        again = job.measure(instance, 0 if job.plugins else repeat)
        if again.random or repr(in_floats(again)) != repr(in_floats(measured)):  # a curve may hold NaN
            return False
        if time.monotonic() > deadline:
            break
    return True


def _left_to_chance(job: Job, examined: _Examined) -> _Examined:
    """The instance has to be sampled after all, unless its one run broke a bound that allows no failure."""
    decision = examined.decision
    if decision and decision.verdict == Verdict.REFUTED and not job.claim.statement.is_sampled:
        return _Examined(examined.instance, examined.statement, replace(decision, sampled=True, trials=1))
    return _Examined(examined.instance, examined.statement, None)


def _may_be_exact(job: Job, instance: Any) -> bool:
    claim = job.claim
    if not claim.statement.is_sampled:
        return True
    if claim.statement.is_chance or claim.is_certain is None:
        return False
    return claim.is_certain(instance)


def _rank(job: Job, decision: Decision | None) -> tuple[int, float]:
    """The least is the closest to breaking the bound."""
    if decision is None:
        return 0, 0
    tightness = None if job.claim.auxiliary else decision.tightness
    return list(Verdict).index(decision.verdict), -(tightness or 0)


def run_trials(job: Job, span: range) -> Batch:
    """The job's trials with these numbers, or as many of the first ones as fit in `BATCH_SECONDS`."""
    with job.blame():
        instance = job.instance()
        trials = [job.measure(instance, span[0])]
        deadline = time.monotonic() + BATCH_SECONDS
        for number in span[1:]:
            trials.append(job.measure(instance, number))
            if time.monotonic() > deadline:
                break
    return Batch(span.start, [in_floats(trial) for trial in trials], module_digests())


def finish(job: Job, prepared: Prepared, decision: Decision, first_look: Sequence[Measured] = ()) -> CaseRun:
    """The finished run of a prepared job, with its last decision and, if it was sampled, its first look's trials.

    Whether there is a second look depends on the first, so only the first is a sample of fixed size.
    """
    samples, witness = prepared.samples, prepared.witness
    if decision.grounds == Grounds.BOUND_SAYS_NOTHING and job.shows_vacuous:
        decision = replace(decision, informative_from=informative_sizes(job, decision.statement))
    if first_look:
        with job.blame():
            samples = samples_of(job, first_look, exact=False)
            witness = job.instance() if decision.verdict == Verdict.REFUTED else None
    return CaseRun(
        job=job,
        statement=prepared.statement,
        fingerprint=prepared.fingerprint,
        decision=decision,
        samples=samples,
        witness=witness,
        trials=tuple(first_look) if job.case.watched else (),
    )
