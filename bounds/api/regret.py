"""`regret`: any agents on any models."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias

import cmdp
from bounds.api.shared import running
from bounds.api.shared.user_model import ModelSource, check_horizon, check_planning
from bounds.core.claims.case import FEWEST_COMPARED, Case
from bounds.core.errors import InputError
from bounds.core.records.options import checked_seed
from bounds.core.records.regret import RegretOptions, RegretReport
from bounds.core.records.results import ClaimResult
from bounds.core.stored.counterexamples import counterexample_path
from bounds.core.verdicts import Verdict
from bounds.engine.agents import claims as agent_claims
from bounds.engine.agents.runs import Agent, AgentRun, stock_model
from bounds.engine.agents.summary import Played, summarise
from bounds.engine.parallel.checkpoint import SavedTrials
from bounds.engine.parallel.pool import Workers, checked_timeout, core_count, open_workers
from bounds.engine.parallel.scripts import Script, watch_users_code
from bounds.engine.plugins import Plugin, Plugins, load
from bounds.engine.run.isolation import is_ours
from bounds.engine.run.metrics import fingerprint
from bounds.engine.run.stages import BATCH_SECONDS
from bounds.engine.run.trials import Job
from bounds.engine.verdicts.claims import sum_up
from bounds.engine.verdicts.decision import CaseRun
from bounds.output.folder import REPORT, check_folder
from bounds.output.notices import notify
from cmdp.agents.stock import STOCK_MODELS
from cmdp.env import action_gaps

Agents: TypeAlias = str | Agent | Iterable[str | Agent] | Mapping[str, str | Agent]

MAX_TRIALS = 20_000  # Each keeps its curve.


@dataclass(frozen=True, eq=False)
class _Pairing:
    """One agent on one model, under their names in the report."""

    agent: str
    model: str
    plugin: Plugin
    run: AgentRun

    def jobs(self, trials: int, seed: int) -> list[Job]:
        """The job that measures regret, and then one for each certificate. The name sets their random streams."""
        case = Case(f"{self.agent} on {self.model}", self.run, expected=None, trials=trials)
        plugins = Plugins((self.plugin,))
        certificates = agent_claims.claims_about(self.plugin.guard().function)
        return [
            Job(agent_claims.regret, replace(case, watched=True), seed, plugins),
            *(Job(claim, case, seed, plugins) for claim in certificates),
        ]


def regret(  # noqa: PLR0913 (one for each option of the command)
    agents: Agents,
    *,
    models: ModelSource | Iterable[ModelSource] = (),
    horizon: int | None = None,
    episodes: int | None = None,
    trials: int = FEWEST_COMPARED,
    hide_context: bool = False,
    delta: float = 0.1,
    columns: Mapping[str, str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    out: str | Path | None = None,
    progress: bool = False,
) -> RegretReport:
    """Play each agent on each model, check the certificates that it offers, and return the report.

    agents: classes, functions, "FILE.py:NAME" strings or built-in names; or a dict of them, by the names to show.
    models: files, "example:NAME" strings, `MDP`s or `CMDP`s. By default, all the stock models.
    horizon, episodes: by default a stock model's own, and 10 and 1,000 for any other.
    trials: how many independent runs measure the regret. A certificate gets more if its verdict needs them.
    hide_context: whether the agents are kept from seeing the context.
    delta: the chance with which a certificate may fail.
    columns, seed, workers, scheduler, timeout, out, progress: as for `verify`.
    """
    running.check_workers(workers, scheduler)
    timeout = checked_timeout(timeout)
    if not (isinstance(trials, Integral) and 1 <= trials <= MAX_TRIALS):
        raise InputError(f"trials must be a whole number from 1 to {MAX_TRIALS:,}, not {trials!r}")
    folder = None if out is None else Path(out).absolute()
    sources = _by_name([models] if isinstance(models, ModelSource) else list(models))
    inputs = [Path(name).absolute() for name in sources]  # An agent's file may change the working directory.
    watch_users_code()
    plugins = _load_agents(agents)
    options = RegretOptions(
        agents=tuple(_as_typed(plugin) for plugin in plugins.values()),
        models=tuple(sources),
        horizon=horizon,
        episodes=episodes,
        trials=int(trials),
        hide_context=hide_context,
        delta=delta,
        columns=columns or {},
        seed=checked_seed(seed),
    )
    runs, notices = _read_models(sources, options)
    pairings = [_Pairing(agent, model, plugins[agent], runs[model]) for model in runs for agent in plugins]
    jobs = {job: pairing for pairing in pairings for job in pairing.jobs(options.trials, options.seed)}

    scripts = [plugin.origin for plugin in plugins.values() if isinstance(plugin.origin, Script)]
    from_files = all(plugin.typed for plugin in plugins.values())
    saved = None
    if folder:
        inputs += [Path(script.path) for script in scripts]
        check_folder(folder, REPORT, inputs=inputs, claim_ids=["regret", *(claim.id for claim in agent_claims.CLAIMS)])
        if from_files:  # An object from Python may depend on anything in memory, so its trials are not saved.
            saved = SavedTrials(folder, options, (scripts, [fingerprint(run) for run in runs.values()]))

    # A file's agent is kept apart even on one worker, so that it cannot end this process with a status of its own.
    apart = bool(scripts) and from_files
    task_seconds = None if timeout is None else timeout + BATCH_SECONDS  # A task is a batch of trials.
    with open_workers(workers or core_count(), scheduler, apart=apart, timeout=task_seconds) as pool:
        started = time.perf_counter()
        with running.attribute_errors([f"the agent {name}" for name in plugins], on_model=True):
            notices += running.resume(saved, list(jobs), pool)
            finished = running.run_with_progress(list(jobs), pool, saved, notices, shown=progress)
            runs_of = dict(zip(finished, jobs.values(), strict=True))
            notices += _warnings_of_carry_over(runs_of, pool, shown=progress)
        report = _report(runs_of, options, notices, started)
        if folder:
            from bounds.output.report import write_report  # It imports Matplotlib.

            write_report(report, folder, pool.run)
    if saved:
        saved.remove()
    return report


def _load_agents(agents: Any) -> dict[str, Plugin]:
    """By their names in the report. Those that share a name go by their files too."""
    if isinstance(agents, Mapping):
        named = [(str(name), _load_agent(agent)) for name, agent in agents.items()]
    else:
        several = isinstance(agents, Iterable) and not isinstance(agents, str)
        plugins = [_load_agent(agent) for agent in (agents if several else [agents])]
        counts = Counter(plugin.name for plugin in plugins)
        named = [(_as_typed(each) if counts[each.name] > 1 else each.name, each) for each in plugins]
    if not named:
        raise InputError("give at least one agent")
    _refuse_repeats("agent", [name for name, _ in named])
    return dict(named)


def _load_agent(agent: Any) -> Plugin:
    try:
        (plugin,) = load({"agent": agent}, agent_claims.ROLES).all
    except InputError as error:
        raise InputError(str(error).removeprefix("--use agent=")) from error
    return plugin


def _as_typed(plugin: Plugin) -> str:
    return plugin.option.removeprefix("agent=")


def _by_name(sources: Sequence[ModelSource]) -> dict[str, ModelSource]:
    names = [
        str(source) if isinstance(source, str | Path) else f"model {number}"
        for number, source in enumerate(sources, start=1)
    ]
    _refuse_repeats("model", names)
    return dict(zip(names, sources, strict=True))


def _refuse_repeats(kind: str, names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"the {kind} {name} is given twice")


def _read_models(sources: Mapping[str, ModelSource], options: RegretOptions) -> tuple[dict[str, AgentRun], list[str]]:
    """The run on each model, or on every stock model if there is none; and what had to be assumed."""
    sources = sources or {name: name for name in STOCK_MODELS}
    runs, notices = {}, []
    for name, source in sources.items():
        try:
            if isinstance(source, str | Path) and not stock_model(source):
                source = cmdp.read_model(source, columns=options.columns or None)
            runs[name] = _checked_run(source, options)
        except cmdp.ModelError as error:
            raise InputError(str(error)) from None
        if isinstance(source, cmdp.ModelFile):
            notices += [f"{name}: {notice}" for notice in source.notices]
        if options.horizon is None and not runs[name].stock:
            notices.append(f"{name}: No horizon was given, so it is {runs[name].horizon}.")
    return runs, notices


def _checked_run(source: ModelSource, options: RegretOptions) -> AgentRun:
    run = AgentRun.on(
        source,
        horizon=options.horizon,
        episodes=options.episodes,
        hide_context=options.hide_context,
        delta=options.delta,
    )
    check_horizon(run.horizon)
    check_planning(run.model, run.horizon)
    action_gaps(run.model, run.horizon)  # Values that overflow are the model's fault, and must not be laid to an agent.
    return run


def _warnings_of_carry_over(finished: Mapping[CaseRun, _Pairing], pool: Workers, *, shown: bool) -> list[str]:
    """Play each agent's first trial twice more, to find one that learns from trial to trial, as in a class's table."""
    first_runs: dict[str, CaseRun] = {}
    for run, pairing in finished.items():
        if run.job.claim is agent_claims.regret and not is_ours(pairing.plugin.guard().function):
            first_runs.setdefault(pairing.agent, run)
    repeats = pool.run(partial(_first_trial_twice, run.job.portable()) for run in first_runs.values())
    warnings = [
        f"{agent} gave another result on the same seed. If it keeps anything from one trial to the next, its trials "
        "are not independent, and neither its interval nor any comparison with it can be trusted."
        for (agent, run), totals in zip(first_runs.items(), list(repeats), strict=True)
        if totals != {run.trials[0].value}
    ]
    if shown:
        notify(warnings)
    return warnings


def _first_trial_twice(job: Job) -> set[float]:
    with job.blame():
        return {job.measure(job.instance(), 0).value for _ in range(2)}


def _report(
    finished: Mapping[CaseRun, _Pairing], options: RegretOptions, notices: Sequence[str], started: float
) -> RegretReport:
    played = [
        Played(pairing.agent, pairing.model, pairing.run, run.trials)
        for run, pairing in finished.items()
        if run.job.claim is agent_claims.regret
    ]
    checked = {run: pairing for run, pairing in finished.items() if run.job.claim is not agent_claims.regret}
    made = [claim for claim in agent_claims.CLAIMS if any(run.job.claim is claim for run in checked)]
    findings = sum_up(made, list(checked))
    found_with = {
        counterexample_path(run.job.claim.id, run.job.name): _as_typed(pairing.plugin)
        for run, pairing in checked.items()
    }
    return RegretReport(
        regret=summarise(played),
        claims=tuple(_with_blame(claim, checked) for claim in findings.claims),
        counterexamples=findings.counterexamples,
        model=None,
        notices=tuple(notices),
        **running.run_fields(replace(options, found_with=found_with), started),
    )


def _with_blame(claim: ClaimResult, checked: Mapping[CaseRun, _Pairing]) -> ClaimResult:
    """Agents are judged apart, so the claim as a whole is about one only if it alone failed, or alone was tried."""
    tried = {run: pairing.agent for run, pairing in checked.items() if run.job.claim.id == claim.id}
    failed = {agent for run, agent in tried.items() if run.decision.verdict == Verdict.REFUTED}
    agents = failed or set(tried.values())
    return replace(claim, plugins=tuple(agents) if len(agents) == 1 else ())
