"""The treebank's words, with what is typical of each."""

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from spacy_ensemble.numbering import numbered
from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.windows import deflate

# A word's commonest tag, its second one, and in steps how often it has a capital inside a
# sentence, starts one and ends one. All are 0 for an unknown word.
TRAITS = ("tag", "other_tag", "capital", "opener", "closer")
FOLDS = 10
_ENDING = 3
_RARE = 3  # the endings of words this rare stand for unknown words
_DIGIT = re.compile(r"\d")


def list_key(form: str) -> str:
    """How the list spells a folded form."""
    lowered = form.lower().replace("i̇", "i")
    return lowered if lowered.isalpha() else _DIGIT.sub("0", lowered)


def tag_number(tag: str) -> int:
    return zlib.crc32(tag.encode()) % 65_000 + 1


@dataclass(frozen=True)
class WordList:
    """Row 0 is for unknown words. An entry that starts with a tab is an ending."""

    rows: dict[str, int] = field(default_factory=lambda: {"": 0})
    traits: np.ndarray = field(default_factory=lambda: np.zeros((1, len(TRAITS)), np.uint16))

    @classmethod
    def learn(cls, text: RunningText) -> tuple["WordList", list["WordList"]]:
        """The whole list, and for each fold the list that the other folds give.

        A model that is trained with those meets as many unknown words as it will in use.
        """
        forms, type_ids = numbered(text.forms)
        keys = [list_key(fold(form)) for form in forms]
        entries, places = numbered(["", *keys, *map(_ending, keys)])
        words, endings = places[1:].reshape(2, -1)[:, type_ids]
        tags, tag_ids = numbered(text.tags)
        is_capital = np.array([form[0].isupper() for form in forms])[type_ids]
        events = [~text.is_start & is_capital, text.is_start, np.roll(text.is_start, -1)]
        is_rare = np.bincount(words)[words] <= _RARE

        def counts(kept: np.ndarray) -> np.ndarray:
            """Of each tag, and then of each event."""
            table = np.zeros((len(entries), len(tags) + len(events)), np.int32)
            for rows, chosen in ((words, kept), (endings, kept & is_rare)):
                np.add.at(table, (rows[chosen], tag_ids[chosen]), 1)
                for column, event in enumerate(events, len(tags)):
                    np.add.at(table[:, column], rows[chosen & event], 1)
            return table

        rows = {entry: row for row, entry in enumerate(entries)}
        total, folds = counts(np.ones(len(words), bool)), text.folds(FOLDS)
        parts = [total, *(total - counts(folds == number) for number in range(FOLDS))]
        whole, *held_out = (cls(rows, _traits(part, tags)) for part in parts)
        return whole, held_out

    def __bool__(self) -> bool:
        return len(self.rows) > 1

    def __contains__(self, form: str) -> bool:
        return bool(self._tags[self.rows.get(list_key(form), 0)])

    def trait(self, form: str, name: str) -> int:
        return int(self.traits[self.rows.get(list_key(form), 0), TRAITS.index(name)])

    def describe(self, forms: Sequence[str]) -> np.ndarray:
        """The TRAITS of folded forms. An unknown word gets the tag that its ending suggests."""
        find, tags, guessed = self.rows.get, self._tags, len(self.traits)
        rows = [
            row if tags[row := find(key, 0)] else guessed + find(_ending(key), 0)
            for key in map(list_key, forms)
        ]
        return self._with_guesses.take(rows, axis=0)

    @cached_property
    def _tags(self) -> list[int]:
        return self.traits[:, 0].tolist()

    @cached_property
    def _with_guesses(self) -> np.ndarray:
        """The traits, and then their tags alone."""
        guesses = np.zeros_like(self.traits)
        guesses[:, 0] = self.traits[:, 0]
        return np.vstack([self.traits, guesses])

    def joined_with(self, other: "WordList") -> "WordList":
        """Adds the entries that this list lacks."""
        new = [entry for entry in other.rows if entry not in self.rows]
        rows = {entry: row for row, entry in enumerate([*self.rows, *new])}
        return WordList(rows, np.vstack([self.traits, other.traits[[other.rows[e] for e in new]]]))

    @cached_property
    def short_forms(self) -> frozenset[str]:
        """The words that it has only with a stop, without that stop."""
        with_stop = (entry for entry in self.rows if entry[-1:] == "." and entry in self)
        return frozenset(entry[:-1] for entry in with_stop if entry[:-1] not in self)

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {
            f"{name}.entries": deflate(json.dumps(list(self.rows)).encode()),
            f"{name}.traits": deflate(self.traits.T.astype("<u2").tobytes()),
        }

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any], name: str) -> "WordList":
        entries = json.loads(zlib.decompress(arrays[f"{name}.entries"]))
        traits = np.frombuffer(zlib.decompress(arrays[f"{name}.traits"]), "<u2")
        rows = dict(zip(entries, range(len(entries)), strict=True))
        return cls(rows, traits.reshape(len(TRAITS), -1).T.copy())


def _ending(key: str) -> str:
    return "\t" + key[-_ENDING:]


def _traits(counts: np.ndarray, tags: list[str]) -> np.ndarray:
    by_tag, (capitals, starts, ends) = counts[:, : len(tags)].copy(), counts[:, len(tags) :].T
    total, entries = by_tag.sum(axis=1), np.arange(len(counts))
    numbers = np.array(list(map(tag_number, tags)))
    best = by_tag.argmax(axis=1)
    by_tag[entries, best] = 0
    second = by_tag.argmax(axis=1)
    columns = [
        numbers[best],
        np.where(by_tag[entries, second] > 0.1 * total, numbers[second], 1),
        np.digitize((capitals + 0.25) / (total - starts + 0.5), [0.02, 0.1, 0.3, 0.6, 0.88]) + 1,
        np.digitize((starts + 0.1) / (total + 2), [0.005, 0.02, 0.06, 0.15, 0.3, 0.55]) + 1,
        np.digitize((ends + 0.03) / (total + 2), [0.002, 0.02, 0.06, 0.2, 0.5]) + 1,
    ]
    return (np.stack(columns, axis=1) * (total > 0)[:, None]).astype(np.uint16)
