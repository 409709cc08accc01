"""Verdicts and growth exponents for bounds with a hidden constant."""

from collections.abc import Sequence

import sympy
from sympy import Expr

from bounds.definition import Part, RateClaim
from bounds.evidence.growth import exponent
from bounds.evidence.verdicts import Verdict, combine
from bounds.judge import Hearing
from bounds.records import CaseResult, Growth
from bounds.statements.formulas import evaluate, formula, to_float
from bounds.statements.rates import C


def implied_constant(claim: RateClaim, explicit: Sequence[Hearing]) -> float | None:
    """The hidden constant that the explicit version's measurements need."""
    ratios = [
        hearing.result.empirical / printed
        for hearing in explicit
        if hearing.result and hearing.result.verdict.could_fail and hearing.result.empirical is not None
        if (printed := to_float(_at(claim.statement.bound, hearing)))
    ]
    return (min if claim.statement.is_lower else max)(ratios, default=None)


def rate_cases(claim: RateClaim, explicit: Sequence[Hearing], expected: str | None) -> list[CaseResult]:
    """The two halves of the argument: the explicit version holds, and it implies the printed one."""
    prefix = f"{claim.part}: " if claim.part else ""
    results = [hearing.result for hearing in explicit if hearing.result]
    found = combine(result.verdict for result in results)
    implied = implied_constant(claim, explicit)
    stated = to_float(formula(claim.domination.constant)) if claim.domination else None
    reason = (
        f"{claim.explicit.label} {'holds' if found == Verdict.HOLDS else f'is {found}'} on its {len(results)} cases"
    )
    measured = CaseResult(
        name=f"{prefix}the explicit version",
        part=claim.part,
        verdict=Verdict.UNDECIDED if found == Verdict.REFUTED else found,  # no finite run refutes a rate
        expected=expected and Verdict.HOLDS,
        evidence="statistical" if claim.explicit.statement.is_sampled else "exact",
        reason=reason + ("." if implied is None else f", which need C = {implied:.3g}."),
        bound=stated,
        empirical=implied,
        low=implied,
        high=implied,
        trials=sum(result.trials for result in results),
    )
    if not found.could_fail:
        return [measured]
    verdict, reason = _domination(claim)
    name = f"{prefix}the explicit version implies it"
    return [
        measured,
        CaseResult(name=name, part=claim.part, verdict=verdict, expected=expected, evidence="symbolic", reason=reason),
    ]


def _domination(claim: RateClaim) -> tuple[Verdict, str]:
    argument, sides = claim.domination, (claim.explicit.statement, claim.statement)
    if argument is None:
        return Verdict.UNDECIDED, "No one constant is known to serve the whole domain, so the rate is open."
    points = list(argument.points())
    if objection := next(filter(None, (argument.objection(*sides, point) for point in points)), None):
        return Verdict.UNDECIDED, f"The argument for C = {argument.constant} does not stand: {objection}."
    steps = argument.steps(*sides)
    proved = sum(argument.proves(*step) for step in steps)
    return Verdict.HOLDS, (
        f"C = {argument.constant} serves the whole domain. SymPy proves {proved} of the argument's {len(steps)} steps, "
        f"the proofs argue the rest, and none fails at {len(points)} points."
    )


def growth(part: Part, hearings: Sequence[Hearing]) -> list[Growth]:
    """For each sweep among these cases, the exponents of the measurements and of this part's own formula."""
    sweeps: dict[Expr, list[tuple[float, Hearing, CaseResult]]] = {}
    for hearing in hearings:
        sweep, result = hearing.check.case.sweep, hearing.result
        if sweep is not None and result and result.empirical is not None:
            sweeps.setdefault(sweep, []).append((float(_at(formula(sweep), hearing)), hearing, result))
    found = []
    for sweep, points in sweeps.items():
        sizes = [size for size, _, _ in points]
        empirical = [result.empirical for _, _, result in points]
        low, high = [result.low for _, _, result in points], [result.high for _, _, result in points]
        bound = [to_float(_at(part.statement.bound, hearing)) for _, hearing, _ in points]
        exponents = exponent(sizes, empirical), exponent(sizes, bound)
        found.append(Growth(part.part, str(sweep), *exponents, sizes, empirical, low, high, bound))
    return found


def _at(expression: Expr, hearing: Hearing) -> Expr:
    """The expression on that case, with a hidden constant of 1."""
    assert hearing.setting is not None
    return evaluate(expression, {C.name: sympy.S.One, **hearing.setting.values})
