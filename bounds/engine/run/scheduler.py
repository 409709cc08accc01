"""Taking many jobs through their stages, here or on workers."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from typing import Any

from bounds.core.verdicts import Verdict
from bounds.engine.parallel.checkpoint import Batch, CaseKey, SavedTrials
from bounds.engine.parallel.pool import Workers
from bounds.engine.run.resuming import keep_outcome, kept_outcomes
from bounds.engine.run.schedule import TrialSchedule
from bounds.engine.run.stages import Prepared, finish, prepare, run_trials
from bounds.engine.run.trials import Job
from bounds.engine.stats.budget import check_budget, late_looks
from bounds.engine.verdicts.decision import CaseRun, Decision
from bounds.engine.verdicts.sampled import decide_from_trials, leans_against, looks


def run_case(job: Job) -> CaseRun:
    """Run one job to its decision, in this process."""
    (run,) = run_cases([job], Workers(1))
    return run


def run_cases(
    jobs: Sequence[Job],
    workers: Workers,
    *,
    on_decided: Callable[[], None] | None = None,
    saved: SavedTrials | None = None,
) -> list[CaseRun]:
    """The run of each job, in order. Each sampled one goes from look to look at its own pace, until it is decided.

    on_decided: called as each job finishes.
    saved: where trials and exact cases are kept, and where those of an interrupted run are found.
    """
    sampled = [job for job in jobs if job.claim.statement.is_sampled]
    exact = [job for job in jobs if not job.claim.statement.is_sampled]
    check_budget(len(sampled))
    kept = kept_outcomes(saved, jobs) if saved else {}

    # Exact jobs come last, where they fill the time that the last looks leave idle.
    queue: deque[tuple[Job, Callable[[], Any]]] = deque(
        (job, partial(prepare, job.portable())) for job in sampled + exact if job not in kept
    )
    unfinished = set(sampled)
    sampling: dict[Job, _Sampling] = {}
    runs: dict[Job, CaseRun] = {}
    with closing(workers.as_finished(queue)) as finished:
        for job, outcome in chain(kept.items(), finished):
            n_workers = max(1, workers.count // max(1, len(unfinished)))
            if isinstance(outcome, Batch):
                step = sampling[job].receive(outcome, n_workers)
            elif outcome.decision is None:
                sampling[job] = _Sampling(job, outcome, saved, len(sampled))
                step = sampling[job].advance(n_workers)
            else:
                if saved and job not in kept:
                    keep_outcome(saved, job, outcome)
                step = finish(job, outcome, outcome.decision)

            if isinstance(step, CaseRun):
                runs[job] = step
                unfinished.discard(job)
                sampling.pop(job, None)
                if on_decided:
                    on_decided()
            else:
                queue.extendleft((job, partial(run_trials, job.portable(), span)) for span in reversed(step))
    return [runs[job] for job in jobs]


class _Sampling:
    """One job on its way from look to look. Each step gives the spans of trials to run next, or the finished run.

    A look sees the trials up to its number and no others, so its result does not depend on how they were batched.
    """

    def __init__(self, job: Job, prepared: Prepared, saved: SavedTrials | None, n_sampled: int) -> None:
        self._job, self._prepared, self._saved = job, prepared, saved
        self._key: CaseKey = (job.claim.id, job.name, prepared.fingerprint)
        self._looks = deque(looks(job, prepared.statement))
        self._first_look, self._last_early_look = self._looks[0], self._looks[-1]
        self._looks += late_looks(self._last_early_look, job.case.max_trials, n_sampled)
        self._previous: Decision | None = None
        self._schedule = TrialSchedule(saved.trials.get(self._key, {}) if saved else {})

    def receive(self, batch: Batch, n_workers: int) -> list[range] | CaseRun:
        if self._saved:
            self._saved.add(self._key, batch)
        spans = self._schedule.receive(batch, n_workers)
        return spans if self._schedule.is_waiting else self.advance(n_workers)

    def advance(self, n_workers: int) -> list[range] | CaseRun:
        while True:
            spans = self._schedule.request(self._looks[0], n_workers)
            if spans:
                return spans
            trials = self._schedule.first(self._looks.popleft())
            with self._job.blame():
                decision = decide_from_trials(self._job, self._prepared.statement, trials)
            if self._previous and len(trials) > self._last_early_look and decision.verdict == Verdict.HOLDS:
                # A late look has no share of the budget for `holds`.
                return finish(self._job, self._prepared, self._previous, trials[: self._first_look])
            if not self._goes_on(decision):
                return finish(self._job, self._prepared, decision, trials[: self._first_look])
            self._previous = decision

    def _goes_on(self, decision: Decision) -> bool:
        if decision.verdict != Verdict.UNDECIDED or not self._looks:
            return False
        return decision.trials < self._last_early_look or leans_against(decision, self._looks[-1])
