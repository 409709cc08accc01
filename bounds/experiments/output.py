"""The files that `bounds reproduce` writes. Their names differ from those of `verify`, so both may share a folder."""

import base64
import csv
import io
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from bounds.experiments.figures import sweep_svg
from bounds.experiments.study import LEVEL
from bounds.files import json_text


def render(results: dict[str, Any]) -> dict[str, str]:
    """The text of each file, by its name within the output folder."""
    figures = {
        _figure_name(experiment, sweep): sweep_svg(experiment, sweep)
        for experiment in results["experiments"]
        for sweep in experiment["sweeps"]
    }
    templates = Environment(
        loader=PackageLoader("bounds.experiments"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    encoded = {name: base64.b64encode(svg.encode()).decode() for name, svg in figures.items()}
    pages = {
        name: templates.get_template(name).render(results, level=LEVEL, figure_name=_figure_name, encoded=encoded)
        for name in ("experiments.md", "experiments.html")
    }
    return {"experiments.json": json_text(results), "experiments.csv": _table(results), **pages, **figures}


def _figure_name(experiment: dict[str, Any], sweep: dict[str, Any]) -> str:
    return f"figures/{experiment['id']}.{sweep['name']}.svg"


def _table(results: dict[str, Any]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["experiment", "sweep", "metric", "method", "value", "mean", "deviation", "trials"])
    for experiment in results["experiments"]:
        for sweep in experiment["sweeps"]:
            for curve in sweep["curves"]:
                names = experiment["id"], sweep["name"], curve["metric"], curve["method"]
                points = zip(sweep["values"], curve["mean"], curve["deviation"], strict=True)
                writer.writerows((*names, *point, experiment["n_trials"]) for point in points)
    return text.getvalue()
