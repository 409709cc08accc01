"""`verify`: from a selection of claims to a report."""

import platform
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib import metadata
from numbers import Integral
from pathlib import Path

import joblib
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

import cmdp
from bounds.catalogue import built_in, by_id, check_roles, chosen_parts
from bounds.definition import PROFILES, Case, Claim, Part, RateClaim
from bounds.errors import InputError, blame_user
from bounds.files import check_writable
from bounds.generated import generated_cases
from bounds.judge import judge
from bounds.plugins import NONE, Plugins, Use, load
from bounds.records import Chart, Report
from bounds.summing_up import sum_up
from bounds.trials import Check
from bounds.user_model import DEFAULT_HORIZON, ModelSource, UserModel, load_user_model
from bounds.workers import Workers

MAX_WORKERS = 512


def verify(
    claims: str | Part | Iterable[str | Part] = (),
    *,
    profile: str = "quick",
    seed: int = 0,
    workers: int | None = None,
    out: str | Path | None = None,
    model: ModelSource | None = None,
    horizon: int | None = None,
    use: Use | None = None,
    claim_files: Sequence[str | Path] = (),
    progress: bool = False,
) -> Report:
    """Try claims and return the report, writing it too if `out` names a folder.

    claims: ids, dotted prefixes of ids, or claim objects. By default, those in `claim_files`; or else those that
        judge the parts in `use`; or else all.
    workers: the number of processes; by default, one for each core.
    model: a file, an `MDP` or a `CMDP` to try the claims on, in place of their own cases, at this `horizon`.
    use: your own parts by role, such as {"planner": my_planner}, or as the command's `--use` strings.
    """
    _check_arguments(profile, seed, workers, model, horizon)
    if out is not None:
        check_writable(Path(out))
    plugins = load(use)
    parts, excused = chosen_parts(claims, claim_files, plugins)
    notices = [f"Left out, as a plug-in is held to the explicit form: {', '.join(excused)}."] if excused else []
    user_model = None if model is None else load_user_model(model, horizon)
    options = [*(word for file in claim_files for word in ("--claims", str(file))), *plugins.options]
    if user_model:
        notices += user_model.notices
        parts = _taking_a_model(parts, notices)
        options += ["--model", user_model.file, "--horizon", str(user_model.horizon)] if user_model.file else []
    check_roles(parts, plugins)
    measured = [part for part in parts if isinstance(part, Claim)]
    judged = {claim.id for claim in measured if plugins.taking(claim.roles)}
    checks = [
        Check(claim, case, int(seed), plugins, excused=claim.id in judged and not plugins.taking(claim.roles))
        for claim in measured
        for case in _cases(claim, profile, seed, user_model)
    ]
    return try_checks(
        parts,
        checks,
        seed=int(seed),
        profile=profile,
        pool=Workers(workers or min(joblib.cpu_count(), user_model.most_workers if user_model else MAX_WORKERS)),
        options=options,
        out=out,
        plugins=plugins,
        excused=excused,
        model=user_model,
        notices=notices,
        progress=progress,
    )


def try_checks(
    parts: Sequence[Part],
    checks: Sequence[Check],
    *,
    seed: int,
    profile: str,
    pool: Workers,
    options: Sequence[str] = (),
    out: str | Path | None = None,
    plugins: Plugins = NONE,
    excused: Sequence[str] = (),
    model: UserModel | None = None,
    notices: Sequence[str] = (),
    progress: bool = False,
) -> Report:
    """Judge these checks of these parts, and give their report."""
    started = time.perf_counter()
    columns = ("Cases", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), disable=not progress) as bar:
        if progress:
            print(*notices, sep="\n", end="\n" * bool(notices), file=sys.stderr)
        task = bar.add_task("", total=len(checks))
        try:
            hearings = judge(checks, pool, lambda: bar.advance(task))
        except (InputError, cmdp.ModelError) as error:
            if model or plugins or not set(parts) <= set(built_in()):
                raise
            raise RuntimeError(f"a built-in case could not be run: {error}") from error
        charts = {} if model or plugins else _charts(parts, seed, pool)

    summed = [sum_up(group, hearings, charts.get(id, ()), bool(model)) for id, group in by_id(parts).items()]
    report = Report(
        seed=seed,
        profile=profile,
        model=model.summary() if model else None,
        options=tuple(options),
        notices=tuple(notices),
        claims=tuple(result for result, _ in summed),
        seconds=round(time.perf_counter() - started, 1),
        versions=_versions(),
        counterexamples={path: file for _, files in summed for path, file in files.items()},
        plugins=plugins.names,
        excused=tuple(excused),
    )
    if out is not None:
        from bounds.report import write_report  # imports matplotlib

        write_report(report, Path(out), pool)
    return report


def _check_arguments(profile: str, seed: int, workers: int | None, model: object, horizon: int | None) -> None:
    if profile not in PROFILES:
        raise InputError(f"profile must be quick or full, not {profile!r}")
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    if workers is not None and not (isinstance(workers, Integral) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"workers must be a whole number from 1 to {MAX_WORKERS}, not {workers!r}")
    if model is None and horizon is not None:
        raise InputError(f"a horizon is for a model of your own (where it defaults to {DEFAULT_HORIZON}); give both")


def _taking_a_model(parts: Sequence[Part], notices: list[str]) -> list[Part]:
    able = [part for part in parts if getattr(part.explicit if isinstance(part, RateClaim) else part, "on_model", None)]
    left_out = ", ".join(id for id in by_id(parts) if id not in by_id(able))
    if not able:
        raise InputError(f"{left_out} cannot be tried on a model of your own")
    if left_out:
        notices.append(f"Left out, as they take no model: {left_out}.")
    return able


def _cases(claim: Claim, profile: str, seed: int, model: UserModel | None) -> list[Case]:
    with blame_user(f"the cases of {claim.label}"):
        if model and claim.on_model:
            cases = [replace(case, expected=None) for case in claim.on_model(model)]
        else:
            cases = [case for case in claim.own_cases() if profile == "full" or case.profile == "quick"]
    if not model:
        cases += generated_cases(claim, not cases, profile, seed)
        if not cases:
            raise InputError(f"{claim.label} has nothing to be tried on; give it cases= or over=")
    if len({case.name for case in cases}) < len(cases):
        raise InputError(f"two cases of {claim.label} have the same name, and would share their random numbers")
    return cases


def _charts(parts: Sequence[Part], seed: int, pool: Workers) -> dict[str, list[Chart]]:
    studies = [(part, study) for part in parts if isinstance(part, Claim) for study in part.studies]
    streams = (Check(part, Case(study.__name__, None), seed).instance_stream() for part, study in studies)
    drawn = pool.run(partial(study, rng) for (_, study), rng in zip(studies, streams, strict=True))
    charts: dict[str, list[Chart]] = {}
    for chart, (part, _) in zip(drawn, studies, strict=True):
        charts.setdefault(part.id, []).append(chart)
    return charts


def _versions() -> dict[str, str]:
    wanted = ("cmdp-bounds", "numpy", "scipy", "sympy", "numba", "hypothesis")
    found = {name: each.version for name in wanted for each in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}
