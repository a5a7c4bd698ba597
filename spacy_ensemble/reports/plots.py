"""Line and bar charts as inline SVG. Names and labels stay plain, selectable text."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from spacy_ensemble.reports.looks import Look, looks_of

Values = Mapping[Any, float | None]  # at each x or category; None leaves a gap
Legend = list[tuple[Line2D, str]]

_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "spacy-ensemble",  # the same figures give the same file
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
_WIDTH, _HEIGHT, _LEGEND_ROW = 4.4, 2.9, 0.19  # inches; narrow enough to be read on a phone
_CHARACTERS_ACROSS = 54
_LEGEND_SAMPLE = 7  # the room that an entry's line takes, in characters
_GREY = "#7a848f"


def line_chart(
    series: Mapping[str, Values],
    x_label: str,
    y_label: str,
    *,
    looks: Mapping[str, Look] | None = None,
    baselines: Mapping[str | None, Values] | None = None,
    baseline_name: str = "",
) -> Markup:
    """One line for each series, and a faint one for each baseline, in its namesake's colour.

    Numeric x values are drawn to scale, and strings evenly in the order they first appear.
    """
    look_of = looks or looks_of(series)

    def draw(axes: Axes) -> Legend:
        keys = dict.fromkeys(x for values in series.values() for x in values)
        categories = [x for x in keys if isinstance(x, str)]

        def plot(values: Values, **style: Any) -> Line2D:
            xs = [categories.index(x) if categories else x for x in values]
            return axes.plot(xs, np.array(list(values.values()), dtype=float), **style)[0]

        legend = []
        for name, values in series.items():
            look = look_of[name]
            style = {"color": look.colour, "marker": look.marker, "dashes": look.dashes}
            legend.append((plot(values, markersize=4, linewidth=1.3, **style), name))
        if baselines:
            for namesake, values in baselines.items():
                colour = _GREY if namesake is None else look_of[namesake].colour
                plot(values, color=colour, linewidth=0.8, alpha=0.6, zorder=1.5)
            legend.append((Line2D([], [], color=_GREY, linewidth=0.8), baseline_name))
        if categories:
            _name_ticks(axes, categories)
        elif all(isinstance(x, int) for x in keys):
            axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5], integer=True))
        return legend if len(legend) > 1 else []

    return _chart(draw, x_label, y_label)


def bar_chart(values: Values, x_label: str, y_label: str) -> Markup:
    """A bar for each category, in a colour that is no parser's."""

    def draw(axes: Axes) -> Legend:
        axes.bar(range(len(values)), np.array(list(values.values()), dtype=float), color=_GREY)
        _name_ticks(axes, list(map(str, values)))
        return []

    return _chart(draw, x_label, y_label)


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    is_crowded = len(names) * (max(map(len, names), default=0) + 1) > _CHARACTERS_ACROSS
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(len(names)), names, **slant)


def _add_legend(figure: Figure, legend: Legend) -> None:
    """Under the plot, which keeps its size however many names there are."""
    longest = min(max(len(name) for _, name in legend), _CHARACTERS_ACROSS - _LEGEND_SAMPLE)
    names = [textwrap.fill(name, max(1, longest)) for _, name in legend]
    columns = _CHARACTERS_ACROSS // (longest + _LEGEND_SAMPLE)
    rows = ceil(len(names) / columns) + sum(name.count("\n") for name in names)
    figure.set_figheight(_HEIGHT + rows * _LEGEND_ROW)
    lines = [line for line, _ in legend]
    options: Any = {"ncols": columns, "frameon": False, "handlelength": 2.8, "columnspacing": 1}
    figure.legend(lines, names, loc="outside lower center", fontsize=8.5, **options)


def _chart(draw: Callable[[Axes], Legend], x_label: str, y_label: str) -> Markup:
    svg = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib does not know.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(_WIDTH, _HEIGHT), layout="constrained")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        axes.grid(axis="y", color="#e3e6ea")
        if legend := draw(axes):
            _add_legend(figure, legend)
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=no_metadata)
    drawing = svg.getvalue().partition("<svg")[2]
    return Markup('<svg class="chart" role="img" aria-label="{} by {}"').format(
        y_label, x_label
    ) + Markup(drawing)
