"""Words that tagged raw text shows in their base form. They vouch for "hero" against "heroe"."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.hash_index import UNKNOWN, HashIndex
from spacy_ensemble.text.windows import hash_string, in_both_halves

Tagged = tuple[str, str, int]  # a form, its UPOS, XPOS and FEATS joined by tabs, and their count

_LEAST_UNCHANGED = 0.7  # the share of a base tag's forms that are their own lemma
_MOST_WORDS = 200_000


@dataclass(frozen=True)
class BaseForms:
    """A key joins the hashes of a lower-case word and of its part of speech."""

    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint32))

    @classmethod
    def learn(
        cls,
        treebank: Iterable[tuple[str, str, str]],
        raw: Iterable[Tagged],
        lower: Callable[[str], str],
    ) -> "BaseForms":
        """The treebank's distinct forms, with tag and lemma, show which tags mark base forms."""
        is_lemma = defaultdict(list)
        for form, tag, lemma in treebank:
            is_lemma[tag].append(lower(form) == lower(lemma))
        base_tags = {tag for tag, same in is_lemma.items() if np.mean(same) > _LEAST_UNCHANGED}
        counts: Counter[int] = Counter()
        for form, tag, count in raw:
            if tag in base_tags and form.isalpha():
                counts[hash_string(lower(fold(form))) ^ hash_string(tag.split("\t")[0])] += count
        return cls(np.array([key for key, _ in counts.most_common(_MOST_WORDS)], np.uint32))

    def __bool__(self) -> bool:
        return len(self.keys) > 0

    def has(self, words: np.ndarray, upos: np.ndarray) -> np.ndarray:
        """From the hashes of each word and of its part of speech."""
        return self._index.rows(in_both_halves(words ^ upos)) != UNKNOWN

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(in_both_halves(self.keys))
