"""Finds sentence starts among words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from spacy_ensemble.numbering import numbered
from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.layout import INSIDE, PARAGRAPH, START, UNDECIDED, marks_of_layout
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.sentence_context import (
    ATTRIBUTES,
    CAPITALISED,
    CAPITALS,
    LOWER_CASE,
    PAUSE,
    STOP,
    Context,
    role_of,
    without_wraps,
)
from spacy_ensemble.text.windows import GENTLE, Classifier, Schedule
from spacy_ensemble.text.word_attributes import WORD_ATTRIBUTES, describe_words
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
        parts = [
            numbered(text.forms[start:end]) for start, end in zip(bounds, bounds[1:], strict=False)
        ]
        is_open = marks_of_layout(text.forms, text.gaps) == UNDECIDED

        def train(classifier: Classifier, caseless: bool) -> Classifier:
            words = np.vstack([
                _describe(forms, list(map(fold, forms)), others, caseless)[type_ids]
                for (forms, type_ids), others in zip(parts, held_out, strict=True)
            ])  # fmt: skip
            context = _context(words, text.gaps)
            has_item = context.positions >= 0
            positions, answers = context.positions[has_item], text.is_start[has_item]
            kept = is_open[has_item]
            priors = self._priors(context)[kept, None]
            return classifier.trained(
                context.items, positions[kept], answers[kept], schedule, priors=priors
            )

        return replace(
            self, cased=train(self.cased, False), caseless=train(self.caseless, True), known=known
        )

    def find_starts(
        self,
        forms: Sequence[str],
        folded: Sequence[str],
        type_ids: np.ndarray,
        gaps: np.ndarray,
        given: np.ndarray,
    ) -> np.ndarray:
        """Whether each word starts a sentence.

        `forms` are the distinct words. `gaps` has the whitespace after each word, a paragraph
        break at the end of a text, and `given` has START, INSIDE or UNDECIDED.
        """
        words = list(map(forms.__getitem__, type_ids.tolist()))
        marks = np.where(given == UNDECIDED, marks_of_layout(words, gaps), given)
        gaps = without_wraps(words, gaps)
        described = _describe(forms, folded, self.known, False)[type_ids]
        scores = self._scores(self.cased, described, gaps)
        in_one_case = _in_one_case(described[:, -1], gaps)
        if in_one_case.any():
            types, places = numbered(type_ids[in_one_case].tolist())
            chosen = [forms[number] for number in types], [folded[number] for number in types]
            described = _describe(*chosen, self.known, True)[places]
            scores[in_one_case] = self._scores(self.caseless, described, gaps[in_one_case])
        starts = (marks == START) | ((marks == UNDECIDED) & (scores > _THRESHOLD))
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
        context = _context(words, gaps)
        has_item = context.positions >= 0
        found = classifier.scores(context.items, context.positions[has_item])[:, 0]
        scores = np.full(len(words), -np.inf)
        scores[has_item] = found + self._priors(context)
        return scores

    def _priors(self, context: Context) -> np.ndarray:
        """A sentence starts after a stop, unless a small letter or more punctuation follows."""
        role = context.role_at(0)
        is_start = (context.role_at(-1) == STOP) & (role != LOWER_CASE)
        is_start &= (role != STOP) & (role != PAUSE)
        return np.where(is_start, self.prior, -self.prior)


def _describe(
    forms: Sequence[str], folded: Sequence[str], known: WordList, caseless: bool
) -> np.ndarray:
    """WORD_ATTRIBUTES, and then the role."""
    roles = np.fromiter(map(role_of, forms), np.uint32, len(forms))
    if caseless:
        roles[roles <= CAPITALS] = CAPITALISED
    return np.column_stack([describe_words(folded, known, caseless), roles])


def _context(words: np.ndarray, gaps: np.ndarray) -> Context:
    attributes = np.ascontiguousarray(words[:, : len(WORD_ATTRIBUTES)])
    return Context.of(attributes, words[:, -1].astype(np.int64), gaps)


def _in_one_case(roles: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Whether each word's paragraph has only capitals or only small letters."""
    is_last = gaps == PARAGRAPH
    paragraph = is_last.cumsum() - is_last
    has_role = np.zeros((paragraph[-1] + 1, roles.max() + CAPITALS + 1), bool)
    has_role[paragraph, roles] = True
    return (has_role[:, LOWER_CASE] != has_role[:, CAPITALS])[paragraph] & ~has_role[
        paragraph, CAPITALISED
    ]


def _cut_long_stretches(starts: np.ndarray, scores: np.ndarray, is_open: np.ndarray) -> None:
    if len(starts) <= LONGEST_FOUND:
        return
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
