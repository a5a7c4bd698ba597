"""A batch of Docs as the parsers see it: words and sentences, without whitespace."""

from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np
from spacy.attrs import SENT_START
from spacy.strings import hash_string
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from spacy_ensemble.errors import InputError
from spacy_ensemble.models.word_features import WordTypes
from spacy_ensemble.pipeline.docs import word_layout as layouts
from spacy_ensemble.pipeline.docs.entries import Details, by_token, details_at, find_entries
from spacy_ensemble.pipeline.docs.keys import CONTINUES_TOKEN, FUSED_WORDS, SHOWN, UD_FORMS
from spacy_ensemble.pipeline.docs.values import fetch_values, store_values
from spacy_ensemble.text.hash_index import numbered_keys
from spacy_ensemble.text.layout import PARAGRAPH, START, gap_of
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS

Value = TypeVar("Value")


def _of_tokens(method: Callable[["Words"], Value]) -> Callable[["Words"], Value]:
    """For a value that follows from the tokens alone."""

    @wraps(method)
    def recall(words: "Words") -> Value:
        known = words._layout.known
        if method.__name__ not in known:
            known[method.__name__] = method(words)
        return known[method.__name__]

    return recall


class Words:
    """Tokens and words are both numbered through the whole batch.

    A whitespace token holds no word. A fused token, such as French "du", holds several.
    """

    def __init__(self, docs: Sequence[Doc]) -> None:
        self.docs = docs
        table, self._bounds = self.read_tokens(layouts.ATTRIBUTES), [0, *accumulate(map(len, docs))]
        self._entries = entries = find_entries(docs)
        self._ud_forms = by_token(entries[UD_FORMS], docs, table) if UD_FORMS in entries else {}
        self._use(layouts.layout_of(table, self._bounds, self._ud_forms))
        self.details: dict[int, Details] = {}  # by token
        if self._ud_forms or FUSED_WORDS in entries:
            self._open({*by_token(entries.get(FUSED_WORDS, []), docs, table), *self._ud_forms})

    def _use(self, layout: layouts.WordLayout) -> None:
        self._layout, self._table = layout, layout.table
        self.tokens = layout.tokens  # of each word
        self.offsets, self.token_offsets = layout.offsets, layout.token_offsets  # of each Doc
        self.starts = layout.starts  # for each word: START, INSIDE or UNDECIDED
        self.lengths = layout.lengths  # of the sentences
        self.is_plain = layout.is_plain  # whether words and tokens are the same thing
        self.has_fused_tokens, self.has_open_boundaries = layout.has_fused_tokens, layout.is_open

    def __len__(self) -> int:
        return len(self.tokens)

    @property
    def vocabs(self) -> set[Vocab]:
        return {doc.vocab for doc in self.docs}

    @property
    def token_starts(self) -> np.ndarray:
        return self._table[:, layouts.STARTS_SENTENCE]

    @property
    @_of_tokens
    def types(self) -> tuple[WordTypes, np.ndarray]:
        """The distinct forms, and which one each word has."""
        keys, spelled = self._layout.by_word[layouts.KEY].copy(), {}
        for token, forms in self._ud_forms.items():
            for word, form in enumerate(forms, self.details[token].first):
                keys.view(np.uint64)[word] = key = hash_string(form)
                spelled[key] = form
        firsts, type_ids = numbered_keys(keys)
        return WordTypes(self.strings(keys[firsts].view(np.uint64).tolist(), spelled)), type_ids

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
        before_whitespace = np.append(self._table[1:, layouts.IS_BLANK], 0)
        before_whitespace[self.token_offsets[1:] - 1] = 0
        return (self._table[self.tokens, layouts.HAS_SPACE] | before_whitespace[self.tokens]) > 0

    @property
    def gaps(self) -> np.ndarray:
        """The kind of whitespace after each word, as in `text.layout`. Docs end in a PARAGRAPH."""
        gaps = self._layout.by_word[layouts.GAP].copy()
        if len(self) and not self.is_plain:
            gaps[:-1] *= self.tokens[1:] > self.tokens[:-1]
            blanks = np.flatnonzero(self.shown < 0)
            texts = self.strings(self._table[blanks, layouts.TEXT].view(np.uint64).tolist())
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
        is_marked, marks = np.zeros(len(self._table), bool), self._entries.get(CONTINUES_TOKEN, [])
        is_marked[list(by_token(marks, self.docs, self._table))] = True
        continues = is_marked[self.tokens]
        continues[1:] &= ~self.spaces[:-1]
        continues[1:] |= self.tokens[1:] == self.tokens[:-1]
        return continues & (self.starts != START)

    @property
    @_of_tokens
    def spans(self) -> tuple[list[int], list[int]]:
        """Where each word's token starts and ends in the text of its Doc."""
        starts, ends = self._layout.by_word[layouts.FIRST_CHARACTER : layouts.END + 1].tolist()
        return starts, ends

    @property
    def doc_of_word(self) -> np.ndarray:
        return np.arange(len(self.docs)).repeat(self.offsets[1:] - self.offsets[:-1])

    @property
    def sentence_starts(self) -> np.ndarray:
        """For each word, where its sentence starts."""
        return (self.lengths.cumsum() - self.lengths).repeat(self.lengths)

    def by_doc(self) -> Iterator[tuple[Doc, slice]]:
        return zip(self.docs, self._layout.parts, strict=True)

    def token(self, number: int) -> Token:
        doc = self._doc_of_token(number)
        return self.docs[doc][number - int(self.token_offsets[doc])]

    def strings(self, keys: Sequence[int], known: dict[int, str] | None = None) -> list[str]:
        """The strings with these hashes, from the Docs' string stores or from `known`."""
        if not keys:
            return []
        vocab, *others = self.vocabs
        strings, found = vocab.strings, known or {}
        for other in others:
            found = found | {key: other.strings[key] for key in keys if key in other.strings}
        if not found:
            return list(map(strings.__getitem__, keys))
        return [found.get(key) or strings[key] for key in keys]

    def read_tokens(self, attributes: list[int]) -> np.ndarray:
        tables = [doc.to_array(attributes) for doc in self.docs] or [np.zeros(0, np.uint64)]
        table = tables[0] if len(tables) == 1 else np.concatenate(tables)
        return table if table.ndim == 2 else table.reshape(-1, len(attributes))

    def write_tokens(self, attributes: list[int], table: np.ndarray) -> None:
        table = table.view(np.uint64)
        for doc, (start, end) in zip(self.docs, pairwise(self._bounds), strict=True):
            if end > start:
                doc.from_array(attributes, table[start:end])

    def decide_sentences(self, is_start: np.ndarray) -> None:
        """Settle the boundaries that are open. The Docs do not change yet."""
        self._use(self._layout.settled(is_start))

    def write_sentences(self, in_docs_of: np.ndarray | None = None) -> None:
        """In all Docs, or in those that hold these tokens."""
        starts, bounds = self.token_starts.view(np.uint64), self._bounds
        some = None if in_docs_of is None else set(self._doc_of_token(in_docs_of).tolist())
        for doc in range(len(self.docs)) if some is None else some:
            self.docs[doc].from_array([SENT_START], starts[bounds[doc] : bounds[doc + 1]])

    def require_within_limit(self) -> None:
        if len(self) > MAX_SENTENCE_WORDS and (longest := self.lengths.max()) > MAX_SENTENCE_WORDS:
            start = self.lengths[: self.lengths.argmax()].sum()
            raise InputError(
                f"a sentence of {longest} words is over the limit of {MAX_SENTENCE_WORDS}: "
                f"{' '.join(self.forms[start : start + 8])} ..."
            )

    def stamps(self) -> list[int]:
        """For each Doc, a number that changes when its words or sentences do."""
        return self._layout.stamps

    def set_extension(self, name: str, values: Sequence[Any]) -> None:
        for details, first, size in self.details.values():
            details[name] = list(values[first : first + size])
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
