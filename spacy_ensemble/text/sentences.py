"""Finds sentence starts among words."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import Any, cast

import numpy as np

from spacy_ensemble.compiling import deferred
from spacy_ensemble.numbering import numbered
from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.layout import INSIDE, START, UNDECIDED, line_ends, marks_of_layout
from spacy_ensemble.text.quoted_lines import quote_marks, without_marks
from spacy_ensemble.text.recent import Recent
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.sentence_context import (
    ATTRIBUTES,
    USUAL,
    in_context,
    roles_of,
    without_wraps,
)
from spacy_ensemble.text.short_lines import is_short
from spacy_ensemble.text.stops import sentence_goes_on, short_form_ends_sentence, writes_ordinals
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
_LEAST_AFTER_HEADING = -10.0  # so low, since many treebanks end no sentence without a stop
_WIDTH = len(WORD_ATTRIBUTES) + 1
_ROW = np.dtype((np.void, 4 * _WIDTH))
_PRIOR = 3.0  # what a stop adds to the score before a treebank has had its say


def _untrained() -> Classifier:
    return Classifier.untrained(_TEMPLATES, ATTRIBUTES, 1)


@dataclass(frozen=True)
class SentenceModel:
    cased: Classifier = field(default_factory=_untrained)
    caseless: Classifier = field(default_factory=_untrained)  # for paragraphs in one case
    known: WordList = field(default_factory=WordList)
    prior: float = _PRIOR
    has_ordinals: bool = False  # see `writes_ordinals`

    def trained_on(self, text: RunningText) -> "SentenceModel":
        """A model that is trained already changes gently."""
        known, held_out = WordList.learn(text)
        schedule, has_ordinals = _SCHEDULE, writes_ordinals(text.forms, text.is_start)
        if len(self.cased.weights) > 1:
            known, held_out, schedule = self.known.joined_with(known), [self.known] * FOLDS, GENTLE
            has_ordinals = self.has_ordinals
        folds = text.folds(FOLDS)
        bounds = folds.searchsorted(np.arange(FOLDS + 1)).tolist()
        ends = line_ends(text.gaps)
        is_open = marks_of_layout(text.forms, text.gaps, ends) == UNDECIDED

        def train(classifier: Classifier, caseless: bool) -> Classifier:
            parts = zip(pairwise(bounds), held_out, strict=True)
            words = [
                replace(self, known=others)._recall(*numbered(text.forms[a:b]), caseless)
                for (a, b), others in parts
            ]
            items, positions, _ = in_context(np.vstack(words), text.gaps, len(ends))
            priors = self._priors[items[positions, USUAL]]
            kept = is_open & np.isfinite(priors)
            return classifier.trained(
                items, positions[kept], text.is_start[kept], schedule, priors=priors[kept, None]
            )

        cased, caseless = train(self.cased, False), train(self.caseless, True)
        return SentenceModel(cased, caseless, known, self.prior, has_ordinals)

    def find_starts(
        self, types: Sequence[str], type_ids: np.ndarray, gaps: np.ndarray, given: np.ndarray
    ) -> np.ndarray:
        """Whether each word starts a sentence. `type_ids` are their places among distinct forms.

        `gaps` has the whitespace after each word, and a paragraph break at the end of each text.
        `given` has START, INSIDE or UNDECIDED.
        """
        forms, ends = list(map(types.__getitem__, type_ids.tolist())), line_ends(gaps)
        if runs := quote_marks(forms, gaps, ends):
            return self._find_among_marks(forms, gaps, given, runs)
        marks, read = marks_of_layout(forms, gaps, ends), without_wraps(forms, gaps, ends)
        scores, chosen = self._scores(types, type_ids, read, len(ends), caseless=False)
        if len(chosen):
            in_one_case = numbered(list(map(forms.__getitem__, chosen.tolist())))
            scores[chosen], _ = self._scores(*in_one_case, read[chosen], len(ends), caseless=True)
        starts = np.empty(len(forms), bool)
        _decide(scores, given, marks, starts)
        if found := starts.nonzero()[0].tolist()[1:]:
            is_fixed = (given != UNDECIDED) | (marks != UNDECIDED)
            is_fixed[chosen] = True
            for word in compress(found, (~is_fixed[found]).tolist()):
                if sentence_goes_on(forms, starts, word, self.known, self.has_ordinals):
                    starts[word] = False
        for word in _after_short_forms(types, type_ids):
            is_open = not (given[word] or marks[word] or starts[word - 1 : word + 2].any())
            if is_open and short_form_ends_sentence(forms, word, self.known):
                starts[word] = True
        for line, last in enumerate(ends[:-1]):
            word = last + 1
            if not (starts[word] or forms[word][0].islower() or given[word] or marks[word]):
                is_whole = starts[ends[line - 1] + 1 if line else 0]
                is_heading = is_whole and scores[word] > _LEAST_AFTER_HEADING
                starts[word] = is_heading and is_short(forms, gaps, ends, line)
        if len(forms) > LONGEST_FOUND:
            _cut_long_stretches(starts, scores, given == UNDECIDED)
        return starts

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {
            **self.cased.to_arrays(f"{name}.cased"),
            **self.caseless.to_arrays(f"{name}.caseless"),
            **self.known.to_arrays(f"{name}.words"),
            f"{name}.prior": np.array([self.prior]),
            f"{name}.has_ordinals": np.array([self.has_ordinals]),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], name: str) -> "SentenceModel":
        if name in arrays:
            classifier = Classifier(_FORMAT_1_TEMPLATES, ATTRIBUTES, arrays[name], step=1.0)
            return cls(classifier, classifier, prior=0.0)
        return cls(
            Classifier.from_arrays(arrays, f"{name}.cased", ATTRIBUTES),
            Classifier.from_arrays(arrays, f"{name}.caseless", ATTRIBUTES),
            WordList.from_arrays(arrays, f"{name}.words"),
            float(arrays[f"{name}.prior"][0]),
            bool(arrays.get(f"{name}.has_ordinals", False)),
        )

    def _find_among_marks(
        self, forms: Sequence[str], gaps: np.ndarray, given: np.ndarray, runs: list[tuple[int, int]]
    ) -> np.ndarray:
        """Quoted lines are read without their `>`, and a sentence takes those before it."""
        kept, their_gaps = without_marks(gaps, runs)
        starts = np.zeros(len(forms), bool)
        types, type_ids = numbered([forms[word] for word in kept])
        starts[kept] = self.find_starts(types, type_ids, their_gaps, given[kept])
        for first, word in runs:
            starts[first], starts[word] = starts[word], False
        starts = np.where(given == UNDECIDED, starts, given == START)
        _cut_long_stretches(starts, np.zeros(len(forms)), given == UNDECIDED)
        return starts

    def _scores(
        self, types: Sequence[str], ids: np.ndarray, gaps: np.ndarray, lines: int, caseless: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each word's, and the words of paragraphs in one case."""
        items, positions, in_one_case = in_context(self._recall(types, ids, caseless), gaps, lines)
        scores = (self.caseless if caseless else self.cased).scores(items, positions)
        _add_priors(scores, items, positions, self._priors)
        return scores.ravel(), in_one_case

    @cached_property
    def _priors(self) -> np.ndarray:
        """From IMPOSSIBLE to LIKELY."""
        return np.array([-np.inf, -self.prior - _PRIOR, -self.prior, self.prior])

    @cached_property
    def _recent(self) -> tuple[Recent[bytes], Recent[bytes]]:
        return Recent(), Recent()

    def _recall(self, types: Sequence[str], ids: np.ndarray, caseless: bool) -> np.ndarray:
        """For each word, WORD_ATTRIBUTES and then the role."""
        rows = self._recent[caseless].recall(
            types,
            lambda places: _describe([types[place] for place in places], self.known, caseless),
        )
        return np.ndarray((len(types), _WIDTH), np.uint32, b"".join(rows)).take(ids, axis=0)


def _after_short_forms(types: Sequence[str], type_ids: np.ndarray) -> list[int]:
    """Words with two before them and one after."""
    is_short_form = [form[-1] == "." and form[-2:-1].isalpha() for form in types]
    if not any(is_short_form):
        return []
    return (np.array(is_short_form)[type_ids[1:-2]].nonzero()[0] + 2).tolist()


def _describe(forms: Sequence[str], known: WordList, caseless: bool) -> list[bytes]:
    words = np.empty((len(forms), _WIDTH), np.uint32)
    words[:, :-1] = describe_words(list(map(fold, forms)), known, caseless)
    words[:, -1] = roles_of(forms, caseless)
    return cast(list[bytes], words.view(_ROW).ravel().tolist())


@deferred
def _add_priors(
    scores: np.ndarray, items: np.ndarray, positions: np.ndarray, priors: np.ndarray
) -> None:
    for word in range(len(positions)):
        scores[word, 0] += priors[items[positions[word], USUAL]]


@deferred
def _decide(scores: np.ndarray, given: np.ndarray, layout: np.ndarray, starts: np.ndarray) -> None:
    for word in range(len(scores)):
        mark = given[word] or layout[word]
        starts[word] = mark == START if mark else scores[word] > _THRESHOLD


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
