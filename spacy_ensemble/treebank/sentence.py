"""One sentence of a CoNLL file, kept as the text it was read from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

from conllu import TokenList
from conllu.parser import DEFAULT_FIELDS, parse_dict_value, parse_pair_value
from conllu.serializer import serialize_field

from spacy_ensemble.errors import InputError

NO_HEAD = -1
ROOT_LABEL = "root"
BLANK = "_"
MAX_SENTENCE_WORDS = 2000
NO_SPACE = "SpaceAfter=No"


class Column(IntEnum):
    ID = 0
    FORM = 1
    LEMMA = 2
    UPOS = 3
    XPOS = 4
    FEATS = 5
    HEAD = 6
    DEPREL = 7
    DEPS = 8
    MISC = 9


WIDTH = len(Column)
_FORMS = slice(int(Column.FORM), None, WIDTH)


def base_label(label: str) -> str:
    """`nmod` for `nmod:poss`."""
    return label.partition(":")[0]


def with_ud_root(labels: list[str]) -> list[str]:
    if "ROOT" in labels:
        return [ROOT_LABEL if label == "ROOT" else label for label in labels]
    return labels


def has_space_after(misc: str) -> bool:
    """From a MISC cell."""
    return NO_SPACE not in misc or (misc != NO_SPACE and _pairs(misc).get("SpaceAfter") != "No")


def _pairs(cell: str) -> dict[str, str | None]:
    return parse_dict_value(cell) or {}


def _comment_value(line: str, key: str) -> str | None:
    name, value = parse_pair_value(line[1:]) if key in line else (None, None)
    return value if name == key else None


@dataclass(slots=True)
class Token:
    """A stretch of text that holds the words `start:end`, counted from 0."""

    text: str
    start: int
    end: int
    space_after: bool


@dataclass(slots=True)
class Sentence:
    """`sentence[Column.UPOS]` reads a column of the words, and assigning to it writes one."""

    cells: list[str]  # the word rows, end to end, so that a column is one slice
    comments: list[str] = field(default_factory=list)  # whole lines
    # Multiword tokens and empty nodes, each with the number of words before it.
    extra_rows: list[tuple[int, list[str]]] = field(default_factory=list)
    path: str = "<memory>"
    line: int = 1

    @classmethod
    def from_forms(cls, forms: Sequence[str]) -> "Sentence":
        sentence = cls([BLANK] * (WIDTH * len(forms)))
        sentence[Column.ID] = map(str, range(1, len(forms) + 1))
        sentence[Column.FORM] = forms
        return sentence

    @classmethod
    def from_token_list(cls, tokens: TokenList) -> "Sentence":
        """From the `conllu` package; missing fields are blank. `read_source` also checks it."""
        header = TokenList([], tokens.metadata).serialize()
        sentence = cls([], list(filter(None, header.split("\n"))))
        for token in tokens:
            row = [serialize_field(token.get(name)) or BLANK for name in DEFAULT_FIELDS]
            if row[Column.ID].isdigit():
                sentence.cells += row
            else:
                sentence.extra_rows.append((len(sentence), row))
        return sentence

    def __len__(self) -> int:
        return len(self.cells) // WIDTH

    def __getitem__(self, column: Column) -> list[str]:
        return self.cells[column::WIDTH]

    def __setitem__(self, column: Column, values: Iterable[str]) -> None:
        self.cells[column::WIDTH] = values

    @property
    def forms(self) -> list[str]:
        return self.cells[_FORMS]

    @property
    def text(self) -> str:
        """The surface tokens, spaced as MISC says. The `text` comment is not consulted."""
        return "".join(token.text + " " * token.space_after for token in self.tokens()).rstrip(" ")

    @property
    def heads(self) -> list[int]:
        return [NO_HEAD if head == BLANK else int(head) for head in self[Column.HEAD]]

    @property
    def labels(self) -> list[str]:
        """DEPREL, with the `ROOT` of spaCy and CoNLL-X spelled as in UD."""
        return with_ud_root(self[Column.DEPREL])

    def set_tree(self, heads: Iterable[int], labels: Iterable[str]) -> None:
        self[Column.HEAD] = [BLANK if head == NO_HEAD else str(head) for head in heads]
        self[Column.DEPREL] = labels

    def copy(self) -> "Sentence":
        extra_rows = [(position, row.copy()) for position, row in self.extra_rows]
        return replace(
            self, cells=self.cells.copy(), comments=self.comments.copy(), extra_rows=extra_rows
        )

    def where(self, word: int = 0) -> str:
        """`file:line` of a word, counted from 0."""
        extras = sum(position <= word for position, _ in self.extra_rows)
        return f"{self.path}:{self.line + len(self.comments) + extras + word}"

    def require_within_limit(self) -> None:
        if len(self) > MAX_SENTENCE_WORDS:
            raise InputError(
                f"{self.where()}: a sentence of {len(self)} words is over the limit of "
                f"{MAX_SENTENCE_WORDS}; split it, or pass --skip-long to parse and blend"
            )

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`."""
        for line in self.comments:
            if (value := _comment_value(line, key)) is not None:
                return value
        return None

    def set_comment(self, key: str, value: str | None) -> None:
        """Replace or add `# key = value`; None removes it."""
        if key in "".join(self.comments):
            self.comments = [line for line in self.comments if _comment_value(line, key) is None]
        if value is not None:
            self.comments.append(f"# {key} = {value}")

    def misc(self, key: str) -> list[str | None]:
        """Each word's value of `key=value` in MISC."""
        return [_pairs(cell).get(key) if key in cell else None for cell in self[Column.MISC]]

    def set_misc(self, key: str, values: Iterable[str | None]) -> None:
        """Replace or add `key=value` in each word's MISC; None removes it."""
        prefix = key + "="
        cells = self[Column.MISC]
        if prefix in "".join(cells):
            kept = ([item for item in c.split("|") if not item.startswith(prefix)] for c in cells)
            cells = ["|".join(items) or BLANK for items in kept]
        self[Column.MISC] = [
            cell
            if value is None
            else prefix + value
            if cell == BLANK
            else f"{cell}|{prefix}{value}"
            for cell, value in zip(cells, values, strict=True)
        ]

    def drop_enhanced(self) -> int:
        """Clear DEPS and remove the empty nodes. Returns how many of those there were."""
        self[Column.DEPS] = [BLANK] * len(self)
        before = len(self.extra_rows)
        self.extra_rows = [extra for extra in self.extra_rows if "-" in extra[1][Column.ID]]
        return before - len(self.extra_rows)

    def tokens(self) -> Iterator[Token]:
        """The surface tokens: multiword tokens, and the words outside them."""
        ranges = {start: row for start, row in self.extra_rows if "-" in row[Column.ID]}
        start = 0
        while start < len(self):
            row = ranges.get(start) or self.cells[start * WIDTH : (start + 1) * WIDTH]
            end = int(row[Column.ID].rpartition("-")[2])
            yield Token(row[Column.FORM], start, end, has_space_after(row[Column.MISC]))
            start = end

    def to_conllu(self) -> str:
        rows = list(map("\t".join, zip(*[iter(self.cells)] * WIDTH, strict=True)))
        for position, row in reversed(self.extra_rows):
            rows.insert(position, "\t".join(row))
        return "\n".join(self.comments + rows) + "\n\n"


def column_of(sentences: Iterable[Sentence], column: Column) -> list[str]:
    """The sentences' cells end to end."""
    places = slice(int(column), None, WIDTH)
    cells: list[str] = []
    for sentence in sentences:
        cells += sentence.cells[places]
    return cells
