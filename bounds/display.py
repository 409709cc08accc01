"""Numbers, labels and commands as every output shows them."""

import shlex
from collections import Counter

from bounds.evidence.verdicts import Verdict
from bounds.records import ClaimResult, Report

MARKS = {
    Verdict.HOLDS: "✓",
    Verdict.REFUTED: "✗",
    Verdict.UNDECIDED: "?",
    Verdict.VACUOUS: "○",
    Verdict.INAPPLICABLE: "—",
}


def figure(value: float | None, digits: int = 4) -> str:
    if value is None:
        return "-"
    return str(int(value)) if abs(value) < 1e9 and value == int(value) else f"{value:.{digits}g}"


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


def tally(claim: ClaimResult) -> str:
    """Such as "7 holds, 1 vacuous"."""
    return _counted([case.verdict for case in claim.cases])


def headline(report: Report) -> str:
    return f"{len(report.claims)} claim{'s' * (len(report.claims) != 1)}: " + _counted(
        [c.verdict for c in report.claims]
    )


def _counted(verdicts: list[Verdict]) -> str:
    counts = Counter(verdicts)
    words = {verdict: "hold" if verdict == Verdict.HOLDS and counts[verdict] > 1 else verdict for verdict in MARKS}
    return ", ".join(f"{counts[verdict]} {word}" for verdict, word in words.items() if counts[verdict])


def command(report: Report, *claims: str) -> str:
    """The command that repeats the run, for these claims."""
    words = ["bounds", "verify", *claims, "--profile", report.profile, "--seed", str(report.seed), *report.options]
    return shlex.join(words)
