"""What every command that runs jobs needs: progress, blame for a failure, resuming, and the fields of its report."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import cmdp
from bounds.api.shared.progress import progress_of
from bounds.core.errors import InputError
from bounds.core.records.options import RunOptions
from bounds.engine.parallel.checkpoint import SavedTrials
from bounds.engine.parallel.pool import WorkerDiedError, WorkerError, Workers
from bounds.engine.parallel.versions import versions
from bounds.engine.run.resuming import checkpoint_is_valid
from bounds.engine.run.scheduler import run_cases
from bounds.engine.run.trials import Job
from bounds.engine.verdicts.decision import CaseRun
from bounds.output.notices import notify
from cmdp.io.wording import counted

MAX_WORKERS = 512


def check_workers(workers: int | None, scheduler: str | None) -> None:
    """Refuse a number of workers that is out of range, or one that is given beside a Dask scheduler."""
    if workers is None:
        return
    if not (isinstance(workers, Integral) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"workers must be a whole number from 1 to {MAX_WORKERS}, not {workers!r}")
    if scheduler is not None:
        raise InputError("give workers or a scheduler, not both: a cluster's own workers are all used")


def resume(saved: SavedTrials | None, jobs: Sequence[Job], pool: Workers) -> list[str]:
    """Drop the saved work unless it is still that of these jobs. Gives a notice if any is kept."""
    if saved is None or not (saved.trials or saved.outcomes):
        return []
    if not checkpoint_is_valid(saved, jobs, pool):
        saved.remove()
        return []
    count = sum(len(trials) for trials in saved.trials.values())
    exact = f" and {counted(len(saved.outcomes), 'exact case')}" if saved.outcomes else ""
    return [f"Resuming an interrupted run, which saved {count:,} trials{exact}."]


def run_with_progress(
    jobs: Sequence[Job], pool: Workers, saved: SavedTrials | None, notices: Sequence[str], *, shown: bool
) -> list[CaseRun]:
    """The run of each job. If `shown`, the notices and a progress bar go to stderr."""
    if not shown:
        return run_cases(jobs, pool, saved=saved)
    notify(notices)
    with progress_of(len(jobs), pool) as advance:
        return run_cases(jobs, pool, on_decided=advance, saved=saved)


@contextmanager
def attribute_errors(suspects: Sequence[str], *, on_model: bool) -> Iterator[None]:
    """Name the user's code, the `suspects`, if a worker dies.

    With no such code and no model of the user's, a case that cannot be run is a fault of ours, and not bad input.
    """
    try:
        yield
    except WorkerDiedError as error:
        if not suspects:
            raise WorkerError(f"{error}; if it ran out of memory, try fewer workers") from error
        raise WorkerError(f"{error}; {' or '.join(suspects)} may have exited, crashed or run out of memory") from error
    except (InputError, cmdp.ModelError) as error:
        if suspects or on_model or isinstance(error, WorkerError):
            raise
        raise RuntimeError(f"a built-in case could not be run: {error}") from error


def run_fields(options: RunOptions, started: float) -> dict[str, Any]:
    """The fields of a `Report` that say how it was made. `started` is the run's first `time.perf_counter()`."""
    return {
        "run": options,
        "seed": options.seed,
        "profile": options.profile,
        "options": tuple(options.arguments()),
        "seconds": round(time.perf_counter() - started, 1),
        "versions": versions(),
    }
