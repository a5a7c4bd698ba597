"""Finds sentence starts among words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from spacy_ensemble.numbering import numbered
from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.layout import INSIDE, START, UNDECIDED, marks_of_layout
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.sentence_context import (
    ATTRIBUTES,
    CAPITALISED,
    CAPITALS,
    USUAL,
    in_context,
    in_one_case,
    role_of,
    without_wraps,
)
from spacy_ensemble.text.windows import GENTLE, Classifier, Schedule
from spacy_ensemble.text.word_attributes import describe_words
from spacy_ensemble.text.word_list import FOLDS, WordList

__all__ = ["INSIDE", "LONGEST_FOUND", "START", "UNDECIDED", "SentenceModel"]

LONGEST_FOUND = 200  # a longer stretch is cut at its likeliest place

_FORMAT_1_TEMPLATES = """
    space-1 word-3 word-2 word-1 word+0 word+1 word+2 shape-1 shape+0 suffix-1 suffix-2 suffix+0
    prefix+0 word-1&space-1 word-1&word+0 word-2&word-1 word+0&word+1 word+0&shape+0
    word-1&shape+0 word+0&shape+0&shape-1 word+0&shape+0&shape+1 shape-2&word-1 suffix-2&word-1
    suffix-1&shape+0 shape-1&shape+0 shape-1&shape+0&word+1 shape-2&shape-1&shape+0&shape+1
    shape-3&shape-2&shape-1&shape+0 shape-1&shape+0&shape+1&shape+2 word-1&word+0&space-1&space+0
    word-2&word-1&space-2&space-1 shape-1&shape+0&space-1&space+0 word-1&shape+0&shape+1"""
_TEMPLATES = f"""{_FORMAT_1_TEMPLATES}
    role-1&role role-1&role&space-1&closed-1 role-1&closed-1&tag role-1&role&depth
    word-1&role&style role-1&role&style role-1&role&capital role-1&role&opener
    role&capital&role+1&capital+1 role-1&capital-1&role&capital role&capital&opener
    closer-1&opener closer-1&role&capital last-1&shape-1&role&opener last-1&space-1&role
    tag-1&tag tag-1&tag&role tag&tag+1&role tag-1&tag&tag+1 tag-2&tag-1&tag tag&tag+1&tag+2
    tag-2&tag-1 tag-1&other_tag-1&opener tag&other_tag&role-1 tag-1&word word-1&tag
    word&tag+1 tag-2&word-1 word-1&tag&tag+1 tag-1&opener&tag+1
    since-1&role-1&role since-1&until since-1&tag-1&opener until&role-1&role until&tag&role
    until&word-1 since-1&word-1 clause_before-1&clause_after&role-1 clause_before-1&tag&tag+1
    clause_after&tag&role head-1&since-1&role tail&role&opener tail&tag&tag+1 head-1&tag-1&tag"""
_SCHEDULE = Schedule(epochs=6, rate=0.06, dropout=0.3)
_THRESHOLD = -0.25
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 50_000, 40
_PRIOR = 3.0  # what a stop adds to the score before a treebank has had its say


def _untrained() -> Classifier:
    return Classifier.untrained(_TEMPLATES, ATTRIBUTES, 1)


@dataclass(frozen=True)
class SentenceModel:
    cased: Classifier = field(default_factory=_untrained)
    caseless: Classifier = field(default_factory=_untrained)  # for paragraphs in one case
    known: WordList = field(default_factory=WordList)
    prior: float = _PRIOR

    def trained_on(self, text: RunningText) -> "SentenceModel":
        """A model that is trained already changes gently."""
        known, held_out = WordList.learn(text)
        schedule = _SCHEDULE
        if len(self.cased.weights) > 1:
            known, held_out, schedule = self.known.joined_with(known), [self.known] * FOLDS, GENTLE
        folds = text.folds(FOLDS)
        bounds = folds.searchsorted(np.arange(FOLDS + 1)).tolist()
        is_open = marks_of_layout(text.forms, text.gaps) == UNDECIDED

        def train(classifier: Classifier, caseless: bool) -> Classifier:
            parts = zip(pairwise(bounds), held_out, strict=True)
            words = [_describe(text.forms[a:b], others, caseless) for (a, b), others in parts]
            items, positions = in_context(np.vstack(words), text.gaps)
            priors = self._priors[items[positions, USUAL]]
            kept = is_open & np.isfinite(priors)
            return classifier.trained(
                items, positions[kept], text.is_start[kept], schedule, priors=priors[kept, None]
            )

        return replace(
            self, cased=train(self.cased, False), caseless=train(self.caseless, True), known=known
        )

    def find_starts(self, forms: Sequence[str], gaps: np.ndarray, given: np.ndarray) -> np.ndarray:
        """Whether each word starts a sentence.

        `gaps` has the whitespace after each word, and a paragraph break at the end of each text.
        `given` has START, INSIDE or UNDECIDED.
        """
        marks = 2 * given + marks_of_layout(forms, gaps)  # only the sign counts
        gaps, words = without_wraps(forms, gaps), self._recall(forms)
        scores = self._scores(self.cased, words, gaps)
        if len(chosen := in_one_case(words, gaps)):
            words = _describe([forms[word] for word in chosen.tolist()], self.known, True)
            scores[chosen] = self._scores(self.caseless, words, gaps[chosen])
        starts = np.where(marks, marks > 0, scores > _THRESHOLD)
        if len(forms) > LONGEST_FOUND:
            _cut_long_stretches(starts, scores, given == UNDECIDED)
        return starts

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {
            **self.cased.to_arrays(f"{name}.cased"),
            **self.caseless.to_arrays(f"{name}.caseless"),
            **self.known.to_arrays(f"{name}.words"),
            f"{name}.prior": np.array([self.prior]),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], name: str) -> "SentenceModel":
        if name in arrays:
            classifier = Classifier(_FORMAT_1_TEMPLATES, ATTRIBUTES, arrays[name])
            return cls(classifier, classifier, prior=0.0)
        return cls(
            Classifier.from_arrays(arrays, f"{name}.cased", ATTRIBUTES),
            Classifier.from_arrays(arrays, f"{name}.caseless", ATTRIBUTES),
            WordList.from_arrays(arrays, f"{name}.words"),
            float(arrays[f"{name}.prior"][0]),
        )

    def _scores(self, classifier: Classifier, words: np.ndarray, gaps: np.ndarray) -> np.ndarray:
        items, positions = in_context(words, gaps)
        return classifier.scores(items, positions)[:, 0] + self._priors[items[positions, USUAL]]

    @cached_property
    def _priors(self) -> np.ndarray:
        """From IMPOSSIBLE to LIKELY."""
        return np.array([-np.inf, -self.prior - _PRIOR, -self.prior, self.prior])

    @cached_property
    def _recent(self) -> dict[str, bytes]:
        return {}

    def _recall(self, forms: Sequence[str]) -> np.ndarray:
        """`_describe`, remembered for each form."""
        rows: list[Any] = list(map(self._recent.get, forms))
        if None in rows:
            new = list({form for form, row in zip(forms, rows, strict=True) if row is None})
            found = dict(zip(new, map(bytes, _describe(new, self.known, False)), strict=True))
            rows = list(map(found.get, forms, rows))
            if len(self._recent) > _MOST_REMEMBERED:
                self._recent.clear()
            self._recent.update(
                item for item in found.items() if len(item[0]) <= _LONGEST_REMEMBERED
            )
        return np.frombuffer(bytearray().join(rows), np.uint32).reshape(len(forms), -1)


def _describe(forms: Sequence[str], known: WordList, caseless: bool) -> np.ndarray:
    """WORD_ATTRIBUTES, and then the role."""
    distinct, type_ids = numbered(forms)
    roles = np.fromiter(map(role_of, distinct), np.uint32, len(distinct))
    if caseless:
        roles[roles <= CAPITALS] = CAPITALISED
    words = describe_words(list(map(fold, distinct)), known, caseless)
    return np.concatenate([words, roles[:, None]], axis=1)[type_ids]


def _cut_long_stretches(starts: np.ndarray, scores: np.ndarray, is_open: np.ndarray) -> None:
    bounds = np.append(np.flatnonzero(starts), len(starts))
    for stretch in np.flatnonzero(np.diff(bounds) > LONGEST_FOUND).tolist():
        start, end = bounds[stretch : stretch + 2].tolist()
        while end - start > LONGEST_FOUND:
            places = np.arange(start + LONGEST_FOUND, start + LONGEST_FOUND // 2 - 1, -1)
            places = places[is_open[places]]
            if len(places):
                start = places[scores[places].argmax()]
                starts[start] = True
            else:
                start += LONGEST_FOUND // 2
