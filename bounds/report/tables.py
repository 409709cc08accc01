"""cases.csv and summary.md."""

from collections.abc import Mapping, Sequence
from typing import Any

from bounds.display import MARKS, headline, ratio, tally
from bounds.records import Report
from bounds.report.drawing import Drawing
from bounds.report.escaping import csv_text, markdown_text

_NUMBERS = ("bound", "empirical", "low", "high", "tightness", "trials")


def cases_csv(report: Report) -> str:
    rows: list[list[Any]] = [["claim", "case", "verdict", "expected", "evidence", *_NUMBERS, "parameters", "reason"]]
    for claim in report.claims:
        for case in claim.cases:
            parameters = " ".join(f"{name}={value}" for name, value in case.parameters.items())
            row = [claim.id, case.name, case.verdict, case.expected, case.evidence]
            rows.append([*row, *(getattr(case, name) for name in _NUMBERS), parameters, case.reason])
    return csv_text(rows)


def summary_markdown(report: Report, figures: Mapping[str, Sequence[Drawing]]) -> str:
    lines = ["# Bounds against measurements", "", f"{headline(report)}. Profile {report.profile}, seed {report.seed}."]
    if model := report.model:
        lines += [
            "",
            f"Tried on {markdown_text(model['file'] or 'a model of your own')} at horizon {model['horizon']}.",
        ]
    for heading, notes in (("Unexpected", [said for _, said in report.surprises()]), ("Notices", report.notices)):
        if notes:
            lines += ["", f"## {heading}", "", *(f"- {markdown_text(note)}" for note in notes)]
    lines += ["", "## Verdicts", "", "| claim | bounds | verdict | expected | tightness | cases |", "|---" * 6 + "|"]
    for claim in report.claims:
        name = f"[`{claim.id}`]({figures[claim.id][0].path()})" if figures[claim.id] else f"`{claim.id}`"
        verdict = f"{MARKS[claim.verdict]} {claim.verdict}"
        verdict += f" ([counterexample]({claim.counterexample}))" if claim.counterexample else ""
        cells = (name, markdown_text(claim.title), verdict, claim.expected, ratio(claim.tightness), tally(claim))
        lines.append(f"| {' | '.join(cells)} |")
    lines += [
        "",
        "Tightness is the largest share of its bound that a case reached. `holds` is evidence, not a proof.",
        "",
    ]
    return "\n".join(lines)
