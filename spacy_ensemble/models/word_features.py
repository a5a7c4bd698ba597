"""Words and their character n-grams as numbers."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.text.characters import code_points
from spacy_ensemble.text.folding import PLAIN_FORMS, fold
from spacy_ensemble.text.hash_index import UNKNOWN, HashIndex
from spacy_ensemble.text.windows import hash_strings

__all__ = ["UNKNOWN", "Lexicon", "WordTypes", "hash_strings"]

_LONGEST_NGRAM = 4
_LONGEST_AFFIX = 8
_LONGEST_WORD = 40  # of longer words, only the two ends are read
_MOST_AT_EDGES = 2 * _LONGEST_NGRAM + 2 * _LONGEST_AFFIX + 1  # of a word's n-grams
_MOST_LETTERS = 2 * _LONGEST_WORD + 2
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HANGUL_FIRST, _HANGUL_LAST = 0xAC00, 0xD7A3

# Each form's hash, the hashes of all forms' n-grams, and where each form's n-grams start.
Features = tuple[np.ndarray, np.ndarray, np.ndarray]
WORDS, NGRAMS, NGRAM_OFFSETS = range(3)


@dataclass
class WordTypes:
    """The distinct forms of a batch. Their features are worked out once, for all members."""

    forms: list[str]
    _features: dict[str, Features] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        self.folded = list(map(fold, self.forms))
        self._rows: dict[tuple, np.ndarray] = {}

    @property
    def features(self) -> Features:
        return self.features_keeping("")

    def features_keeping(self, marks: str) -> Features:
        """For a model that wants these marks unfolded; see `Lexicon.native_marks`."""
        if marks not in self._features:
            forms = [fold(form, marks) for form in self.forms] if marks else self.folded
            self._features[marks] = _features_of(forms)
        return self._features[marks]

    def rows_in(self, lexicon: "Lexicon", kind: int, marks: str) -> np.ndarray:
        """Of the `WORDS` or the `NGRAMS`. Members of one ensemble have equal lexicons."""
        key = lexicon.digest, kind, marks
        if key not in self._rows:
            self._rows[key] = lexicon.rows(self.features_keeping(marks)[kind])
        return self._rows[key]

    def frequent(
        self, counts: np.ndarray, words: int, ngrams: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The hashes of the commonest words and n-grams, among those that occur twice."""
        word_hashes, ngram_hashes, offsets = self.features
        # An n-gram of one word alone says nothing about others, so it is word types that count.
        weights = (np.minimum(counts, 4) / 4 + 0.75).repeat(np.diff(offsets))
        return _commonest(word_hashes, counts, words), _commonest(ngram_hashes, weights, ngrams)


def _commonest(hashes: np.ndarray, weights: np.ndarray, limit: int) -> np.ndarray:
    distinct, inverse = np.unique(hashes, return_inverse=True)
    totals = np.bincount(inverse, weights)
    order = np.argsort(-totals, kind="stable")[:limit]
    return distinct[order[totals[order] >= 2]]


class Lexicon(HashIndex):
    """Gives each known hash a row of an embedding table, and all others `UNKNOWN`."""

    def __init__(self, hashes: np.ndarray) -> None:
        super().__init__(hashes)
        self.digest = sha256(hashes.tobytes()).digest()

    @cached_property
    def native_marks(self) -> str:
        """Of n-grams, commonest first: the typographic marks that outrank their plain forms.

        Only format 1 has any, since it learned from unfolded words.
        """
        pairs = [(mark, plain) for mark, plain in PLAIN_FORMS.items() if len(plain) == 1]
        hashes = np.array([list(map(ord, pair)) for pair in pairs], np.uint64) * _MULTIPLIER
        rows = self.rows(hashes.view(np.int64).ravel()).reshape(-1, 2)
        rows[rows == UNKNOWN] = self.size
        return "".join(mark for (mark, _), row in zip(pairs, rows, strict=True) if row[0] < row[1])


def _features_of(forms: list[str]) -> Features:
    lowered = list(map(str.lower, forms))
    text = code_points("".join(lowered))
    sizes = np.fromiter(map(len, lowered), np.int64, len(forms))
    cases = np.array([form.isupper() + 2 * form[0].isupper() for form in forms], np.int64)
    most = 2 * _LONGEST_NGRAM * len(text) + _MOST_AT_EDGES * len(forms)
    words, ngrams = np.empty(len(forms), np.int64), np.empty(most, np.int64)
    offsets, letters = np.zeros(len(forms) + 1, np.int64), np.empty(_MOST_LETTERS, np.uint64)
    count = _hash_features(text, sizes, cases, letters, words, ngrams, offsets)
    return words, ngrams[:count], offsets


@deferred
def _hash_features(
    text: np.ndarray,
    lengths: np.ndarray,
    cases: np.ndarray,
    letters: np.ndarray,
    words: np.ndarray,
    ngrams: np.ndarray,
    offsets: np.ndarray,
) -> int:
    """Fills in the last three, and counts the n-grams; `letters` is room to work in."""
    start = count = 0
    for word in range(len(lengths)):
        size = _spell(text[start : start + lengths[word]], letters)
        start += lengths[word]
        ngrams[count] = cases[word] + 1
        count += 1
        for first in range(size - 1):
            is_affix = first == 0 or size - first <= _LONGEST_AFFIX
            key = np.uint64(0)
            for last in range(first, size if is_affix else min(size, first + _LONGEST_NGRAM)):
                key = (key + letters[last]) * _MULTIPLIER
                span = last - first + 1
                at_edge = first == 0 or last == size - 1
                if last > 0 and span <= (_LONGEST_AFFIX if at_edge else _LONGEST_NGRAM):
                    ngrams[count] = key
                    count += 1
            if first == 0:
                words[word] = key
        offsets[word + 1] = count
    return count


@in_place
def _spell(word: np.ndarray, letters: np.ndarray) -> int:
    """Write the word between two edge marks, with Hangul final consonants apart and digits as 0."""
    letters[0] = 1
    size = 1
    for index in range(len(word)):
        letter = word[index]
        if _LONGEST_WORD // 2 <= index < len(word) - _LONGEST_WORD // 2:
            continue
        if _HANGUL_FIRST <= letter <= _HANGUL_LAST:
            syllable = letter - _HANGUL_FIRST
            letters[size] = _HANGUL_FIRST + syllable // 28 * 28
            letters[size + 1] = 0x11A7 + syllable % 28
            size += 2 if syllable % 28 else 1
        else:
            letters[size] = 48 if 48 <= letter <= 57 else letter
            size += 1
    letters[size] = 2
    return size + 1
