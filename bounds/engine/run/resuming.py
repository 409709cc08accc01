"""Keeping the cases that needed no sampling, and checking that what an interrupted run saved still stands."""

from collections.abc import Callable, Sequence
from functools import partial

from bounds.core.claims.case import Measured
from bounds.engine.parallel.checkpoint import SavedTrials, in_floats
from bounds.engine.parallel.pool import Workers
from bounds.engine.run.metrics import fingerprint
from bounds.engine.run.outcomes import outcome_text, read_outcome
from bounds.engine.run.stages import Prepared
from bounds.engine.run.trials import Job


def keep_outcome(saved: SavedTrials, job: Job, prepared: Prepared) -> None:
    """Save this decided case, if it is one that can be kept."""
    if saved.keeps_outcomes and (text := outcome_text(prepared)):
        saved.add_outcome(job.claim.id, job.name, text)


def kept_outcomes(saved: SavedTrials, jobs: Sequence[Job]) -> dict[Job, Prepared]:
    """The jobs, among these, that an interrupted run decided without sampling. `checkpoint_is_valid` comes first."""
    kept = {case: read_outcome(text) for case, text in saved.outcomes.items()}
    return {job: prepared for job in jobs if (prepared := kept.get((job.claim.id, job.name)))}


def checkpoint_is_valid(saved: SavedTrials, jobs: Sequence[Job], workers: Workers) -> bool:
    """Whether each sampled case still has its instance, and one of its saved trials comes out the same again.

    The trials of a user's code may rest on what no digest covers, such as a data file.
    """
    by_name = {(job.claim.id, job.name): job for job in jobs}
    if any((id, name) not in by_name for id, name, *_ in [*saved.trials, *saved.outcomes]):
        return False
    checks: list[Callable[[], bool]] = []
    for (id, name, instance), trials in saved.trials.items():
        number = next(iter(trials))
        checks.append(partial(_trial_repeats, by_name[id, name].portable(), instance, number, trials[number]))
    passed = list(workers.run(checks))  # every one is awaited, as leaving early would end the workers
    return all(passed)


def _trial_repeats(job: Job, saved_fingerprint: str, number: int, saved_trial: Measured) -> bool:
    with job.blame():
        instance = job.instance()
        if fingerprint(instance) != saved_fingerprint:
            return False
        return repr(in_floats(job.measure(instance, number))) == repr(saved_trial)  # a curve may hold NaN
