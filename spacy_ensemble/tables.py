"""Figures as a Markdown table."""

from collections.abc import Mapping
from typing import Any

_DECIMALS = {
    "p_value": ".4f",
    "calibration_error": ".3f",
    "weight": ".3f",
    "words_per_second": ",.0f",
}


def table(rows: Mapping[str, Mapping[str, Any]], title: str = "") -> str:
    """A Markdown table with a row for each name and a column for each of its figures."""
    from tabulate import tabulate

    columns = list(dict.fromkeys(column for row in rows.values() for column in row))
    return tabulate(
        [[name, *map(row.get, columns)] for name, row in rows.items()],
        headers=[title, *columns],
        tablefmt="github",
        floatfmt=["", *(_DECIMALS.get(column, ".2f") for column in columns)],
        disable_numparse=[0] if rows else False,
    )
