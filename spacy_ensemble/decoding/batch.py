"""Runs a decoder, chosen by name, over many sentences.

Mostly each word's best head already makes a tree. One compiled loop finds those, and stops only
at a sentence that needs the decoder, so no decoder is compiled that is not used.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.decoding.attardi import attardi
from spacy_ensemble.decoding.candidates import largest
from spacy_ensemble.decoding.chu_liu_edmonds import chu_liu_edmonds
from spacy_ensemble.decoding.eisner import eisner
from spacy_ensemble.decoding.rearrangement import rearrange
from spacy_ensemble.errors import InputError

_ANY_TREE, _PROJECTIVE_TREE, _NEVER = range(3)
_IMPOSSIBLE = np.float32(-1e6)  # finite, so that sums of scores stay comparable
_NO_SIBLINGS = np.empty((0, 0, 0), np.float32)


class _Decoder(NamedTuple):
    run: Callable[[np.ndarray, np.ndarray], np.ndarray]  # from arc and sibling scores to heads
    agrees_with_best_heads: int  # when they form this


_DECODERS = {
    "cle": _Decoder(lambda scores, _: chu_liu_edmonds(scores), _ANY_TREE),
    "eisner": _Decoder(eisner, _PROJECTIVE_TREE),
    "attardi": _Decoder(lambda scores, _: attardi(scores), _NEVER),
    "rearrange": _Decoder(
        lambda scores, siblings: rearrange(eisner(scores, siblings), scores, siblings),
        _PROJECTIVE_TREE,
    ),
}
DECODERS = tuple(_DECODERS)


def require_decoder(name: str) -> _Decoder:
    if name not in _DECODERS:
        raise InputError(f"unknown decoder {name!r}; choose from {', '.join(DECODERS)}")
    return _DECODERS[name]


def decode(
    scores: np.ndarray, decoder: str = "cle", siblings: np.ndarray | None = None
) -> np.ndarray:
    """The heads of one sentence. Only `eisner` and `rearrange` can use `siblings`."""
    batch = np.ascontiguousarray(scores, np.float32)[None]
    return _decode(_scan_padded, (batch,), np.array([len(scores)]), decoder, siblings)


def decode_padded(scores: np.ndarray, lengths: np.ndarray, decoder: str = "cle") -> np.ndarray:
    """The heads of all words, end to end, from `scores[sentence, word, head]`."""
    return _decode(_scan_padded, (np.ascontiguousarray(scores, np.float32),), lengths, decoder)


def decode_sparse(
    lengths: np.ndarray, offsets: np.ndarray, heads: np.ndarray, scores: np.ndarray, decoder: str
) -> np.ndarray:
    """The heads of all words, when word `w` has the arcs `offsets[w]:offsets[w + 1]`.

    Arcs that are not listed rank below all listed ones, the shorter the better.
    """
    arcs = offsets, heads, np.ascontiguousarray(scores, np.float32)
    return _decode(_scan_sparse, arcs, lengths, decoder)


def _decode(
    scan: Callable, arcs: tuple, lengths: np.ndarray, name: str, siblings: np.ndarray | None = None
) -> np.ndarray:
    """`scan` goes on from a sentence to the next open one, whose scores it leaves in `dense`."""
    run, enough = require_decoder(name)
    siblings, enough = (_NO_SIBLINGS, enough) if siblings is None else (siblings, _NEVER)
    lengths = np.asarray(lengths, np.int64)
    sizes = lengths.tolist()
    longest = max(sizes, default=0)
    heads, marks = np.empty(sum(sizes), np.int32), np.empty(longest + 1, np.int32)
    dense = np.empty(longest * (longest + 1), np.float32)
    sentence = start = 0
    while True:
        sentence, start = scan(*arcs, lengths, sentence, start, dense, heads, marks, enough)
        if sentence == len(sizes):
            return heads
        n = sizes[sentence]
        heads[start : start + n] = run(dense[: n * (n + 1)].reshape(n, n + 1), siblings)
        sentence, start = sentence + 1, start + n


@deferred
def _scan_padded(
    scores: np.ndarray,
    lengths: np.ndarray,
    first: int,
    start: int,
    dense: np.ndarray,
    heads: np.ndarray,
    marks: np.ndarray,
    enough: int,
) -> tuple[int, int]:
    for sentence in range(first, len(lengths)):
        n = lengths[sentence]
        for word in range(n):
            row = dense[word * (n + 1) :]
            for head in range(n + 1):
                row[head] = scores[sentence, word, head]
        if not _best_heads_suffice(dense, heads[start : start + n], marks, enough):
            return sentence, start
        start += n
    return len(lengths), start


@deferred
def _scan_sparse(
    offsets: np.ndarray,
    arc_heads: np.ndarray,
    scores: np.ndarray,
    lengths: np.ndarray,
    first: int,
    start: int,
    dense: np.ndarray,
    heads: np.ndarray,
    marks: np.ndarray,
    enough: int,
) -> tuple[int, int]:
    for sentence in range(first, len(lengths)):
        n = lengths[sentence]
        low, high = 0.0, -np.inf
        for arc in range(offsets[start], offsets[start + n]):
            low, high = min(low, scores[arc]), max(high, scores[arc])
        for word in range(n):
            row = word * (n + 1)
            for head in range(n + 1):
                dense[row + head] = -1e-3 - 1e-6 * abs(word + 1 - head)
            for arc in range(offsets[start + word], offsets[start + word + 1]):
                score = (scores[arc] - low) / (high - low or 1.0)
                if score > dense[row + arc_heads[arc]]:
                    dense[row + arc_heads[arc]] = score
        if not _best_heads_suffice(dense, heads[start : start + n], marks, enough):
            return sentence, start
        start += n
    return len(lengths), start


@in_place
def _best_heads_suffice(
    dense: np.ndarray, heads: np.ndarray, marks: np.ndarray, enough: int
) -> bool:
    """Writes each word's best head, and overwrites the impossible arcs in `dense`."""
    n = len(heads)
    for word in range(n):
        row = dense[word * (n + 1) :]
        for head in range(n + 1):
            row[head] = row[head] if row[head] > _IMPOSSIBLE else _IMPOSSIBLE
        row[word + 1] = _IMPOSSIBLE
        heads[word], marks[word + 1] = largest(row[: n + 1]), 0
    if enough == _NEVER or not _is_tree(heads, marks):
        return n == 0
    return enough == _ANY_TREE or not _arcs_cross(heads)


@in_place
def _arcs_cross(heads: np.ndarray) -> bool:
    for word in range(1, len(heads) + 1):
        head = np.int64(heads[word - 1])
        low, high = (head, word) if head < word else (word, head)
        for inner in range(low + 1, high):
            if heads[inner - 1] < low or heads[inner - 1] > high:
                return True
    return False


@in_place
def _is_tree(heads: np.ndarray, reached_from: np.ndarray) -> bool:
    """`reached_from` starts at 0 for each word."""
    roots = 0
    for start in range(1, len(heads) + 1):
        roots += heads[start - 1] == 0
        word = start
        while word and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if word and reached_from[word] == start:
            return False
    return roots == 1
