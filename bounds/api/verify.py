"""`verify` and `check`: from claims to their verdicts."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bounds.api.shared import running
from bounds.api.shared.catalogue import (
    Claims,
    Selection,
    as_list,
    built_in,
    check_roles,
    load_plugins,
    papers,
    select_for_run,
)
from bounds.api.shared.user_model import DEFAULT_HORIZON, ModelSource, load_user_model
from bounds.core.claims.case import PROFILES, Case
from bounds.core.claims.claim import Claim, Inequality, RateClaim, by_id
from bounds.core.errors import InputError
from bounds.core.records.options import RunOptions, checked_seed
from bounds.core.records.results import CaseResult, Chart, Report
from bounds.core.user_model import UserModel
from bounds.engine.parallel.checkpoint import SavedTrials
from bounds.engine.parallel.pool import Workers, checked_timeout, core_count, open_workers
from bounds.engine.parallel.scripts import Script, watch_users_code
from bounds.engine.parallel.versions import file_digest
from bounds.engine.plugins import Plugins, Use
from bounds.engine.run.generated import generated_cases
from bounds.engine.run.listing import fixed_cases, list_jobs, model_cases
from bounds.engine.run.scheduler import run_case
from bounds.engine.run.stages import BATCH_SECONDS
from bounds.engine.run.trials import Job
from bounds.engine.verdicts.cases import case_result
from bounds.engine.verdicts.claims import sum_up
from bounds.engine.verdicts.rates import proof_case, without_refutation
from bounds.output.folder import REPORT, check_folder

_FEW_PARTS = 5  # so many exact built-in parts are decided in about the time that a worker takes to start


@dataclass(frozen=True, kw_only=True)
class _Plan:
    """A run whose input has been read and checked.

    file_digests: those of the claim files, taken before they were run.
    from_files: no claim or plug-in is an object from Python, which may depend on anything in memory.
    """

    options: RunOptions
    parts: list[Inequality]
    excused: tuple[str, ...]
    plugins: Plugins
    model: UserModel | None
    notices: list[str]
    file_digests: list[str | None]
    from_files: bool

    @property
    def claims(self) -> list[Claim]:
        return [part for part in self.parts if isinstance(part, Claim)]

    @property
    def scripts(self) -> list[Script]:
        return [plugin.origin for plugin in self.plugins.all if isinstance(plugin.origin, Script)]


def verify(  # noqa: PLR0913 (a released signature)
    claims: Claims = (),
    *,
    profile: str = "quick",
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    model: ModelSource | None = None,
    horizon: int | None = None,
    columns: Mapping[str, str] | None = None,
    use: Use | None = None,
    claim_files: Sequence[str | Path] = (),
    tolerance: float = 0.0,
    timeout: float | None = None,
    progress: bool = False,
) -> Report:
    """Try claims, and return the report.

    claims: ids, dotted prefixes of ids, or claim objects. By default, those in `claim_files`; or else those that
        judge the parts in `use`; or else all.
    profile: "quick", or "full" for the costly cases too.
    seed: fixes every random draw.
    workers: the number of processes; by default, one for each core, or only this one for a few exact claims.
    scheduler: the address of a Dask scheduler, whose workers take the place of those processes.
    out: a folder to write the report to. An interrupted run resumes from there.
    model: a file, an `MDP` or a `CMDP` to try the claims on, in place of their own cases, at this `horizon`.
    columns: the headings of that file's columns by role, if they are not the usual ones.
    use: your own parts by role, such as {"planner": my_planner}, or as the command's `--use` strings.
    claim_files: Python files that define claims. They are run.
    tolerance: how far a part in `use` may miss a bound, if it rounds more coarsely than float64.
    timeout: the seconds after which one trial or exact case is stopped, and the run with it.
    progress: whether to show notices and progress on stderr.
    """
    if profile not in PROFILES:
        raise InputError(f"profile must be quick or full, not {profile!r}")
    seed = checked_seed(seed)
    running.check_workers(workers, scheduler)
    timeout = checked_timeout(timeout)
    folder = None if out is None else Path(out).absolute()  # a claims file may change the working directory
    inputs = [Path(file).absolute() for file in (model, *claim_files) if isinstance(file, str | Path)]
    user_model = _read_model(model, horizon, columns)
    watch_users_code()  # whatever is run from here on is known to be as its file now has it
    plugins = load_plugins(use, tolerance)
    plan = _plan(as_list(claims), claim_files, plugins, user_model, profile=profile, seed=seed)

    if folder:
        inputs += [Path(script.path) for script in plan.scripts]
        check_folder(folder, REPORT, inputs=inputs, claim_ids=list(by_id(plan.parts)))

    saved = _checkpoint(plan, folder)
    count = workers or _useful_workers(plan)
    # A file's plug-in is kept apart even on one worker, so that it cannot end this process with a status of its own.
    apart = bool(plan.scripts) and plan.from_files and not claim_files
    task_seconds = None if timeout is None else timeout + BATCH_SECONDS  # a task is a batch of trials
    with open_workers(count, scheduler, apart=apart, timeout=task_seconds) as pool:
        report = _run(plan, pool, saved, progress=progress)
        if folder:
            from bounds.output.report import write_report  # imports matplotlib

            write_report(report, folder, pool.run)
    if saved:
        saved.remove()
    return report


def check(claim: Claim, instance: Any, seed: int = 0, *, use: Use | None = None) -> CaseResult:
    """Try one claim on one instance, in this process, and return that case's result.

    `seed` fixes its trials, and `use` gives your own parts by role, as for `verify`.
    """
    run = run_case(Job(claim, Case("given instance", instance, expected=None), seed, load_plugins(use)))
    return case_result(run if claim.divergence else without_refutation(run))


def _read_model(model: ModelSource | None, horizon: int | None, columns: Mapping[str, str] | None) -> UserModel | None:
    if model is not None:
        return load_user_model(model, horizon, columns)
    if horizon is not None:
        raise InputError(f"a horizon is for a model of your own (where it defaults to {DEFAULT_HORIZON}); give both")
    if columns:
        raise InputError("columns are named for a model of your own; give both")
    return None


def _plan(
    claims: Sequence[str | Inequality],
    claim_files: Sequence[str | Path],
    plugins: Plugins,
    model: UserModel | None,
    *,
    profile: str,
    seed: int,
) -> _Plan:
    file_digests = [file_digest(file) for file in claim_files]
    selection = select_for_run(claims, claim_files, plugins)
    parts = _taking_a_model(selection) if model else selection.parts
    check_roles(parts, plugins)
    options = RunOptions(
        seed=seed,
        profile=profile,
        claim_files=tuple(map(str, claim_files)),
        uses=tuple(plugin.option for plugin in plugins.all),
        tolerance=plugins.tolerance,
        model=model.file if model else None,
        horizon=model.horizon if model else None,
        columns=model.columns if model else {},
    )
    ours = built_in(claims)
    named = all(isinstance(claim, str) or claim in ours for claim in claims)
    return _Plan(
        options=options,
        parts=parts,
        excused=selection.excused,
        plugins=plugins,
        model=model,
        notices=list(_notices(selection, parts, plugins, model)),
        file_digests=file_digests,
        from_files=named and all(plugin.typed for plugin in plugins.all),
    )


def _taking_a_model(selection: Selection) -> list[Inequality]:
    able = []
    for part in selection.parts:
        measured = part.explicit if isinstance(part, RateClaim) else part
        if isinstance(measured, Claim) and measured.on_model:
            able.append(part)
    if not able:
        raise InputError(f"{', '.join(by_id(selection.parts))} cannot be tried on a model of your own")
    return able


def _notices(
    selection: Selection, parts: Sequence[Inequality], plugins: Plugins, model: UserModel | None
) -> Iterator[str]:
    yield from selection.notices
    if model:
        yield from model.notices
    left_out = [id for id in by_id(selection.parts) if id not in by_id(parts)]
    if left_out:
        yield f"Left out, as they take no model: {', '.join(left_out)}."
    # A user's own claims are easily run with less than was meant.
    for claim in {part.id: part for part in _users_own(parts) if isinstance(part, Claim)}.values():
        if claim.roles and not plugins.taking(claim.roles):
            yield f"With no --use, {claim.id} judges our own {' and '.join(claim.roles)}."
        if claim.over is not None and not claim.cases:
            yield f"{claim.id} is tried on a few random instances; `bounds search` looks much harder."


def _users_own(parts: Sequence[Inequality]) -> list[Inequality]:
    ours = built_in(parts)
    return [part for part in parts if part not in ours]


def _useful_workers(plan: _Plan) -> int:
    """One for each core, unless the model is too large for so many copies or the run is too short to wait for them."""
    if plan.model:
        return min(core_count(), plan.model.most_workers)
    as_shipped = plan.options.profile == "quick" and not plan.plugins and not _users_own(plan.parts)
    exact = not any(claim.statement.is_sampled for claim in plan.claims)
    if as_shipped and exact and len(plan.claims) <= _FEW_PARTS:
        return 1
    return min(core_count(), running.MAX_WORKERS)


def _checkpoint(plan: _Plan, folder: Path | None) -> SavedTrials | None:
    """None if there is nowhere to save work, or no telling later whether its code has changed."""
    if folder is None or not plan.from_files:
        return None
    command = [part.label for part in plan.parts], plan.options
    inputs = plan.file_digests, plan.scripts, plan.model.digest() if plan.model else None
    return SavedTrials(folder, command, inputs, keeps_outcomes=not plan.plugins and not plan.options.claim_files)


def _run(plan: _Plan, pool: Workers, saved: SavedTrials | None, *, progress: bool) -> Report:
    jobs = list_jobs(_cases(plan, pool), plan.options.seed, plan.plugins)
    started = time.perf_counter()
    suspects = [f"the {role} {name}" for role, name in plan.plugins.names.items()]
    suspects += [f"the claim {id}" for id in by_id(_users_own(plan.parts))]
    with running.attribute_errors(suspects, on_model=plan.model is not None):
        notices = plan.notices + running.resume(saved, jobs, pool)
        runs = running.run_with_progress(jobs, pool, saved, notices, shown=progress)
        charts, proofs = _charts_and_proofs(plan, pool)
    findings = sum_up(plan.parts, runs, proofs=proofs, on_model=plan.model is not None, papers=papers(plan.parts))
    return Report(
        claims=tuple(replace(claim, charts=tuple(charts.get(claim.id, ()))) for claim in findings.claims),
        counterexamples=findings.counterexamples,
        model=plan.model.summary() if plan.model else None,
        plugins=plan.plugins.names,
        excused=plan.excused,
        notices=tuple(notices),
        **running.run_fields(plan.options, started),
    )


def _cases(plan: _Plan, pool: Workers) -> dict[Claim, list[Case]]:
    if plan.model:
        return {claim: model_cases(claim, plan.model) for claim in plan.claims}
    profile, seed, ours = plan.options.profile, plan.options.seed, built_in(plan.parts)

    # Listing is slow, so workers do it for the built-in claims. A user's strategy is never asked to be picklable.
    shared = [claim for claim in plan.claims if claim in ours]
    tasks = [partial(_on_built_in, _all_cases, claim.id, claim.part, profile, seed) for claim in shared]
    listed = dict(zip(shared, pool.run(tasks), strict=True))
    return {claim: listed[claim] if claim in listed else _all_cases(claim, profile, seed) for claim in plan.claims}


def _all_cases(claim: Claim, profile: str, seed: int) -> list[Case]:
    cases = fixed_cases(claim, profile)
    cases += generated_cases(claim, profile, seed, alone=not cases)
    if not cases:
        raise InputError(f"{claim.label} has nothing to be tried on; give it cases= or over=")
    return cases


def _charts_and_proofs(plan: _Plan, pool: Workers) -> tuple[dict[str, list[Chart]], dict[Inequality, CaseResult]]:
    """The charts by claim id, and the verdict on each built-in proof. They share a queue, so that no worker idles."""
    illustrated = [] if plan.model or plan.plugins else plan.claims
    studies = [(claim, study) for claim in illustrated for study in claim.studies]
    ours = built_in(plan.parts)
    argued = [part for part in plan.parts if part in ours and not isinstance(part, Claim)]

    tasks: list[Callable[[], Any]] = [
        partial(study, Job(claim, Case(study.__name__, None), plan.options.seed).instance_stream())
        for claim, study in studies
    ]
    tasks += [partial(_on_built_in, proof_case, part.id, part.part) for part in argued]
    results = list(pool.run(tasks))

    charts: dict[str, list[Chart]] = {}
    for (claim, _), chart in zip(studies, results[: len(studies)], strict=True):
        charts.setdefault(claim.id, []).append(chart)
    return charts, dict(zip(argued, results[len(studies) :], strict=True))


def _on_built_in(function: Callable[..., Any], id: str, part: str, *arguments: Any) -> Any:
    """Call `function` on a built-in part and these arguments. A worker has its own copy, so only the names travel."""
    (found,) = (each for each in built_in([id]) if (each.id, each.part) == (id, part))
    return function(found, *arguments)
