"""The arcs that tokens cannot show: those from and to the other words of a fused token."""

from bisect import bisect_left

import numpy as np

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.pipeline.docs.attributes import show_cells
from spacy_ensemble.pipeline.docs.keys import (
    DEPENDENTS,
    FORMAT_1_HEADS,
    HEADS,
    LABELS,
    SHOWN,
    SUPERTAG,
)
from spacy_ensemble.pipeline.docs.values import set_value
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import NO_HEAD


def keep_hidden_arcs(words: Words, tree: Vote) -> None:
    """Each fused token gets to show its highest word, whose arc cannot close a cycle."""
    if not words.has_fused_tokens:
        return
    head_words, labels = _head_words(words, tree.heads[:, 0]), tree.tree_labels
    heads, depths, starts = head_words.tolist(), _climb(head_words)[0].tolist(), words.spans[0]
    place_in_token = (np.arange(len(words)) - words.tokens.searchsorted(words.tokens)).tolist()
    forget_hidden_arcs(words)
    for token, (details, first, size) in words.details.items():
        members = range(first, first + size)
        if (highest := min(members, key=depths.__getitem__) - first) != details.get(SHOWN):
            details[SHOWN] = highest
            show_cells(words.token(token), details)
            if SUPERTAG in details:
                set_value(SUPERTAG, words.token(token), details[SUPERTAG][highest])
        details[LABELS] = labels[first : first + size]
        details[HEADS] = [
            None if head < 0 else (starts[head] - starts[first], place_in_token[head])
            for head in heads[first : first + size]
        ]
    is_shown = words.shown[words.tokens] == np.arange(len(words))
    for word in np.flatnonzero(is_shown & (head_words >= 0) & ~is_shown[head_words]).tolist():
        head = heads[word]
        details = words.details[int(words.tokens[head])].values
        details.setdefault(DEPENDENTS, []).append(
            (starts[word] - starts[head], place_in_token[head])
        )


def forget_hidden_arcs(words: Words) -> None:
    for details, _, _ in words.details.values():
        for name in (HEADS, LABELS, DEPENDENTS, FORMAT_1_HEADS):
            details.pop(name, None)


def with_hidden_arcs(words: Words, shown: Vote) -> Vote:
    """`shown` gives each word its token's arc. Kept arcs count where the Docs still fit them."""
    heads, labels, starts = shown.tree_heads, shown.tree_labels, words.spans[0]
    sentence_starts, lengths = words.sentence_starts, words.lengths.repeat(words.lengths)
    word_shown = words.shown[words.tokens].tolist()
    for details, first, size in words.details.values():
        base, end = int(sentence_starts[first]), int(sentence_starts[first] + lengths[first])

        def find(
            distance: int, place: int, at: int = starts[first], base: int = base, end: int = end
        ) -> int | None:
            word = bisect_left(starts, at + distance, base, end) + place
            return word if word < end and starts[word] == at + distance else None

        for distance, place in details.get(DEPENDENTS, ()):
            word = find(distance, 0)
            if word is not None and heads[word_shown[word]] == word_shown[first] - base + 1:
                heads[word_shown[word]] = first + place - base + 1
        for word, arc in enumerate(details.get(HEADS, ()), first):
            head = find(*arc) if arc else None
            if word != word_shown[word] and (head is not None or not arc):
                heads[word] = NO_HEAD if head is None else head - base + 1
                labels[word] = details[LABELS][word - first]
        if max(details.get(FORMAT_1_HEADS, [end + 1])) <= end - base:
            heads[first : first + size] = details[FORMAT_1_HEADS]
            labels[first : first + size] = details[LABELS]
    in_cycle = _climb(_head_words(words, np.array(heads)))[1]
    if in_cycle.any():  # the tokens' heads were edited
        plain_heads, plain_labels = shown.tree_heads, shown.tree_labels
        for word in np.flatnonzero(np.isin(sentence_starts, sentence_starts[in_cycle])).tolist():
            heads[word], labels[word] = plain_heads[word], plain_labels[word]
    return Vote.from_tree(heads, labels)


def _head_words(words: Words, heads: np.ndarray) -> np.ndarray:
    """Numbered through the batch. A root is its own head, and an open head is -1."""
    head_words = np.where(heads > 0, words.sentence_starts + heads - 1, NO_HEAD)
    return np.where(heads == 0, np.arange(len(heads)), head_words)


def _climb(head_words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each word's depth, and whether it leads into a cycle. Each step doubles the reach."""
    places = np.arange(len(head_words))
    above = np.where(head_words < 0, places, head_words)
    is_top = above == places
    depths = (~is_top).astype(np.int64)
    for _ in range(len(places).bit_length()):
        if is_top[above].all():
            break
        depths, above = depths + depths[above], above[above]
    return depths, ~is_top[above]
