"""The plots of a claim: each case's measurement beside its bound, and the growth sweeps."""

import io
import math
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from bounds.display import figure, printable
from bounds.evidence.verdicts import Verdict
from bounds.records import CaseResult, Chart, ClaimResult, Growth

_STYLE: Any = {
    "svg.fonttype": "none",  # text stays text, which keeps the files small
    "svg.hashsalt": "cmdp-bounds",
    "text.parse_math": False,  # labels may come from a user's file
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
_MEASURED, _BOUND, _BROKEN, _FAINT = "#1769aa", "#222222", "#c62828", "#d8dde3"
_WIDTH = 8.4  # inches
_MOST_ROWS = 60


@dataclass(frozen=True)
class Drawing:
    path: str
    caption: str
    svg: str


def figures_of(claim: ClaimResult) -> list[Drawing]:
    drawings = []
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's own fonts draw the text
        if cases := [case for case in claim.cases if case.bound is not None]:
            caption = "Each case's measurement, with its interval if it is sampled, beside its bound."
            drawings.append(Drawing(f"figures/{claim.id}.svg", caption, _svg(_cases(cases))))
        if claim.growth:
            caption = "Growth of the measurement and of the formula. A hidden constant is drawn as 1."
            drawings.append(Drawing(f"figures/{claim.id}-growth.svg", caption, _svg(_growth(claim.growth))))
        for number, chart in enumerate(claim.charts, start=1):
            drawings.append(Drawing(f"figures/{claim.id}-chart{number}.svg", chart.caption, _svg(_chart(chart))))
    return drawings


def _svg(drawn: Figure) -> str:
    output = io.StringIO()
    drawn.savefig(output, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
    return output.getvalue()


def _floats(values: Iterable[float | None]) -> Any:
    return np.array([math.nan if value is None else max(min(value, 1e100), -1e100) for value in values])


def _cases(cases: Sequence[CaseResult]) -> Figure:
    if len(cases) > _MOST_ROWS:
        cases = sorted(cases, key=lambda case: (case.verdict != Verdict.REFUTED, -(case.tightness or 0)))[:_MOST_ROWS]
    drawn = Figure(figsize=(_WIDTH, 1.05 + 0.24 * len(cases)), layout="constrained")
    axes, rows = drawn.subplots(), np.arange(len(cases))
    bound, measured, low, high = (
        _floats(getattr(case, name) for case in cases) for name in ("bound", "empirical", "low", "high")
    )
    axes.hlines(rows, measured, bound, color=_FAINT, linewidth=4)
    axes.plot(bound, rows, "|", color=_BOUND, markersize=13, markeredgewidth=2, label="bound")
    if (sampled := np.array([case.evidence == "statistical" for case in cases])).any():
        axes.hlines(rows[sampled], low[sampled], high[sampled], color=_MEASURED, linewidth=1.3, label="interval")
    broken = np.array([case.verdict == Verdict.REFUTED for case in cases])
    axes.plot(measured[~broken], rows[~broken], "o", color=_MEASURED, markersize=4.5, label="measured")
    if broken.any():
        axes.plot(
            measured[broken], rows[broken], "X", color=_BROKEN, markersize=8, label="measured, breaking the bound"
        )
    labels = [
        textwrap.shorten(printable(case.name), 72, placeholder="…")
        + f" ({case.verdict})" * (not case.verdict.could_fail)
        for case in cases
    ]
    axes.set_yticks(rows, labels)
    axes.set_ylim(len(cases) - 0.4, -0.6)
    axes.set_ylabel("case")
    _value_axis(axes, np.concatenate([bound, measured]), zero=bool((low <= 0).any()))
    drawn.legend(loc="outside upper right", ncols=4)
    return drawn


def _value_axis(axes: Axes, values: Any, zero: bool) -> None:
    """Linear for a narrow range. A wide one is logarithmic, with a linear stretch at its foot if 0 is among them."""
    sizes = np.abs(values[np.isfinite(values) & (np.abs(values) > 1e-100)])
    wide = len(sizes) > 0 and sizes.max() > 30 * sizes.min()
    if wide and (zero or (values <= 1e-100).any()):
        least, most = math.floor(math.log10(sizes.min())), math.ceil(math.log10(sizes.max()))
        stride = math.ceil((most - least + 1) / 6)
        axes.set_xscale("symlog", linthresh=10.0**least, linscale=stride)
        axes.set_xticks([0, *(10.0**power for power in range(least, most + 1, stride))])
        axes.set_xlim(min(2 * np.nanmin(values), -0.3 * 10.0**least), 2 * sizes.max())
    elif wide:
        axes.set_xscale("log")
        axes.set_xlim(sizes.min() / 5, sizes.max() * 2)  # an interval may reach far lower than any measurement
    axes.set_xlabel("value (logarithmic scale)" if wide else "value")
    _plain_ticks(axes.xaxis)
    axes.grid(axis="x", color="#eef1f4")
    axes.set_axisbelow(True)


def _plain_ticks(axis: Any) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())


def _growth(sweeps: Sequence[Growth]) -> Figure:
    rows = math.ceil(len(sweeps) / 2)
    drawn = Figure(figsize=(_WIDTH, 0.3 + 2.6 * rows), layout="constrained")
    for place, sweep in enumerate(sweeps, start=1):
        axes = drawn.add_subplot(rows, 2, place, xscale="log", yscale="log", ylabel="value")
        axes.plot(sweep.sizes, _floats(sweep.bound), "_-", color=_BOUND, label="formula")
        axes.plot(sweep.sizes, _floats(sweep.empirical), "o", color=_MEASURED, label="measured")
        axes.vlines(sweep.sizes, _floats(sweep.low), _floats(sweep.high), color=_MEASURED)
        axes.set_xticks([float(f"{size:.3g}") for size in sweep.sizes])
        axes.set_xlabel(printable(sweep.variable))
        exponents = f"exponent {figure(sweep.fitted, 3)} measured, {figure(sweep.printed, 3)} in the formula"
        axes.set_title(f"{printable(sweep.part)}: {exponents}".removeprefix(": "), fontsize=9)
        _plain_ticks(axes.xaxis)
        _plain_ticks(axes.yaxis)
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside upper left", ncols=2)
    return drawn


def _chart(chart: Chart) -> Figure:
    drawn = Figure(figsize=(_WIDTH, 3.4), layout="constrained")
    axes = drawn.add_subplot(xscale="log" if chart.log_x else "linear", yscale="log")
    markers, colour = cycle("osD^vP"), -1
    for series in chart.series:  # a bound takes the colour of the measurement before it
        colour += not series.formula
        marked = {"linestyle": "--"} if series.formula else {"marker": next(markers)}
        style: Any = {"color": f"C{max(colour, 0)}", "markevery": len(series.x) // 12 + 1, **marked}
        axes.plot(series.x, [value or math.nan for value in series.y], label=printable(series.label), **style)
    if not chart.log_x:
        axes.set_xticks(sorted({x for series in chart.series for x in series.x}))
    axes.set(xlabel=printable(chart.x_label), ylabel=printable(chart.y_label))
    _plain_ticks(axes.xaxis)
    _plain_ticks(axes.yaxis)
    drawn.legend(loc="outside right upper")
    return drawn
