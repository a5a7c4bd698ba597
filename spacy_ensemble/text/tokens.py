"""Splits text into a treebank's tokens, and finds the words inside its multiword tokens."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from spacy_ensemble.compiling import deferred
from spacy_ensemble.text import contractions
from spacy_ensemble.text.boundaries import (
    CONTRACTION,
    INSIDE,
    OPEN,
    TOKEN,
    WORD,
    open_as_format_1,
    open_listed,
    situations_and_marks,
)
from spacy_ensemble.text.character_context import (
    ATTRIBUTES,
    MATCHES,
    KnownWords,
    describe_doubtful,
    index_of_cuts,
    is_lopsided,
)
from spacy_ensemble.text.characters import (
    FAMILY,
    WHITESPACE,
    describe_characters,
)
from spacy_ensemble.text.contractions import Contractions, Spelling
from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.hash_index import HashIndex
from spacy_ensemble.text.reading import BETWEEN_PARAGRAPHS
from spacy_ensemble.text.rules import GROUPED_NUMBER, Rules
from spacy_ensemble.text.source import Source, Tokens
from spacy_ensemble.text.special_cases import SpecialCases
from spacy_ensemble.text.windows import Classifier
from spacy_ensemble.text.word_list import WordList

FORMAT_1_TEMPLATES = """
    kind-1&kind+0 kind-2&kind-1&kind+0&kind+1 kind-3&kind-2&kind-1&kind+0&kind+1&kind+2
    char-1&char+0 char-1&kind+0&kind-2 kind-1&char+0&kind+1 char-1&char+0&char+1
    char-2&char-1&char+0
    char+0&char+1&char+2&kind-1 char-3&char-2&char-1&kind+0 char-2&char-1&char+0&char+1
    char+0&char+1&char+2&char+3&kind-1 chunk_before+0&kind+0 chunk_after+0&kind-1
    chunk_before+0&chunk_after+0 run_before+0&char+0 run_after+0&kind-1 run_after+0&char-1
    run_before+0&run_after+0 run_after+0&char-1&char-2&char-3 run_after+0&char-1&char-2
    run_before-1&char-1&kind+0 char+0&run_after+1&kind-1 url+0&kind-1&char+0 url+0&char-1&kind+0
    run_after+0&next+0 run_after+0&previous+0 run_after+0&char-4&char-3&char-2&char-1"""
# Where it is open, and where a token starts for sure, which may be a CONTRACTION.
_FORMAT_1_PRIORS = np.array([[0, 0, 0, 0], [-np.inf, 0, -np.inf, 0]], np.float32)


@dataclass(frozen=True)
class TokenModel:
    """Untrained, it does what is usual in any language."""

    classifier: Classifier = field(
        default_factory=lambda: Classifier.untrained("char", ATTRIBUTES, 3)
    )
    # Sorted. Format 1 did not record them, and says instead whether words may hold spaces.
    open_situations: np.ndarray | bool = field(default_factory=lambda: np.zeros(0, np.int64))
    # Of their marks.
    priors: np.ndarray = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    rules: Rules = field(default_factory=Rules)
    known: WordList = field(default_factory=WordList)
    contractions: Contractions = field(default_factory=Contractions)
    # Where the treebank cuts between letters. Other places in its words need no model.
    cut_places: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))

    @property
    def is_format_1(self) -> bool:
        return isinstance(self.open_situations, bool)

    @cached_property
    def _known_words(self) -> KnownWords:
        return KnownWords.of(self.known)

    @cached_property
    def _cut_index(self) -> HashIndex:
        return index_of_cuts(self.cut_places)

    @cached_property
    def _reach(self) -> int:
        return self.classifier.reach(MATCHES)

    def split(
        self, texts: Sequence[str], special: SpecialCases | None = None, *, at_spaces: bool = False
    ) -> list[Tokens]:
        """With `at_spaces`, the tokens are given and only their words are to be found.

        The texts are read as paragraphs of one, so they share the work and not their context.
        """
        sources = [Source.of(text, special, self.known) for text in texts]
        joined = BETWEEN_PARAGRAPHS.join([source.reading.text for source in sources])
        characters = describe_characters(joined)
        situations, marks = situations_and_marks(characters)
        if isinstance(self.open_situations, bool):
            open_as_format_1(situations, self.open_situations, marks)
        else:
            open_listed(situations, self.open_situations, marks)
        self.rules.apply(joined, marks, self.known)
        offsets = [0]
        for source in sources:
            source.fix(marks, offsets[-1])
            offsets.append(offsets[-1] + len(source.reading.text) + len(BETWEEN_PARAGRAPHS))
        pieces = self._pieces(characters, situations, marks, at_spaces)
        bounds = [0, pieces.shape[1]]
        if len(texts) > 1:
            bounds = pieces[0].searchsorted(offsets).tolist()
            pieces[:2] -= np.repeat(offsets[:-1], np.diff(bounds))
        return [
            source.tokens(pieces[:, first:after], self._respelled)
            for source, first, after in zip(sources, bounds, bounds[1:], strict=False)
        ]

    def dump(self) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """Settings and arrays for `restore`."""
        tables = dict(vars(self.contractions))
        if isinstance(self.open_situations, bool):
            spellings = {text: found[0] for text, found in tables["spellings"].items()}
            settings = {"contractions": spellings, "joins_spaces": self.open_situations}
            return settings, {"weights": self.classifier.weights}
        return {
            "rules": sorted(self.rules.names),
            "abbreviations": sorted(self.rules.abbreviations),
            "doubtful": sorted(self.rules.doubtful),
            "contractions": {name: tables[name] for name in contractions.TABLES},
        }, {
            "open_situations": self.open_situations,
            "priors": self.priors,
            "cut_places": self.cut_places,
            **self.classifier.to_arrays("boundaries"),
            **self.contractions.classifier.to_arrays("contractions"),
            **self.known.to_arrays("words"),
        }

    @classmethod
    def restore(
        cls,
        settings: dict[str, Any],
        arrays: dict[str, np.ndarray],
        abbreviations: Callable[[], list[str]],
    ) -> "TokenModel":
        """Format 1 has no abbreviations of its own, so it takes the safe ones of those given."""
        if "joins_spaces" in settings:
            rules = Rules.with_abbreviations(
                entry for entry in abbreviations() if not entry.islower()
            )
            names = rules.names | ({GROUPED_NUMBER} if settings["joins_spaces"] else set())
            spellings = {fold(text): [words] for text, words in settings["contractions"].items()}
            return cls(
                Classifier(FORMAT_1_TEMPLATES, ATTRIBUTES, arrays["weights"], step=1.0),
                settings["joins_spaces"],
                _FORMAT_1_PRIORS,
                rules=Rules(names, rules.abbreviations),
                contractions=Contractions(spellings),
            )
        chooser = Classifier.from_arrays(arrays, "contractions", contractions.ATTRIBUTES)
        return cls(
            Classifier.from_arrays(arrays, "boundaries", ATTRIBUTES),
            arrays["open_situations"],
            arrays["priors"],
            Rules(
                frozenset(settings["rules"]),
                frozenset(settings["abbreviations"]),
                frozenset(settings.get("doubtful", ())),
            ),
            WordList.from_arrays(arrays, "words"),
            Contractions(**settings["contractions"], classifier=chooser),
            arrays.get("cut_places", np.zeros(0, np.int64)),
        )

    def _pieces(
        self, characters: np.ndarray, situations: np.ndarray, marks: np.ndarray, at_spaces: bool
    ) -> np.ndarray:
        """Their starts, ends and marks. `situations` are places among the open ones."""
        if self.is_format_1:
            situations = (marks == TOKEN).astype(np.int64)
            marks[marks == (TOKEN if self.contractions.spellings else OPEN)] = OPEN
        size, known, model = len(characters), self._known_words, self.classifier
        items, positions = np.zeros((size, len(ATTRIBUTES)), np.uint32), np.empty(size, np.int64)
        lists = known.index.slots, known.tags, self._cut_index.slots, self._reach
        if count := describe_doubtful(characters, *lists, marks, items, positions):
            positions = positions[:count]
            scores, has_words = model.scores(items, positions), not self.is_format_1
            _decide(scores, positions, situations, self.priors, items, has_words, marks)
        pieces = np.empty((3, size), np.int64)
        return pieces[:, : _cut(characters, marks, at_spaces, pieces)]

    def _respelled(self, folded: str, tokens: Tokens, kinds: list[int]) -> dict[int, Spelling]:
        spellings = self.contractions.spellings
        if not self.contractions.may_occur_in(folded):
            return {}
        texts = [folded[a:b].lower() for a, b in zip(tokens.starts, tokens.ends, strict=True)]
        if self.is_format_1:
            marked = [place for place, kind in enumerate(kinds) if kind == CONTRACTION]
            return {p: tuple(spellings[texts[p]][0]) for p in marked if texts[p] in spellings}
        return self.contractions.expand(texts, [kind == WORD for kind in kinds], self.known)


@deferred
def _decide(
    scores: np.ndarray,
    positions: np.ndarray,
    situations: np.ndarray,
    priors: np.ndarray,
    items: np.ndarray,
    has_words: bool,
    marks: np.ndarray,
) -> None:
    """With `has_words`, `items` were matched against a list, and a lopsided cut is evened out."""
    previous = np.float32(0)
    for index in range(len(positions)):
        at, best, cut = positions[index], np.float32(-np.inf), TOKEN
        for mark in range(TOKEN, scores.shape[1]):
            total = np.float32(scores[index, mark]) + priors[situations[at], mark]
            if total > best:
                cut, best = mark, total
        lead = best - (np.float32(scores[index, INSIDE]) + priors[situations[at], INSIDE])
        marks[at] = cut if lead > 0 else INSIDE
        is_pair = has_words and index > 0 and positions[index - 1] == at - 1
        if is_pair and is_lopsided(items, marks, at - 1):
            marks[at - 1] = marks[at] = TOKEN if previous + lead > 0 else INSIDE
        previous = lead


@deferred
def _cut(characters: np.ndarray, marks: np.ndarray, at_spaces: bool, pieces: np.ndarray) -> int:
    """Fills in the start, end and mark of each piece, and returns how many there are."""
    count, gap = 0, 2
    for index in range(len(characters)):
        if characters[index, FAMILY] == WHITESPACE:
            gap += 1
            continue
        mark = marks[index]
        if (mark == INSIDE and gap > (not at_spaces)) or (mark == WORD and gap):
            mark = np.int8(TOKEN)
        elif at_spaces and not gap and mark != WORD:
            mark = np.int8(INSIDE)
        if mark != INSIDE:
            pieces[0, count], pieces[2, count] = index, mark
            count += 1
        pieces[1, count - 1], gap = index + 1, 0
    return count
