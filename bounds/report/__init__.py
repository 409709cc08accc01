"""Writing a report's folder: report.json, cases.csv, summary.md, report.html, figures and counterexamples."""

from functools import partial
from pathlib import Path

from bounds.errors import InputError
from bounds.files import json_text, read_versioned, write_files
from bounds.records import REPORT_FORMAT, Report
from bounds.report.figures import figures_of
from bounds.report.page import page
from bounds.report.tables import cases_csv, summary_markdown
from bounds.workers import Workers

_SUBFOLDERS = ("figures", "counterexamples")


def write_report(report: Report, folder: Path, workers: Workers) -> None:
    """Replace the report in this folder. Files that no report of ours put there are left alone."""
    drawings = workers.run(partial(figures_of, claim) for claim in report.claims)
    figures = {claim.id: drawn for drawn, claim in zip(drawings, report.claims, strict=True)}
    attachments = {figure.path: figure.svg for drawn in figures.values() for figure in drawn}
    attachments |= {path: json_text(content) for path, content in report.counterexamples.items()}
    stale = _attachments_in(folder) - attachments.keys()
    documents = {
        "cases.csv": cases_csv(report),
        "summary.md": summary_markdown(report, figures),
        "report.html": page(report, figures),
        "report.json": json_text({**report.to_dict(), "files": sorted(attachments)}),
    }
    write_files(folder, attachments | documents)
    for path in stale:
        (folder / path).unlink(missing_ok=True)


def _attachments_in(folder: Path) -> set[str]:
    """The figures and counterexamples that the folder's present report lists as its own."""
    try:
        listed = read_versioned(folder / "report.json", "report", REPORT_FORMAT).get("files")
    except InputError:
        return set()
    present = {f"{name}/{path.name}" for name in _SUBFOLDERS for path in (folder / name).glob("*") if path.is_file()}
    return {path for path in present if isinstance(listed, list) and path in listed}
