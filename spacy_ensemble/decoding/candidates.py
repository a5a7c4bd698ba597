"""Turns scores into each word's few likeliest arcs."""

import math

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.treebank import NO_HEAD

Table = tuple[np.ndarray, np.ndarray, np.ndarray]  # heads, labels, probs: [words, CANDIDATES]

CANDIDATES = 4  # kept for each word
NEGLIGIBLE = 0.01
_LOG_NEGLIGIBLE = -7.0  # below the best score; the exponential is not worth computing


def empty_table(words: int) -> Table:
    shape = (words, CANDIDATES)
    heads = np.empty(shape, np.int32)
    heads.fill(NO_HEAD)
    return heads, np.zeros(shape, np.int32), np.zeros(shape, np.float32)


def likely_arcs(
    probs: np.ndarray, lengths: np.ndarray, tree: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words, heads and probabilities of the arcs worth labelling, those of `tree` first."""
    room = len(tree) * CANDIDATES
    words, heads, kept = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, "f")
    count = _find_likely_arcs(probs, lengths, tree, words, heads, kept)
    return words[:count], heads[:count], kept[:count]


def label_arcs(
    words: np.ndarray,
    heads: np.ndarray,
    head_probs: np.ndarray,
    label_scores: np.ndarray,
    root_labels: np.ndarray,
    word_count: int,
) -> Table:
    """From what `likely_arcs` gave. Overwrites `label_scores`."""
    table = empty_table(word_count)
    _label_arcs(words, heads, head_probs, label_scores, root_labels, table)
    return table


def pool_classes(
    scores: np.ndarray,
    group_of_class: np.ndarray,
    group_heads: np.ndarray,
    group_labels: np.ndarray,
) -> Table:
    """As `label_arcs`, when each class stands for the head and label of its group."""
    table, probs = empty_table(len(scores)), np.zeros(len(group_heads), np.float32)
    _pool_classes(scores, group_of_class, group_heads, group_labels, probs, table)
    return table


@deferred
def _find_likely_arcs(
    probs: np.ndarray,
    lengths: np.ndarray,
    tree: np.ndarray,
    words: np.ndarray,
    heads: np.ndarray,
    kept: np.ndarray,
) -> int:
    word, count = 0, len(tree)
    for sentence in range(len(lengths)):
        for position in range(lengths[sentence]):
            words[word], heads[word] = word, tree[word]
            kept[word] = probs[sentence, position, tree[word]]
            first = count
            for head in range(lengths[sentence] + 1):
                prob = probs[sentence, position, head]
                if prob < 2 * NEGLIGIBLE or head == tree[word] or head == position + 1:
                    continue
                place = count
                if count - first < CANDIDATES - 1:
                    count += 1
                else:
                    place = _smallest(kept, first, count)
                    if prob < kept[place]:
                        continue
                words[place], heads[place], kept[place] = word, head, prob
            word += 1
    return count


@in_place
def _label_arcs(
    words: np.ndarray,
    heads: np.ndarray,
    head_probs: np.ndarray,
    label_scores: np.ndarray,
    root_labels: np.ndarray,
    table: Table,
) -> None:
    for arc in range(len(words)):
        probs = label_scores[arc]
        best = label_softmax(probs, root_labels, heads[arc] == 0)
        choice = best if arc == words[arc] else -1
        offer_labels(table, words[arc], heads[arc], head_probs[arc], probs, choice)


@in_place
def _pool_classes(
    scores: np.ndarray,
    group_of_class: np.ndarray,
    group_heads: np.ndarray,
    group_labels: np.ndarray,
    probs: np.ndarray,
    table: Table,
) -> None:
    for word in range(len(scores)):
        classes = scores[word]
        best, total = classes[largest(classes)], np.float32(0)
        for index in range(len(classes)):
            if classes[index] > best + _LOG_NEGLIGIBLE:
                weight = math.exp(classes[index] - best)
                probs[group_of_class[index]] += weight
                total += weight
        choice = largest(probs)
        for group in range(len(probs)):
            if probs[group] >= NEGLIGIBLE * total or group == choice:
                prob = probs[group] / total
                _offer(table, word, group_heads[group], group_labels[group], prob, group == choice)
            probs[group] = 0


@in_place
def label_softmax(scores: np.ndarray, root_labels: np.ndarray, is_root_arc: bool) -> int:
    """`softmax` over the labels that fit the arc."""
    for label in range(len(scores)):
        scores[label] = scores[label] if root_labels[label] == is_root_arc else np.float32(-np.inf)
    return softmax(scores)


@in_place
def softmax(scores: np.ndarray) -> int:
    """Returns the place of the best."""
    place = largest(scores)
    best, total = scores[place], np.float32(0)
    for index in range(len(scores)):
        gap = scores[index] - best
        scores[index] = 0
        if gap > _LOG_NEGLIGIBLE:
            scores[index] = math.exp(gap)
            total += scores[index]
    scale = np.float32(1) / total
    for index in range(len(scores)):
        scores[index] *= scale
    return place


@in_place
def offer_labels(
    table: Table, word: int, head: int, head_prob: float, probs: np.ndarray, choice: int
) -> None:
    """Keep the arc with its likeliest labels. `choice` is its label in the tree, or -1."""
    for label in range(len(probs)):
        if label == choice or head_prob * probs[label] >= NEGLIGIBLE:
            _offer(table, word, head, label, head_prob * probs[label], label == choice)


@in_place
def largest(scores: np.ndarray) -> int:
    """Quicker to compile and to run than `argmax`, which looks out for NaN."""
    place, best = 0, scores[0]
    for index in range(1, len(scores)):
        is_better = scores[index] > best
        place, best = index if is_better else place, scores[index] if is_better else best
    return place


@in_place
def _smallest(scores: np.ndarray, start: int, end: int) -> int:
    place = start
    for index in range(start + 1, end):
        if scores[index] < scores[place]:
            place = index
    return place


@in_place
def _offer(table: Table, word: int, head: int, label: int, prob: float, is_choice: bool) -> None:
    """Keep the arc if it is the word's choice or beats one of its alternatives."""
    heads, labels, probs = table
    column = 0 if is_choice else _smallest(probs[word], 1, CANDIDATES)
    if is_choice or prob >= probs[word, column]:
        heads[word, column], labels[word, column], probs[word, column] = head, label, prob
