"""Trees from arrays into Docs and back. spaCy's heads are offsets, and its root is `ROOT`."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from spacy.attrs import DEP, HEAD
from spacy.strings import get_string_id

from spacy_ensemble.blending.candidates import FALLBACK_LABEL
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.compiling import deferred
from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.docs.hidden_arcs import (
    forget_hidden_arcs,
    keep_hidden_arcs,
    with_hidden_arcs,
)
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.noun_chunks import UDNounChunks, use_noun_chunks
from spacy_ensemble.text.sentences import START
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL

DOC_ROOT_LABEL = "ROOT"


def write_tree(words: Words, tree: Vote, with_confidence: bool = True) -> None:
    """Set `head`, `dep` and `arc_confidence`. Open heads leave their tokens unparsed."""
    names = (*tree.label_names, FALLBACK_LABEL, DOC_ROOT_LABEL, "")
    table, unclear = np.empty((len(tree), 2), np.int64), np.empty(len(words.lengths), np.int64)
    arcs = np.ascontiguousarray(tree.heads, np.int32), np.ascontiguousarray(tree.labels, np.int32)
    count = _as_offsets(*arcs, words.lengths, words.tokens, len(names) - 2, table, unclear)
    if not words.is_plain:
        keep_hidden_arcs(words, tree)
        table = np.stack(_for_all_tokens(words, table[:, 0], table[:, 1], len(names) - 3), axis=1)
    table[:, 1] = _label_hashes(words, names, table[:, 1])
    words.write_tokens([HEAD, DEP], table)
    if words.has_fused_tokens:
        words.write_sentences()
    elif count:
        words.write_sentences(in_docs_of=unclear[:count])
    for doc in words.docs:
        if not isinstance(doc.noun_chunks_iterator, UDNounChunks):
            use_noun_chunks(doc)
    if with_confidence:
        words.set_extension(CONFIDENCE, tree.probs[:, 0].tolist())


def clear_tree(words: Words) -> None:
    """Leave only the sentence boundaries."""
    words.write_tokens([HEAD, DEP], np.zeros((words.token_offsets[-1], 2), np.int64))
    words.write_sentences()
    forget_hidden_arcs(words)


def read_tree(words: Words) -> Vote:
    """The parse that the Docs have now."""
    offsets, label_hashes = words.read_tokens([HEAD, DEP]).T
    token_heads = np.where(
        label_hashes != 0, np.arange(len(offsets)) + offsets.view(np.int64), NO_HEAD
    )
    distinct, classes = numbered(label_hashes.tolist())
    labels = list(map(words.strings(distinct).__getitem__, classes.tolist()))
    vote = vote_from_tokens(words, token_heads, labels, np.ones(len(labels)))
    return with_hidden_arcs(words, vote) if words.has_fused_tokens else vote


def vote_from_tokens(
    words: Words, token_heads: np.ndarray, labels: Sequence[str], probs: np.ndarray
) -> Vote:
    """Open boundaries are settled by these heads; an arc that leaves its sentence is dropped."""
    word_of_token = np.append(words.shown, NO_HEAD)
    heads = token_heads[words.tokens]
    # A word that hangs on whitespace takes that token's place.
    for word in np.flatnonzero((heads >= 0) & (word_of_token[heads] < 0)).tolist():
        above = token_heads[heads[word]]
        heads[word] = words.tokens[word] if above == heads[word] else above
    head_words = word_of_token[heads]
    if words.has_open_boundaries:
        words.decide_sentences(_unspanned(head_words))
    starts = words.sentence_starts
    is_inside = (head_words >= 0) & (starts[head_words] == starts)
    is_root = head_words == np.arange(len(words))
    local = np.where(is_root, 0, np.where(is_inside, head_words - starts + 1, NO_HEAD))
    names = [labels[token] or "_" for token in words.tokens.tolist()]
    names = [
        ROOT_LABEL if root or name == DOC_ROOT_LABEL else name
        for root, name in zip(is_root.tolist(), names, strict=True)
    ]
    for word in np.flatnonzero((heads == words.tokens) & ~is_root).tolist():
        names[word] = FALLBACK_LABEL  # the root token's other words hang on the one that it shows
    return Vote.from_tree(
        local.tolist(), names, (probs[words.tokens] * (local != NO_HEAD)).tolist()
    )


def _label_hashes(words: Words, names: tuple[str, ...], labels: np.ndarray) -> np.ndarray:
    """The names are made known to the Docs' own string stores."""
    for vocab in words.vocabs:
        for label in set(labels.tolist()):
            vocab.strings.add(names[label])
    return _hashes(names)[labels]


@lru_cache(maxsize=64)
def _hashes(names: tuple[str, ...]) -> np.ndarray:
    return np.array(list(map(get_string_id, names)), np.uint64).view(np.int64)


@deferred
def _as_offsets(
    heads: np.ndarray,
    labels: np.ndarray,
    lengths: np.ndarray,
    tokens: np.ndarray,
    root_label: int,
    table: np.ndarray,
    unclear: np.ndarray,
) -> int:
    """Each word's way to its head in tokens, and its label; an open head's follows the root's.

    spaCy derives sentence starts from the heads, in too few passes for some crossing arcs. One is
    enough if the way from the first word to the only root leads rightwards. `unclear` gets a token
    of each other sentence, and they are counted.
    """
    start = count = 0
    for sentence in range(len(lengths)):
        on_way, tops = start, 0
        for word in range(start, start + lengths[sentence]):
            head = heads[word, 0]
            table[word, 0] = tokens[start + head - 1] - tokens[word] if head > 0 else 0
            table[word, 1] = labels[word, 0] if head > 0 else root_label + (head == NO_HEAD)
            tops += head <= 0
            if word == on_way and head > 0:
                on_way = start + head - 1
        if tops != 1 or heads[on_way, 0] != 0:
            unclear[count] = tokens[start]
            count += 1
        start += lengths[sentence]
    return count


def _unspanned(head_words: np.ndarray) -> np.ndarray:
    """Whether no arc joins the words before each word with the rest."""
    places = np.arange(len(head_words))
    other = np.where(head_words >= 0, head_words, np.maximum(places - 1, 0))
    reach = np.zeros(len(places) + 1, int)
    np.add.at(reach, np.minimum(places, other) + 1, 1)
    np.add.at(reach, np.maximum(places, other) + 1, -1)
    return reach.cumsum()[:-1] == 0


def _for_all_tokens(
    words: Words, offsets: np.ndarray, labels: np.ndarray, fallback: int
) -> tuple[np.ndarray, np.ndarray]:
    """Whitespace hangs on the word before it in its sentence, or else on the one after."""
    tokens = np.arange(words.token_offsets[-1])
    is_start = words.token_starts == START
    sentence = np.append(is_start.cumsum(), 0)
    padded = np.append(words.tokens, -1)  # both ends lead to sentence 0, which no token is in
    following = words.tokens.searchsorted(tokens)
    before, after = padded[following - 1], padded[following]
    target = np.select(
        [sentence[before] == sentence[tokens], sentence[after] == sentence[tokens]],
        [before, after],
        np.flatnonzero(is_start)[sentence[tokens] - 1],
    )
    all_offsets, all_labels = target - tokens, fallback + (target == tokens)
    shown = words.shown
    has_word = shown >= 0
    all_offsets[has_word], all_labels[has_word] = offsets[shown[has_word]], labels[shown[has_word]]
    return all_offsets, all_labels
