"""report.html: one file, with its styles, formulas and plots inside."""

import base64
from collections.abc import Mapping, Sequence

import jinja2

from bounds import display
from bounds.records import Report
from bounds.report.figures import Drawing
from bounds.report.typeset import typeset


def page(report: Report, figures: Mapping[str, Sequence[Drawing]]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("bounds.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        typeset=typeset,
        figure=display.figure,
        ratio=display.ratio,
        tally=display.tally,
        inline=lambda svg: "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode(),
    )
    return environment.get_template("report.html").render(report=report, figures=figures, display=display)
