"""Runs a decoder, chosen by name, over many sentences in one compiled call."""

import numpy as np

from spacy_ensemble.compiling import compiled
from spacy_ensemble.decoding.attardi import attardi
from spacy_ensemble.decoding.chu_liu_edmonds import chu_liu_edmonds
from spacy_ensemble.decoding.eisner import eisner
from spacy_ensemble.decoding.rearrangement import rearrange
from spacy_ensemble.errors import InputError

DECODERS = ("cle", "eisner", "attardi", "rearrange")
_EISNER, _ATTARDI, _REARRANGE = range(1, len(DECODERS))
_IMPOSSIBLE = -1e6  # finite, so that sums of scores stay comparable


def decoder_number(name: str) -> int | None:
    """None for the default, which spares numba from compiling the others."""
    if name not in DECODERS:
        raise InputError(f"unknown decoder {name!r}; choose from {', '.join(DECODERS)}")
    return DECODERS.index(name) or None


def decode(
    scores: np.ndarray, decoder: str = "cle", siblings: np.ndarray | None = None
) -> np.ndarray:
    """The heads of one sentence. Only `eisner` and `rearrange` can use `siblings`."""
    if siblings is None:
        return decode_padded(scores[None], np.array([len(scores)]), decoder)
    return _decode_one(np.array(scores, np.float32), siblings, decoder_number(decoder))


def decode_padded(scores: np.ndarray, lengths: np.ndarray, decoder: str = "cle") -> np.ndarray:
    """The heads of all words, end to end, from `scores[sentence, word, head]`."""
    scores = np.ascontiguousarray(scores, np.float32)
    return _decode_padded(scores, np.asarray(lengths, np.int64), decoder_number(decoder))


def decode_sparse(
    lengths: np.ndarray, offsets: np.ndarray, heads: np.ndarray, scores: np.ndarray, decoder: str
) -> np.ndarray:
    """The heads of all words, when word `w` has the arcs `offsets[w]:offsets[w + 1]`.

    Arcs that are not listed rank below all listed ones, the shorter the better.
    """
    scores = np.ascontiguousarray(scores, np.float32)
    return _decode_sparse(lengths, offsets, heads, scores, decoder_number(decoder))


@compiled
def _decode_padded(scores: np.ndarray, lengths: np.ndarray, decoder: int | None) -> np.ndarray:
    heads = np.empty(lengths.sum(), np.int32)
    no_siblings = np.empty((0, 0, 0), np.float32)
    start = 0
    for sentence, n in enumerate(lengths):
        arcs = scores[sentence, :n, : n + 1].copy()
        heads[start : start + n] = _decode_one(arcs, no_siblings, decoder)
        start += n
    return heads


@compiled
def _decode_sparse(
    lengths: np.ndarray,
    offsets: np.ndarray,
    heads: np.ndarray,
    scores: np.ndarray,
    decoder: int | None,
) -> np.ndarray:
    result = np.empty(lengths.sum(), np.int32)
    no_siblings = np.empty((0, 0, 0), np.float32)
    start = 0
    for n in lengths:
        listed = scores[offsets[start] : offsets[start + n]]
        low, high = (min(listed.min(), 0.0), listed.max()) if len(listed) else (0.0, 0.0)
        spread = high - low or 1.0
        dense = np.empty((n, n + 1), np.float32)
        for word in range(n):
            for head in range(n + 1):
                dense[word, head] = -1e-3 - 1e-6 * abs(word + 1 - head)
            for arc in range(offsets[start + word], offsets[start + word + 1]):
                score = (scores[arc] - low) / spread
                dense[word, heads[arc]] = max(dense[word, heads[arc]], score)
        result[start : start + n] = _decode_one(dense, no_siblings, decoder)
        start += n
    return result


@compiled
def _decode_one(scores: np.ndarray, siblings: np.ndarray, decoder: int | None) -> np.ndarray:
    """Overwrites the impossible arcs in `scores`."""
    n = len(scores)
    heads = np.zeros(n, np.int32)
    for word in range(n):
        best = -np.inf
        for head in range(n + 1):
            if head == word + 1 or not scores[word, head] > _IMPOSSIBLE:
                scores[word, head] = _IMPOSSIBLE
            if head != word + 1 and scores[word, head] > best:
                best, heads[word] = scores[word, head], head
    if decoder is None:
        return heads if _is_tree(heads) else chu_liu_edmonds(scores)
    if decoder == _ATTARDI:
        return attardi(scores)
    if not len(siblings) and _is_tree(heads) and not _arcs_cross(heads):
        return heads
    heads = eisner(scores, siblings)
    return heads if decoder == _EISNER else rearrange(heads, scores, siblings)


@compiled
def _arcs_cross(heads: np.ndarray) -> bool:
    for word in range(1, len(heads) + 1):
        low, high = min(word, heads[word - 1]), max(word, heads[word - 1])
        for inner in range(low + 1, high):
            if not low <= heads[inner - 1] <= high:
                return True
    return False


@compiled
def _is_tree(heads: np.ndarray) -> bool:
    reached_from = np.zeros(len(heads) + 1, np.int32)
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
