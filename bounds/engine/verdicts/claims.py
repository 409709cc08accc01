"""From the runs of a claim's cases to its entry in the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bounds.core.claims.claim import Claim, Derivation, Inequality, RateClaim, by_id
from bounds.core.claims.paper import Paper
from bounds.core.records.results import CaseResult, ClaimResult, Growth
from bounds.core.stored.counterexamples import counterexample_path
from bounds.core.verdicts import Verdict, combine
from bounds.engine.verdicts import rates
from bounds.engine.verdicts.cases import case_result, counterexample_file
from bounds.engine.verdicts.decision import CaseRun
from bounds.engine.verdicts.growth import growth_fits
from bounds.engine.verdicts.wording import Wording

Files = dict[str, dict[str, Any]]  # counterexamples, by their path in the report's folder


@dataclass(frozen=True)
class Findings:
    """The claims of a report, and the counterexample files that they name."""

    claims: tuple[ClaimResult, ...]
    counterexamples: Files


@dataclass(frozen=True)
class _PartResult:
    cases: list[CaseResult]
    growth: list[Growth] = field(default_factory=list)
    files: Files = field(default_factory=dict)
    implied_constant: float | None = None
    plugins: tuple[str, ...] = ()


def sum_up(
    parts: Sequence[Inequality],
    runs: Sequence[CaseRun],
    *,
    proofs: Mapping[Inequality, CaseResult] | None = None,
    constants: Mapping[str, float] | None = None,
    on_model: bool = False,
    papers: Sequence[Paper] = (),
) -> Findings:
    """One result for each id among these parts, from the runs of all their cases.

    proofs: the `proof_case` of each part that already has one. The others are checked here.
    constants: the hidden constant that a search measured, by id, in place of the one that the runs imply.
    on_model: the cases came from a user's model, so no verdict is expected of them.
    papers: those whose guides word the claims.
    """
    claims: list[ClaimResult] = []
    files: Files = {}
    for id, group in by_id(parts).items():
        wordings = [Wording.of(part, papers) for part in group]
        results = [_part_result(wording, runs, proofs or {}, on_model=on_model) for wording in wordings]
        claims.append(_claim_result(wordings, results, (constants or {}).get(id)))
        for result in results:
            files.update(result.files)
    return Findings(tuple(claims), files)


def _claim_result(wordings: Sequence[Wording], results: Sequence[_PartResult], constant: float | None) -> ClaimResult:
    parts = [wording.part for wording in wordings]
    cases = [case for result in results for case in result.cases]
    if constant is None:
        constant = next((each.implied_constant for each in results if each.implied_constant is not None), None)
    return ClaimResult(
        id=parts[0].id,
        title=parts[0].title,
        verdict=combine(case.verdict for case in cases),
        expected=combine(Verdict(part.expected) for part in parts),
        tightness=max((case.tightness for case in cases if case.tightness is not None), default=None),
        counterexample=next((case.counterexample for case in cases if case.counterexample), None),
        implied_constant=constant,
        parts=tuple(wording.record() for wording in wordings),
        growth=tuple(fit for result in results for fit in result.growth),
        cases=tuple(cases),
        plugins=tuple(dict.fromkeys(name for result in results for name in result.plugins)),
        place=wordings[0].place(),
        letters=tuple({entry.name: entry for wording in wordings for entry in wording.key()}.values()),
    )


def _part_result(
    wording: Wording, runs: Sequence[CaseRun], proofs: Mapping[Inequality, CaseResult], *, on_model: bool
) -> _PartResult:
    part = wording.part
    if isinstance(part, Claim):
        return _measured_part(part, [run for run in runs if run.job.claim is part], wording)
    if isinstance(part, RateClaim):
        explicit_runs = [run for run in runs if run.job.claim.id == part.explicit.id]
        return _rate_part(part, explicit_runs, proofs.get(part), on_model=on_model)
    assert isinstance(part, Derivation)
    return _PartResult([proofs.get(part) or rates.proof_case(part)])


def _measured_part(claim: Claim, runs: Sequence[CaseRun], wording: Wording) -> _PartResult:
    if not runs:
        too_large = CaseResult(
            name=claim.case_name("the model"),
            part=claim.part,
            verdict=Verdict.VACUOUS,
            evidence="exact",
            reason="The model is too large for this check.",
        )
        return _PartResult([too_large])

    family = rates.refutation_case(claim, runs)
    if family is None or family.verdict != Verdict.REFUTED:
        runs = [rates.without_refutation(run) for run in runs]
    cases: list[CaseResult] = []
    files: Files = {}
    for run in runs:
        if run.decision.verdict == Verdict.REFUTED:
            path = counterexample_path(claim.id, run.job.name)
            cases.append(wording.explained(case_result(run, path), run))
            files[path] = counterexample_file(run.job, cases[-1], run.witness)
        else:
            cases.append(wording.explained(case_result(run), run))
    if family:
        cases.append(family)
    plugins = tuple(name for run in runs for name in run.job.plugins.names.values())
    return _PartResult(cases, growth_fits(claim, runs), files, plugins=plugins)


def _rate_part(
    claim: RateClaim, explicit_runs: Sequence[CaseRun], proof: CaseResult | None, *, on_model: bool
) -> _PartResult:
    """`explicit_runs` are those of every part of the explicit version."""
    own = [run for run in explicit_runs if run.job.claim is claim.explicit]
    constant = rates.implied_constant(claim, own)
    cases = [rates.explicit_case(claim, explicit_runs, constant, expected=None if on_model else Verdict.HOLDS)]
    if cases[0].verdict.could_fail:
        cases.append(proof or rates.proof_case(claim))
    return _PartResult(cases, growth_fits(claim, own), implied_constant=constant)
