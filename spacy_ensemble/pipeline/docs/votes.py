"""Keeps members' votes in a Doc's user data, as plain values that survive serialisation."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import starmap
from operator import itemgetter
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import FORMAT_VERSION, require_known_format
from spacy_ensemble.pipeline.docs.values import OLD_VOTES_KEY, VOTES_KEY
from spacy_ensemble.pipeline.docs.words import Words

Stored = dict[str, tuple[np.ndarray, str]]  # a Doc's votes by member: a table, and its labels


def store_vote(words: Words, name: str, vote: Vote) -> None:
    """The first vote after a blend, or after the words changed, opens a new round."""
    table = np.concatenate((vote.heads, vote.labels, vote.probs), axis=1, dtype=np.float32)
    table, labels = table.reshape(len(table), 3, vote.heads.shape[1]), _joined(vote.label_names)
    for (doc, part), stamp in zip(words.by_doc(), words.stamps(), strict=True):
        if part.stop > part.start:
            current = _round_of(doc, stamp)
            if current is None or current["blended"]:
                current = {"format": FORMAT_VERSION, "stamp": stamp, "blended": False, "votes": {}}
                doc.user_data[VOTES_KEY] = current
            current["votes"][name] = (table[part], labels)


def stored_members(words: Words) -> list[tuple[str, ...]]:
    """For each Doc, the members whose votes fit its present words and sentences."""
    return list(map(tuple, stored_votes(words)))


def stored_votes(words: Words) -> list[Stored]:
    """For each Doc, the votes that fit its present words and sentences."""
    rounds = map(_round_of, words.docs, words.stamps())
    return [{} if current is None else current["votes"] for current in rounds]


def load_votes(words: Words, names: tuple[str, ...]) -> dict[str, Vote]:
    by_doc = zip(stored_votes(words), words.by_doc(), strict=True)
    return join_votes([votes for votes, (_, part) in by_doc if part.stop > part.start], names)


def join_votes(by_doc: Sequence[Stored], names: tuple[str, ...]) -> dict[str, Vote]:
    joined = {}
    for name in names:
        try:
            entries = list(map(itemgetter(name), by_doc))
        except KeyError:
            raise InputError(f"no vote from {name!r} on this Doc; it must run earlier") from None
        if entries[1:] and len({(table.shape[2], labels) for table, labels in entries}) == 1:
            entries = [(np.concatenate([table for table, _ in entries]), entries[0][1])]
        joined[name] = Vote.concatenate(list(starmap(_as_vote, entries)))
    return joined


def stored_entries(doc: Doc) -> list[Any]:
    """Objects that are replaced whenever a vote is."""
    return list(doc.user_data[VOTES_KEY]["votes"].values()) if VOTES_KEY in doc.user_data else []


def forget_votes(doc: Doc) -> None:
    doc.user_data.pop(VOTES_KEY, None)


def mark_blended(doc: Doc, blended: bool = True) -> None:
    _upgrade_key(doc)
    if VOTES_KEY in doc.user_data:
        doc.user_data[VOTES_KEY]["blended"] = blended


def _upgrade_key(doc: Doc) -> None:
    """Format 1 kept the votes under the extension's name, where `Doc.to_json` trips over them."""
    if OLD_VOTES_KEY in doc.user_data:
        doc.user_data[VOTES_KEY] = doc.user_data.pop(OLD_VOTES_KEY)


def _round_of(doc: Doc, stamp: int) -> dict[str, Any] | None:
    _upgrade_key(doc)
    current = doc.user_data.get(VOTES_KEY)
    if current is None:
        return None
    require_known_format(current["format"], "the Doc's votes")
    return current if current["stamp"] == stamp else None


def _as_vote(table: np.ndarray, labels: str) -> Vote:
    by_kind = table.swapaxes(0, 1)
    numbers = by_kind[:2].astype(np.int32, order="C")
    return Vote(numbers[0], numbers[1], by_kind[2].copy(), _label_names(labels))


@lru_cache(maxsize=64)
def _joined(names: tuple[str, ...]) -> str:
    return "\t".join(names)


@lru_cache(maxsize=64)
def _label_names(labels: str) -> tuple[str, ...]:
    return tuple(labels.split("\t"))
