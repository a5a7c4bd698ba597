"""One colour, marker and dash for each parser, so that it can be followed across a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from markupsafe import Markup
from matplotlib.markers import MarkerStyle

# Mostly Okabe and Ito's colours, which colour-blind readers can tell apart. The three lengths share
# no factor, so a look comes again only after 330 others.
_COLOURS = "#0072b2 #d55e00 #009e73 #222222 #cc79a7 #e69f00 #5d3a9b #56b4e9 #8c510a #999933".split()
_MARKERS = "os^DvPX*<>p"
_DASHES = ((), (4, 1.5), (1, 1.2))  # in line widths


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str
    dashes: tuple[float, ...]

    @property
    def swatch(self) -> Markup:
        """A bit of the line, to stand beside the parser's name."""
        marker: Any = MarkerStyle(self.marker)
        outline, *_ = marker.get_path().to_polygons(marker.get_transform().frozen().scale(90, -90))
        return Markup(
            '<svg class="swatch" viewBox="-140 -60 280 120" fill="{0}" aria-hidden="true">'
            '<path d="M-140,0H140" stroke="{0}" stroke-width="18" stroke-dasharray="{1}"/>'
            '<polygon points="{2}"/></svg>'
        ).format(
            self.colour,
            " ".join(f"{18 * length:.0f}" for length in self.dashes) or "none",
            " ".join(f"{x:.0f},{y:.0f}" for x, y in outline),
        )


def looks_of(names: Iterable[str]) -> dict[str, Look]:
    looks = map(Look, cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES))
    return dict(zip(names, looks, strict=False))
