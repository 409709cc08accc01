"""One figure for each sweep, with a panel for each metric."""

import io
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Okabe and Ito's colours, each with its own marker so that the figures also read in grey.
_STYLES: dict[str, dict[str, Any]] = {
    "paper": {"color": "#D55E00", "marker": "s"},
    "ours": {"color": "#0072B2", "marker": "o"},
    "restarted": {"color": "#009E73", "marker": "^"},
    "told": {"color": "#009E73", "marker": "^"},
    "optimal": {"color": "#000000", "linestyle": "--"},
    "uniform": {"color": "#888888", "linestyle": ":"},
}
_DODGE = 0.005  # of the axis: methods are drawn this far apart, so that their error bars do not hide each other


def sweep_svg(experiment: dict[str, Any], sweep: dict[str, Any]) -> str:
    """Means over the trials, with error bars of one standard deviation. The same record gives the same text."""
    figure = Figure(figsize=(9.5, 3.9), layout="constrained")
    panels = figure.subplots(1, len(experiment["metrics"]), squeeze=False)[0]
    values, methods = sweep["values"], list(experiment["methods"])
    for panel, (metric, label) in zip(panels, experiment["metrics"].items(), strict=True):
        for curve in (curve for curve in sweep["curves"] if curve["metric"] == metric):
            method = curve["method"]
            shift = (methods.index(method) - (len(methods) - 1) / 2) * _DODGE * (values[-1] - values[0])
            panel.errorbar(
                [value + shift for value in values],
                curve["mean"],
                curve["deviation"],
                label=experiment["methods"][method],
                markersize=4,
                linewidth=1.4,
                elinewidth=0.7,
                capsize=2,
                **_STYLES[method],
            )
        panel.set(xlabel=sweep["axis"], ylabel=label)
        panel.locator_params(axis="x", integer=values[-1] > 1)
        panel.grid(alpha=0.25)
        panel.spines[["top", "right"]].set_visible(False)
    figure.suptitle(
        f"{sweep['title']}: mean and one standard deviation of {experiment['n_trials']} trials", fontsize=11
    )
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=len(methods), frameon=False)
    text = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "bounds"}):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()
