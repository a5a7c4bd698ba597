"""A batch of Docs as the parsers see it: words and sentences, without whitespace."""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY
from spacy.strings import hash_string
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from spacy_ensemble.compiling import deferred
from spacy_ensemble.errors import InputError
from spacy_ensemble.models.word_features import WordTypes
from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.docs.entries import Details, details_at, find_entries
from spacy_ensemble.pipeline.docs.keys import CONTINUES_TOKEN, FUSED_WORDS, SHOWN, UD_FORMS
from spacy_ensemble.pipeline.docs.values import fetch_values, store_values
from spacy_ensemble.text.layout import PARAGRAPH, gap_of
from spacy_ensemble.text.sentences import INSIDE, START, UNDECIDED
from spacy_ensemble.text.windows import mix
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS

_ATTRIBUTES = [ORTH, IS_SPACE, IDX, LENGTH, SPACY, SENT_START]
_ORTH, _IS_SPACE, _IDX, _LENGTH, _SPACY, _SENT_START = range(len(_ATTRIBUTES))

Value = TypeVar("Value")

# Components get the same batch one after another, so what follows from its tokens is kept.
_latest: tuple[object, dict[str, Any]] = (None, {})


def _of_tokens(method: Callable[["Words"], Value]) -> Callable[["Words"], Value]:
    """For a value that follows from the tokens alone."""

    @wraps(method)
    def recall(words: "Words") -> Value:
        if method.__name__ not in words._shared:
            words._shared[method.__name__] = method(words)
        return words._shared[method.__name__]

    return recall


class Words:
    """Tokens and words are both numbered through the whole batch.

    A whitespace token holds no word. A fused token, such as French "du", holds several.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        global _latest
        self.docs, sizes = docs, [0, *accumulate(map(len, docs))]
        self.token_offsets = np.array(sizes)
        self.vocabs: set[Vocab] = {doc.vocab for doc in docs}
        self._table = self.read_tokens(_ATTRIBUTES).view(np.int64)
        self._entries = find_entries(docs, self._table[:, _IDX], self._table[:, _LENGTH])
        self._ud_forms = self._entries[UD_FORMS]
        key, latest = (self._table[:, :_SENT_START].tobytes(), sizes, self._ud_forms), _latest
        if latest[0] != key:
            latest = _latest = key, self._lay_out()
        self._shared = latest[1]
        self.tokens: np.ndarray = self._shared["tokens"]  # of each word
        self.offsets: np.ndarray = self._shared["offsets"]  # of each Doc's words
        self.has_fused_tokens: bool = self._shared["has_fused_tokens"]
        self.token_starts = self._table[:, _SENT_START].copy()
        self._divide()
        self.details: dict[int, Details] = {}  # by token
        self._open({*self._entries[FUSED_WORDS], *self._ud_forms})

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def is_plain(self) -> bool:
        """Whether words and tokens are the same thing."""
        return len(self.tokens) == len(self._table) and not self.has_fused_tokens

    @property
    @_of_tokens
    def types(self) -> tuple[WordTypes, np.ndarray]:
        """The distinct forms, and which one each word has."""
        keys = self._table[self.tokens, _ORTH].view(np.uint64)
        spelled = {}
        for token, forms in self._ud_forms.items():
            for word, form in enumerate(forms, self.details[token].first):
                keys[word] = key = hash_string(form)
                spelled[key] = form
        distinct, type_ids = numbered(keys.tolist())
        return WordTypes(self.strings(distinct, spelled)), type_ids

    @property
    @_of_tokens
    def forms(self) -> list[str]:
        types, type_ids = self.types
        return list(map(types.forms.__getitem__, type_ids.tolist()))

    @property
    @_of_tokens
    def folded(self) -> list[str]:
        """The forms as models read them."""
        types, type_ids = self.types
        return list(map(types.folded.__getitem__, type_ids.tolist()))

    @property
    def spaces(self) -> np.ndarray:
        """Whether whitespace of any kind follows each word."""
        before_whitespace = np.append(self._table[1:, _IS_SPACE], 0)
        before_whitespace[self.token_offsets[1:] - 1] = 0
        return (self._table[self.tokens, _SPACY] | before_whitespace[self.tokens]) > 0

    @property
    def gaps(self) -> np.ndarray:
        """The kind of whitespace after each word, as in `text.layout`. Docs end in a PARAGRAPH."""
        gaps = self._table[self.tokens, _SPACY]
        if not len(self):
            return gaps
        if not self.is_plain:
            gaps[:-1] *= self.tokens[1:] > self.tokens[:-1]
            blanks = np.flatnonzero(self.shown < 0)
            texts = self.strings(self._table[blanks, _ORTH].view(np.uint64).tolist())
            after: dict[int, str] = {}
            for word, text in zip(self.tokens.searchsorted(blanks).tolist(), texts, strict=True):
                after[word - 1] = after.get(word - 1, "")[-100:] + text
            gaps[list(after)] = list(map(gap_of, after.values()))
        gaps[self.offsets[1:] - 1] = PARAGRAPH
        return gaps

    @property
    def shown(self) -> np.ndarray:
        """For each token, the word whose tags and arc it has; -1 for whitespace."""
        shown = np.full(len(self._table), -1)
        shown[self.tokens] = np.arange(len(self))
        for token, (values, first, _) in self.details.items():
            shown[token] = first + values.get(SHOWN, 0)
        return shown

    @property
    def continues_token(self) -> np.ndarray:
        """Whether each word is in the same multiword token as the one before it."""
        is_marked = np.zeros(len(self._table), bool)
        is_marked[list(self._entries[CONTINUES_TOKEN])] = True
        continues = is_marked[self.tokens]
        continues[1:] &= ~self.spaces[:-1]
        continues[1:] |= self.tokens[1:] == self.tokens[:-1]
        return continues & (self.starts != START)

    @property
    @_of_tokens
    def spans(self) -> tuple[list[int], list[int]]:
        """Where each word's token starts and ends in the text of its Doc."""
        starts = self._table[self.tokens, _IDX]
        return starts.tolist(), (starts + self._table[self.tokens, _LENGTH]).tolist()

    @property
    def doc_of_word(self) -> np.ndarray:
        return np.arange(len(self.docs)).repeat(self.offsets[1:] - self.offsets[:-1])

    @property
    def sentence_starts(self) -> np.ndarray:
        """For each word, where its sentence starts."""
        return (self.lengths.cumsum() - self.lengths).repeat(self.lengths)

    @property
    def has_open_boundaries(self) -> bool:
        return int(np.count_nonzero(self.starts)) < len(self)

    def by_doc(self) -> Iterator[tuple[Doc, slice]]:
        offsets = self.offsets.tolist()
        return zip(self.docs, map(slice, offsets, offsets[1:]), strict=True)

    def token(self, number: int) -> Token:
        doc = self._doc_of_token(number)
        return self.docs[doc][number - int(self.token_offsets[doc])]

    def strings(self, keys: Sequence[int], known: dict[int, str] | None = None) -> list[str]:
        """The strings with these hashes, from the Docs' string stores or from `known`."""
        if not keys:
            return []
        strings, *others = (vocab.strings for vocab in self.vocabs)
        found = known or {}
        for other in others:
            found = found | {key: other[key] for key in keys if key in other}
        return [found.get(key) or strings[key] for key in keys]

    def read_tokens(self, attributes: list[int]) -> np.ndarray:
        tables = [doc.to_array(attributes) for doc in self.docs] or [np.zeros(0, np.uint64)]
        table = tables[0] if len(tables) == 1 else np.concatenate(tables)
        return table.reshape(-1, len(attributes))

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
        if len(self) > MAX_SENTENCE_WORDS and (longest := self.lengths.max()) > MAX_SENTENCE_WORDS:
            start = self.lengths[: self.lengths.argmax()].sum()
            raise InputError(
                f"a sentence of {longest} words is over the limit of {MAX_SENTENCE_WORDS}: "
                f"{' '.join(self.forms[start : start + 8])} ..."
            )

    def stamps(self) -> list[int]:
        """For each Doc, a number that changes when its words or sentences do."""
        stamps = np.zeros(len(self.docs), np.uint64)
        _stamp(self._table[self.tokens, _ORTH], self.starts, self.offsets, stamps)
        return stamps.tolist()

    def set_extension(self, name: str, values: Sequence[Any]) -> None:
        self.keep_details(name, values)
        if self.has_fused_tokens:
            values = list(map(values.__getitem__, self.shown[self.tokens].tolist()))
        starts, ends = self.spans
        for doc, part in self.by_doc():
            store_values(doc, name, starts[part], ends[part], values[part])

    def get_extension(self, name: str) -> list[Any]:
        starts, ends = self.spans
        values: list[Any] = []
        for doc, part in self.by_doc():
            values += fetch_values(doc, name, starts[part], ends[part])
        for details, first, size in self.details.values():
            for word, value in enumerate(details.get(name, ())):
                if size > 1 and word != details.get(SHOWN):
                    values[first + word] = value
        return values

    def open_details(self, words: np.ndarray) -> None:
        """Give the tokens of these words details."""
        self._open(set(self.tokens[words].tolist()).difference(self.details))

    def keep_details(self, name: str, values: Sequence[Any]) -> None:
        """Of a value for each word, keep those of the tokens that have details."""
        for details, first, size in self.details.values():
            details[name] = list(values[first : first + size])

    def _lay_out(self) -> dict[str, Any]:
        words_in_token = 1 - self._table[:, _IS_SPACE]
        for token, forms in self._ud_forms.items():
            words_in_token[token] = len(forms)
        tokens = np.arange(len(self._table)).repeat(words_in_token)
        return {
            "tokens": tokens,
            "offsets": tokens.searchsorted(self.token_offsets),
            "has_fused_tokens": max(map(len, self._ud_forms.values()), default=0) > 1,
        }

    def _open(self, tokens: set[int]) -> None:
        if not tokens:
            return
        ordered, (starts, ends) = np.array(sorted(tokens)), self.spans
        firsts, afters = self.tokens.searchsorted([ordered, ordered + 1]).tolist()
        docs = self._doc_of_token(ordered).tolist()
        for token, first, after, doc in zip(ordered.tolist(), firsts, afters, docs, strict=True):
            if size := after - first:
                values = details_at(self.docs[doc], starts[first], ends[first], size)
                self.details[token] = Details(values, first, size)

    def _doc_of_token(self, tokens: Any) -> Any:
        return self.token_offsets.searchsorted(tokens, side="right") - 1

    def _divide(self) -> None:
        self.starts, lengths = np.zeros((2, len(self.tokens)), np.int64)
        count = _divide(self.token_starts, self.token_offsets, self.tokens, self.starts, lengths)
        self.lengths = lengths[:count]


@deferred
def _divide(
    token_starts: np.ndarray,
    token_offsets: np.ndarray,
    tokens: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
) -> int:
    """Fills in each word's START, INSIDE or UNDECIDED, and the lengths of the sentences.

    Returns how many sentences there are. Also marks the Docs' first tokens.
    """
    for doc in range(len(token_offsets) - 1):
        if token_offsets[doc] < len(token_starts):
            token_starts[token_offsets[doc]] = START
    sentences, previous = 0, -1
    for word in range(len(tokens)):
        token = tokens[word]
        starts[word] = token_starts[token] if token > previous else INSIDE
        for whitespace in range(previous + 1, token):
            if token_starts[whitespace] == START:
                starts[word] = START
        sentences += starts[word] == START
        lengths[sentences - 1] += 1
        previous = token
    return sentences


@deferred
def _stamp(orths: np.ndarray, starts: np.ndarray, offsets: np.ndarray, stamps: np.ndarray) -> None:
    for doc in range(len(stamps)):
        for word in range(offsets[doc], offsets[doc + 1]):
            stamps[doc] = mix(mix(stamps[doc], orths[word]), np.uint32(starts[word] == START))
