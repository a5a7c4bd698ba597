"""Tables as `templates/figures.html` shows them: sortable, saveable and never cut in print."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from spacy_ensemble.reports.page import format_number

_COLUMNS_ON_PAPER = 12  # of figures, beside the rows' names, on A4 or Letter


@dataclass(frozen=True)
class Cell:
    value: str | float | None
    decimals: int = 2
    examples: int | None = None  # the number under which the page finds its example sentences
    shown: str | None = None  # in place of the value, which then only sorts

    @property
    def text(self) -> str:
        if self.shown is not None:
            return self.shown
        return (
            self.value if isinstance(self.value, str) else format_number(self.value, self.decimals)
        )


@dataclass(frozen=True)
class Heading:
    title: str
    parser: str = ""  # neighbours with one parser stand under its name


@dataclass(frozen=True)
class Table:
    name: str  # of the element, and of the saved file
    caption: str
    headings: Sequence[Heading]
    rows: Sequence[Sequence[Cell]]  # the first cell names the row

    @property
    def parsers(self) -> list[tuple[str, int]]:
        """The upper row of headings, each with the number of columns under it."""
        names = [heading.parser for heading in self.headings]
        return [(name, len(list(run))) for name, run in groupby(names)] if any(names) else []

    def is_text(self, column: int) -> bool:
        return not column or any(isinstance(row[column].value, str) for row in self.rows)

    def parts_for_paper(self) -> list["Table"]:
        """Narrower tables with the same rows, or none if the whole fits. Parsers stay in one."""
        parts: list[list[int]] = [[]]
        for _, run in groupby(range(1, len(self.headings)), lambda at: self.headings[at].parser):
            columns = list(run)
            if len(parts[-1]) + len(columns) > _COLUMNS_ON_PAPER:
                parts.append([])
            parts[-1] += columns
        return [self._with_columns([0, *part]) for part in parts] if len(parts) > 1 else []

    def _with_columns(self, columns: list[int]) -> "Table":
        rows = [[row[column] for column in columns] for row in self.rows]
        return replace(self, headings=[self.headings[column] for column in columns], rows=rows)


def headings(*titles: str) -> list[Heading]:
    return list(map(Heading, titles))
