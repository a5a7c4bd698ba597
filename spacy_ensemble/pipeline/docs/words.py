"""A batch of Docs as the parsers see it: words and sentences, without whitespace."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise, repeat
from typing import Any

import numpy as np
from numba import njit
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY
from spacy.strings import hash_string
from spacy.tokens import Doc

from spacy_ensemble.errors import InputError
from spacy_ensemble.models.word_features import WordTypes
from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.docs.keys import EXTENSION, FUSED_WORDS, UD_FORMS
from spacy_ensemble.text.sentences import INSIDE, START, UNDECIDED
from spacy_ensemble.text.windows import mix
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS

_ATTRIBUTES = [ORTH, IS_SPACE, SENT_START, IDX, LENGTH, SPACY]
_ORTH, _IS_SPACE, _SENT_START, _IDX, _LENGTH, _SPACY = range(len(_ATTRIBUTES))

# Members get the same batch one after another, so the last one's word types are kept.
_latest_types: tuple[bytes | None, Any, Any] = (None, None, None)


class Words:
    """Tokens and words are both numbered through the whole batch.

    A whitespace token holds no word. A fused token, such as Portuguese "à", holds several.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        self.token_offsets = np.array([0, *accumulate(map(len, docs))])
        self._table = self.read_tokens(_ATTRIBUTES).view(np.int64)
        self._ud_forms = self._find_ud_forms()
        words_in_token = 1 - self._table[:, _IS_SPACE]
        for token, forms in self._ud_forms.items():
            words_in_token[token] = len(forms)
        self.has_fused_tokens = any(len(forms) > 1 for forms in self._ud_forms.values())
        self.tokens = np.arange(len(self._table)).repeat(words_in_token)  # of each word
        self.offsets = self.tokens.searchsorted(self.token_offsets)  # of each Doc's words
        self.token_starts = self._table[:, _SENT_START].copy()
        self._divide()

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def is_plain(self) -> bool:
        """Whether words and tokens are the same thing."""
        return len(self.tokens) == len(self._table) and not self.has_fused_tokens

    @cached_property
    def types(self) -> tuple[WordTypes, np.ndarray]:
        """The distinct forms, and which one each word has."""
        global _latest_types
        keys = self._table[self.tokens, _ORTH].view(np.uint64)
        spelled = {}
        for token, forms in self._ud_forms.items():
            for word, form in enumerate(forms, int(self.tokens.searchsorted(token))):
                keys[word] = key = hash_string(form)
                spelled[key] = form
        latest = _latest_types
        if latest[0] != keys.tobytes():
            distinct, type_ids = numbered(keys.tolist())
            latest = _latest_types = keys.tobytes(), self._spell(distinct, spelled), type_ids
        return latest[1:]

    @cached_property
    def forms(self) -> list[str]:
        types, type_ids = self.types
        return list(map(types.forms.__getitem__, type_ids.tolist()))

    @cached_property
    def folded(self) -> list[str]:
        """The forms as models read them."""
        types, type_ids = self.types
        return list(map(types.folded.__getitem__, type_ids.tolist()))

    @property
    def spaces(self) -> np.ndarray:
        """Whether whitespace of any kind follows each word."""
        before_whitespace = np.empty(len(self._table), np.int64)
        before_whitespace[:-1] = self._table[1:, _IS_SPACE]
        before_whitespace[self.token_offsets[1:] - 1] = 0
        return (self._table[:, _SPACY] | before_whitespace)[self.tokens] > 0

    @property
    def doc_of_word(self) -> np.ndarray:
        return np.arange(len(self.docs)).repeat(self.offsets[1:] - self.offsets[:-1])

    @property
    def sentence_starts(self) -> np.ndarray:
        """For each word, where its sentence starts."""
        return (self.lengths.cumsum() - self.lengths).repeat(self.lengths)

    @property
    def has_open_boundaries(self) -> bool:
        return not self.starts.all()

    def by_doc(self) -> Iterator[tuple[Doc, slice]]:
        offsets = self.offsets.tolist()
        return zip(self.docs, map(slice, offsets, offsets[1:]), strict=True)

    def read_tokens(self, attributes: list[int]) -> np.ndarray:
        tables = [doc.to_array(attributes) for doc in self.docs]
        return np.concatenate(tables).reshape(-1, len(attributes))

    def write_tokens(self, attributes: list[int], table: np.ndarray) -> None:
        table = table.view(np.uint64)
        for doc, (start, end) in zip(self.docs, pairwise(self.token_offsets.tolist()), strict=True):
            if end > start:
                doc.from_array(attributes, table[start:end])

    def decide_sentences(self, is_start: np.ndarray) -> None:
        """Settle the boundaries that are open. The Docs do not change yet."""
        found = self.tokens[is_start & (self.starts == UNDECIDED)]
        self.token_starts[self.token_starts == UNDECIDED] = INSIDE
        self.token_starts[found] = START
        self._divide()

    def write_sentences(self) -> None:
        self.write_tokens([SENT_START], self.token_starts[:, None])

    def require_within_limit(self) -> None:
        if len(self) and (longest := self.lengths.max()) > MAX_SENTENCE_WORDS:
            start = self.lengths[: self.lengths.argmax()].sum()
            raise InputError(
                f"a sentence of {longest} words is over the limit of {MAX_SENTENCE_WORDS}: "
                f"{' '.join(self.forms[start : start + 8])} ..."
            )

    def stamps(self) -> list[int]:
        """For each Doc, a number that changes when its words or sentences do."""
        return _stamps(self._table[:, _ORTH], self.tokens, self.starts, self.offsets).tolist()

    def keys(self, name: str) -> list[tuple]:
        """Where each word's token keeps the value of an extension; see `keys.key_of`."""
        starts = self._table[self.tokens, _IDX]
        ends = starts + self._table[self.tokens, _LENGTH]
        return list(zip(repeat(EXTENSION), repeat(name), starts.tolist(), ends.tolist()))

    def set_extension(self, name: str, values: Sequence[Any]) -> None:
        keys = self.keys(name)
        for doc, own in self.by_doc():
            doc.user_data.update(zip(keys[own], values[own], strict=True))
        self.keep_fused(name, values)

    def get_extension(self, name: str) -> list[Any]:
        keys = self.keys(name)
        values = [doc.user_data.get(key) for doc, own in self.by_doc() for key in keys[own]]
        return self.with_fused(name, values)

    def keep_fused(self, name: str, values: Sequence[Any]) -> None:
        """A fused token shows one value, so those of all its words are kept beside it."""
        for doc, key, own in self._fused_tokens():
            doc.user_data[key] = {**doc.user_data.get(key, {}), name: list(values[own])}

    def with_fused(self, name: str, values: list[Any]) -> list[Any]:
        for doc, key, own in self._fused_tokens():
            values[own] = doc.user_data.get(key, {}).get(name, values[own])
        return values

    def _spell(self, keys: list[int], known: dict[int, str]) -> WordTypes:
        strings, *others = {doc.vocab.strings for doc in self.docs}
        for other in others:
            known |= {key: other[key] for key in keys if key in other}
        return WordTypes([known.get(key) or strings[key] for key in keys])

    def _fused_tokens(self) -> Iterator[tuple[Doc, tuple, slice]]:
        if self.has_fused_tokens:
            keys, doc_of_word = self.keys(FUSED_WORDS), self.doc_of_word
            for token, forms in self._ud_forms.items():
                if len(forms) > 1:
                    first = int(self.tokens.searchsorted(token))
                    yield (
                        self.docs[doc_of_word[first]],
                        keys[first],
                        slice(first, first + len(forms)),
                    )

    def _find_ud_forms(self) -> dict[int, Sequence[str]]:
        found = {}
        for number, doc in enumerate(self.docs):
            for key in doc.user_data:
                if type(key) is not tuple or UD_FORMS not in key or key[2] < 0:
                    continue
                span = doc.char_span(key[2], key[3])
                if span is not None and len(span) == 1:
                    found[int(self.token_offsets[number]) + span.start] = doc.user_data[key]
        return found

    def _divide(self) -> None:
        self.starts, self.lengths = _divide(self.token_starts, self.token_offsets, self.tokens)


@njit(cache=True)
def _divide(
    token_starts: np.ndarray, token_offsets: np.ndarray, tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each word's START, INSIDE or UNDECIDED, and the sentences' lengths. Marks Docs' starts."""
    for first in token_offsets[:-1]:
        if first < len(token_starts):
            token_starts[first] = START
    starts = np.empty(len(tokens), np.int64)
    lengths = np.zeros(len(tokens), np.int64)
    sentences, previous = 0, -1
    for word, token in enumerate(tokens):
        starts[word] = token_starts[token] if token > previous else INSIDE
        for whitespace in range(previous + 1, token):
            if token_starts[whitespace] == START:
                starts[word] = START
        sentences += starts[word] == START
        lengths[sentences - 1] += 1
        previous = token
    return starts, lengths[:sentences]


@njit(cache=True)
def _stamps(
    orths: np.ndarray, tokens: np.ndarray, starts: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    stamps = np.zeros(len(offsets) - 1, np.uint64)
    for doc in range(len(stamps)):
        for word in range(offsets[doc], offsets[doc + 1]):
            stamps[doc] = mix(mix(stamps[doc], orths[tokens[word]]), starts[word] == START)
    return stamps
