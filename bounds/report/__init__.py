"""Writing a report's folder. docs/report.md lists its files."""

from functools import partial
from pathlib import Path

from bounds.files import json_text
from bounds.records import Report
from bounds.report.figures import figures_of
from bounds.report.folder import replace_outputs
from bounds.report.page import render
from bounds.report.tables import cases_csv, summary_markdown
from bounds.workers import Workers


def write_report(report: Report, folder: Path, workers: Workers) -> None:
    """Replace the report in this folder. Files that no report of ours put there are left alone."""
    drawings = workers.run(partial(figures_of, claim) for claim in report.claims)
    figures = {claim.id: drawn for drawn, claim in zip(drawings, report.claims, strict=True)}
    files = {path: content for drawn in figures.values() for each in drawn for path, content in each.files.items()}
    files |= {path: json_text(content) for path, content in report.counterexamples.items()}
    files |= {
        "cases.csv": cases_csv(report),
        "summary.md": summary_markdown(report, figures),
        "report.html": render("report.html", report=report, figures=figures),
    }
    replace_outputs(folder, "report.json", report.to_dict(), files)
