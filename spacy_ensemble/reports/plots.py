"""Line and bar charts as inline SVG. Names and labels stay plain, selectable text."""

import io
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# By name, the value at each x or category. None leaves a gap.
Series = Mapping[str, Mapping[Any, float | None]]

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_MARKERS = "os^Dv"
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "spacy-ensemble",  # the same figures give the same file
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
_MOST_LEVEL_CHARACTERS = 55


def line_chart(
    series: Series, x_label: str, y_label: str, *, baselines: Collection[str] = ()
) -> Markup:
    """One line for each series; those named in `baselines` are dashed.

    Numeric x values are drawn to scale, and strings evenly in the order they first appear.
    """

    def draw(axes: Axes) -> list[Any]:
        categories = [x for x in _keys(series) if isinstance(x, str)]
        lines = []
        for (name, values), colour, marker in zip(series.items(), cycle(_COLOURS), cycle(_MARKERS)):
            xs = [categories.index(x) if categories else x for x in values]
            ys = np.array(list(values.values()), dtype=float)
            style = "--" if name in baselines else f"{marker}-"
            lines += axes.plot(xs, ys, style, color=colour, markersize=3.5, linewidth=1.3)
        if categories:
            _name_ticks(axes, categories)
        return lines

    return _chart(draw, list(series), x_label, y_label)


def bar_chart(series: Series, x_label: str, y_label: str) -> Markup:
    """A group of bars for each category, with one bar for each series."""

    def draw(axes: Axes) -> list[Any]:
        categories = _keys(series)
        width = 0.8 / max(1, len(series))
        bars = []
        for position, (values, colour) in enumerate(zip(series.values(), cycle(_COLOURS))):
            xs = np.arange(len(categories)) - 0.4 + (position + 0.5) * width
            heights = np.array([values.get(category) for category in categories], dtype=float)
            bars.append(axes.bar(xs, heights, width, color=colour))
        _name_ticks(axes, list(map(str, categories)))
        return bars

    return _chart(draw, list(series), x_label, y_label)


def _keys(series: Series) -> list[Any]:
    return list(dict.fromkeys(key for values in series.values() for key in values))


def _name_ticks(axes: Axes, names: Sequence[str]) -> None:
    is_crowded = len(names) * max(map(len, names), default=0) > _MOST_LEVEL_CHARACTERS
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    axes.set_xticks(range(len(names)), names, **slant)


def _chart(
    draw: Callable[[Axes], list[Any]], names: list[str], x_label: str, y_label: str
) -> Markup:
    svg = io.StringIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with fonts that matplotlib does not know.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(5.4, 3.2), layout="tight")
        axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
        axes.grid(axis="y", color="#e3e6ea")
        handles = draw(axes)
        if len(names) > 1:
            axes.legend(handles, names, fontsize=8, edgecolor="none")
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg, format="svg", metadata=no_metadata)
    drawing = svg.getvalue().partition("<svg")[2]
    return Markup('<svg class="chart" role="img" aria-label="{} by {}"').format(
        y_label, x_label
    ) + Markup(drawing)
