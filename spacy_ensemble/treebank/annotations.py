"""How a predicted tree, its confidences and its votes stand in CoNLL-U."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import iadd
from urllib.parse import unquote

from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank.sentence import (
    BLANK,
    MAX_SENTENCE_WORDS,
    NO_HEAD,
    NO_SPACE,
    WIDTH,
    Column,
    Sentence,
    Token,
)

CONFIDENCE_KEY = "ArcConf"
VOTES_KEY = "ArcVotes"
TREE_CONFIDENCE_KEY = "tree_confidence"
MEMBERS_KEY = "arc_members"
SUPERTAG_KEY = "Supertag"
NEW_DOCUMENT_KEY = "newdoc id"
NEW_PARAGRAPH = "# newpar"

Arc = tuple[int, str]
_THOUSANDTHS = [f"{number / 1000:.3f}" for number in range(1001)]  # faster than formatting
_OPENINGS = ("# newdoc", NEW_PARAGRAPH)
_ESCAPES = str.maketrans({char: f"%{ord(char):02X}" for char in "%,|= "})


@dataclass(frozen=True)
class OutputOptions:
    """What `parse` and `blend` write."""

    keep_enhanced: bool = False
    votes: bool = False
    min_arc_confidence: float = 0.0  # less sure heads are left open
    min_tree_confidence: float = 0.0  # less sure sentences are left out
    skip_long: bool = False  # sentences over the limit are copied through

    def __post_init__(self) -> None:
        for name in ("min_arc_confidence", "min_tree_confidence"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} is {getattr(self, name)}; it must be from 0 to 1")


@dataclass
class Tally:
    """What happened on the way to the output."""

    sentences: int = 0
    words: int = 0
    empty_nodes_dropped: int = 0
    heads_left_open: int = 0
    sentences_left_out: int = 0
    long_sentences_copied: int = 0

    def add(self, other: "Tally") -> None:
        for name, number in vars(other).items():
            setattr(self, name, getattr(self, name) + number)

    def describe(self) -> str:
        numbers = {name.replace("_", " "): number for name, number in vars(self).items() if number}
        return ", ".join(f"{number:,} {name}" for name, number in numbers.items()) or "0 sentences"


def write_predictions(
    sentences: Sequence[Sentence],
    heads: Sequence[int],
    labels: Sequence[str],
    confidences: Sequence[float] | None,
    votes: dict[str, list[Arc]],
    options: OutputOptions,
    tally: Tally,
) -> list[bool]:
    """Put new trees, given end to end, on the sentences. Says which are sure enough to keep."""
    if confidences is None and (options.min_arc_confidence or options.min_tree_confidence):
        raise InputError("a threshold needs confidences, and this pipeline gives none")
    if confidences is not None and options.min_arc_confidence:
        sure = [confidence >= options.min_arc_confidence for confidence in confidences]
        heads = [head if keep else NO_HEAD for head, keep in zip(heads, sure, strict=True)]
        labels = [label if keep else BLANK for label, keep in zip(labels, sure, strict=True)]
    # Columns are written for all the sentences at once, which is several times as fast.
    joined = Sentence(reduce(iadd, (sentence.cells for sentence in sentences), []))
    joined.set_tree(heads, labels)
    joined.set_misc(CONFIDENCE_KEY, _confidence_cells(confidences, len(heads)))
    joined.set_misc(VOTES_KEY, _vote_cells(votes, len(heads)))
    if not options.keep_enhanced:
        joined.drop_enhanced()
    members = ",".join(name.translate(_ESCAPES) for name in votes) or None
    kept, end = [], 0
    for sentence in sentences:
        start, end = end, end + len(sentence)
        sentence.cells = joined.cells[start * WIDTH : end * WIDTH]
        mean = None if confidences is None else sum(confidences[start:end]) / (end - start)
        sentence.set_comment(TREE_CONFIDENCE_KEY, None if mean is None else f"{mean:.3f}")
        sentence.set_comment(MEMBERS_KEY, members)
        kept.append(mean is None or mean >= options.min_tree_confidence)
        if kept[-1] and sentence.extra_rows and not options.keep_enhanced:
            tally.empty_nodes_dropped += sentence.drop_enhanced()
        if kept[-1] and options.min_arc_confidence:
            tally.heads_left_open += heads[start:end].count(NO_HEAD)
    tally.add(Tally(len(sentences), len(heads), sentences_left_out=kept.count(False)))
    return kept


def annotate_within_limit(
    sentences: Sequence[Sentence],
    annotate: Callable[[list[int]], list[bool]],
    options: OutputOptions,
    tally: Tally,
) -> list[Sentence]:
    """The sentences to write. `annotate` gets the numbers of those that are short enough."""
    short = short_enough(sentences, options, tally)
    kept = dict(zip(short, annotate(short) if short else (), strict=True))
    return kept_sentences(sentences, [kept.get(number, True) for number in range(len(sentences))])


def short_enough(sentences: Sequence[Sentence], options: OutputOptions, tally: Tally) -> list[int]:
    """The numbers of the sentences to parse. Any other is an error, unless it may be copied."""
    short = [n for n, sentence in enumerate(sentences) if len(sentence) <= MAX_SENTENCE_WORDS]
    if len(short) < len(sentences) and not options.skip_long:
        max(sentences, key=len).require_within_limit()
    tally.long_sentences_copied += len(sentences) - len(short)
    return short


def kept_sentences(sentences: Sequence[Sentence], kept: Sequence[bool]) -> list[Sentence]:
    """A document or paragraph whose first sentence is left out opens at its next one."""
    if all(kept):
        return list(sentences)
    result: list[Sentence] = []
    waiting: list[str] = []
    for sentence, keep in zip(sentences, kept, strict=True):
        openings = [line for line in sentence.comments if line.startswith(_OPENINGS)]
        if openings:
            same_document = all(line.startswith(NEW_PARAGRAPH) for line in openings)
            ended = NEW_PARAGRAPH if same_document else _OPENINGS
            waiting = [line for line in waiting if not line.startswith(ended)]
        if keep:
            sentence.comments[:0], waiting = waiting, []
            result.append(sentence)
        else:
            waiting += openings
            if result:  # what followed it without a space is gone
                set_space_after(result[-1], [*result[-1].tokens()][-1])
    return result


def set_space_after(sentence: Sentence, token: Token) -> None:
    cells, place = sentence.cells, token.start * WIDTH + Column.MISC
    for start, row in sentence.extra_rows:
        if start == token.start and "-" in row[Column.ID]:
            cells, place = row, Column.MISC
    cells[place] = "|".join(item for item in cells[place].split("|") if item != NO_SPACE) or BLANK


def arc_confidences(sentence: Sentence) -> list[float | None]:
    confidences: list[float | None] = []
    for word, text in enumerate(sentence.misc(CONFIDENCE_KEY)):
        try:
            value = None if text is None else float(text)
            if value is not None and not 0 <= value <= 1:
                raise ValueError
        except ValueError:
            raise InputError(
                f"{sentence.where(word)}: {CONFIDENCE_KEY}={text} is not a number from 0 to 1"
            ) from None
        confidences.append(value)
    return confidences


def arc_votes(sentence: Sentence) -> list[dict[str, Arc]]:
    """For each word, what each member chose; empty where the file does not say."""
    names = [unquote(name) for name in (sentence.comment(MEMBERS_KEY) or "").split(",")]
    votes = []
    for word, text in enumerate(sentence.misc(VOTES_KEY)):
        try:
            arcs = [item.split(":", 1) for item in text.split(",")] if text else []
            chosen = [(int(head), unquote(label)) for head, label in arcs]
            votes.append(dict(zip(names, chosen, strict=bool(text))))
        except ValueError:
            raise InputError(
                f"{sentence.where(word)}: {VOTES_KEY} does not fit the {MEMBERS_KEY} comment"
            ) from None
    return votes


def member_parses(sentences: Sequence[Sentence]) -> dict[str, list[Sentence]]:
    """The sentences as each member parsed them."""
    parses: dict[str, list[Sentence]] = {}
    for sentence in sentences:
        votes = arc_votes(sentence)
        if not all(votes):
            raise InputError(f"{sentence.where()}: no {VOTES_KEY}; write the file with --votes")
        for member in votes[0]:
            parse = sentence.copy()
            parse.set_tree(*zip(*(arcs[member] for arcs in votes), strict=True))
            parse.set_misc(CONFIDENCE_KEY, [None] * len(parse))
            parses.setdefault(member, []).append(parse)
    return parses


def _confidence_cells(confidences: Sequence[float] | None, words: int) -> Sequence[str | None]:
    if confidences is None:
        return [None] * words
    return [_THOUSANDTHS[int(1000 * confidence + 0.5)] for confidence in confidences]


def _vote_cells(votes: dict[str, list[Arc]], words: int) -> Sequence[str | None]:
    cells = [
        ",".join(f"{head}:{label.translate(_ESCAPES)}" for head, label in arcs)
        for arcs in zip(*votes.values(), strict=True)
    ]
    return cells or [None] * words
