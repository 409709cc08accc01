"""Numbers, labels and commands as every output shows them."""

import math
import shlex
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from bounds.evidence.verdicts import Verdict
from bounds.records import ClaimResult, Growth, Report

MARKS = {
    Verdict.HOLDS: "✓",
    Verdict.REFUTED: "✗",
    Verdict.UNDECIDED: "?",
    Verdict.VACUOUS: "○",
    Verdict.INAPPLICABLE: "—",
}
ABOUT_EXPONENTS = (
    "An exponent is the least-squares slope on logarithmic axes, over the sizes tried. Its interval covers sampling "
    "error, and says nothing of larger sizes."
)
_BANDS = {0.9: "tightness 0.9 or more", 0.1: "tightness 0.1 to 0.9", -math.inf: "tightness below 0.1"}


def figure(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return str(int(value)) if abs(value) < 1e9 and value == int(value) else f"{value:.{digits}g}"


def number(value: float | Fraction | None, digits: int = 6) -> str:
    """Exactly, if that is short, and else rounded behind a ≈. A float that is nearest to 1/3 is shown as 1/3."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "-" if value is None else str(value)
    if not isinstance(value, float):
        if max(abs(value.numerator), value.denominator) < 10**15:
            return str(value)
        return f"≈{Decimal(value.numerator) / value.denominator:.{digits}g}"
    if float(short := f"{value + 0.0:.{max(digits, 10)}g}") == value:
        return short
    if abs(value) < 100 and float(simple := Fraction(value).limit_denominator(1000)) == value:
        return str(simple)
    return f"≈{value:.{digits}g}"


def ratio(tightness: float | None) -> str:
    if tightness is None:
        return "-"
    if 100 <= tightness < 1e5:
        return f"{tightness:.0f}"
    return f"{tightness:.2f}" if 0.095 <= tightness < 100 else f"{tightness:.2g}"


def printable(label: str) -> str:
    """A user's text on one line, without control characters."""
    return "".join(character if character.isprintable() else " " for character in label)


def shortened(label: str, most: int) -> str:
    text = printable(label)
    return text if len(text) <= most else f"{text[: most - 1]}…"


def verdict_of(claim: ClaimResult) -> str:
    """A plug-in's failure is no refutation of the theorem."""
    return claim.failure if claim.verdict == Verdict.REFUTED else str(claim.verdict)


def tally(claim: ClaimResult) -> str:
    """Such as "7 hold, 1 vacuous"."""
    return _counted([case.verdict for case in claim.cases], "not met" if claim.plugins else Verdict.REFUTED)


def headline(report: Report) -> str:
    failed = [claim for claim in report.claims if claim.plugins and claim.verdict == Verdict.REFUTED]
    counted = _counted([claim.verdict for claim in report.claims if claim not in failed], Verdict.REFUTED)
    failures = [
        f"{printable(failure)}: {', '.join(claim.id for claim in failed if claim.failure == failure)}"
        for failure in dict.fromkeys(claim.failure for claim in failed)
    ]
    counted = ", ".join(filter(None, [counted, f"{len(failed)} not met" * bool(failed)]))
    return ". ".join([f"{len(report.claims)} claim{'s' * (len(report.claims) != 1)}: {counted}", *failures])


def _counted(verdicts: list[Verdict], refuted: str) -> str:
    counts = Counter(verdicts)
    words = {Verdict.HOLDS: "hold" if counts[Verdict.HOLDS] > 1 else "holds", Verdict.REFUTED: refuted}
    return ", ".join(f"{counts[verdict]} {words.get(verdict, verdict)}" for verdict in MARKS if counts[verdict])


def bands(report: Report) -> dict[str, list[ClaimResult]]:
    """The claims that hold, grouped by tightness, and the tightest first."""
    found: dict[str, list[ClaimResult]] = {}
    for claim in sorted(report.claims, key=lambda claim: math.inf if claim.tightness is None else -claim.tightness):
        if claim.verdict == Verdict.HOLDS:
            reached = (
                words for least, words in _BANDS.items() if claim.tightness is not None and claim.tightness >= least
            )
            found.setdefault(next(reached, "no tightness"), []).append(claim)
    return found


def plugged(report: Report) -> str:
    return ", ".join(f"{name} as the {role.replace('_', ' ')}" for role, name in report.plugins.items())


def exponent_interval(sweep: Growth) -> str:
    """Rounded outwards."""
    if sweep.fitted is None or sweep.confidence == 1:
        return "-" if sweep.fitted is None else "exact"
    low = None if sweep.fitted_low is None else math.floor(sweep.fitted_low * 100) / 100
    high = None if sweep.fitted_high is None else math.ceil(sweep.fitted_high * 100) / 100
    if low is None and high is None:
        return "unbounded"
    ends = f"at most {high:g}" if low is None else f"at least {low:g}" if high is None else f"{low:g} to {high:g}"
    return f"{ends} at {sweep.confidence:.1%}"


def replay_command(report: Report, path: str) -> str:
    needed = (pair for pair in pairwise(report.options) if pair[0] in ("--claims", "--use"))
    return shlex.join(["bounds", "replay", path, *(word for pair in needed for word in pair)])


def command(report: Report, *claims: str) -> str:
    """The command that repeats the run, for these claims."""
    name, *arguments = report.invocation
    return shlex.join(["bounds", name, *claims, *arguments, "--seed", str(report.seed), *report.options])
