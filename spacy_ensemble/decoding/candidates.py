"""Turns scores into each word's few likeliest arcs."""

import numpy as np

from spacy_ensemble.compiling import compiled
from spacy_ensemble.treebank import NO_HEAD

CANDIDATES = 4  # kept for each word
NEGLIGIBLE = 0.01
_LOG_NEGLIGIBLE = -7.0  # below the best score; the exponential is not worth computing


@compiled
def likely_arcs(
    probs: np.ndarray, lengths: np.ndarray, tree: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words, heads and probabilities of the arcs worth labelling, those of `tree` first."""
    words = np.empty(len(tree) * CANDIDATES, np.int64)
    heads = np.empty(len(words), np.int64)
    kept = np.empty(len(words), np.float32)
    word, count = 0, len(tree)
    for sentence, length in enumerate(lengths):
        for position in range(length):
            words[word], heads[word] = word, tree[word]
            kept[word] = probs[sentence, position, tree[word]]
            first = count
            for head in range(length + 1):
                prob = probs[sentence, position, head]
                if prob < 2 * NEGLIGIBLE or head == tree[word] or head == position + 1:
                    continue
                place = count
                if count - first < CANDIDATES - 1:
                    count += 1
                else:
                    place = first + int(np.argmin(kept[first:count]))
                    if prob < kept[place]:
                        continue
                words[place], heads[place], kept[place] = word, head, prob
            word += 1
    return words[:count], heads[:count], kept[:count]


@compiled
def label_arcs(
    words: np.ndarray,
    heads: np.ndarray,
    head_probs: np.ndarray,
    label_scores: np.ndarray,
    root_labels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Heads, labels and probabilities, `[words, CANDIDATES]`, from what `likely_arcs` gave."""
    table = empty_table(words.max() + 1)
    probs = np.empty(len(root_labels), np.float32)
    for arc in range(len(words)):
        for label in range(len(probs)):
            fits = root_labels[label] == (heads[arc] == 0)
            probs[label] = label_scores[arc, label] if fits else -np.inf
        softmax(probs)
        offer_labels(table, words[arc], heads[arc], head_probs[arc], probs, arc == words[arc])
    return table


@compiled(inline="always")
def offer_labels(
    table: tuple, word: int, head: int, head_prob: float, probs: np.ndarray, is_choice: bool
) -> None:
    """Keep the arc with its likeliest labels."""
    best = np.argmax(probs) if is_choice else -1
    if is_choice:
        _offer(table, word, head, best, head_prob * probs[best], True)
    for label in range(len(probs)):
        if head_prob * probs[label] >= NEGLIGIBLE and label != best:
            _offer(table, word, head, label, head_prob * probs[label], False)


@compiled
def pool_classes(
    scores: np.ndarray,
    group_of_class: np.ndarray,
    group_heads: np.ndarray,
    group_labels: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `label_arcs`, when each class stands for the head and label of its group."""
    table = empty_table(len(scores))
    probs = np.empty(len(group_heads), np.float32)
    for word in range(len(scores)):
        best, total = _largest(scores[word]), np.float32(0)
        probs[:] = 0
        for index in range(scores.shape[1]):
            if scores[word, index] > best + _LOG_NEGLIGIBLE:
                weight = np.exp(scores[word, index] - best)
                probs[group_of_class[index]] += weight
                total += weight
        choice = np.argmax(probs)
        for group in range(len(probs)):
            if probs[group] >= NEGLIGIBLE * total or group == choice:
                prob = probs[group] / total
                _offer(table, word, group_heads[group], group_labels[group], prob, group == choice)
    return table


@compiled
def empty_table(words: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shape = (words, CANDIDATES)
    return np.full(shape, NO_HEAD, np.int32), np.zeros(shape, np.int32), np.zeros(shape, np.float32)


@compiled(inline="always")
def softmax(scores: np.ndarray) -> None:
    best, total = _largest(scores), np.float32(0)
    for index in range(len(scores)):
        gap = scores[index] - best
        scores[index] = np.exp(gap) if gap > _LOG_NEGLIGIBLE else 0
        total += scores[index]
    scale = np.float32(1) / total
    for index in range(len(scores)):
        scores[index] *= scale


@compiled(inline="always")
def _largest(scores: np.ndarray) -> np.float32:
    """Several times as fast as `max`, which looks out for NaN."""
    best = scores[0]
    for index in range(1, len(scores)):
        best = scores[index] if scores[index] > best else best
    return best


@compiled(inline="always")
def _offer(table: tuple, word: int, head: int, label: int, prob: float, is_choice: bool) -> None:
    """Keep the arc if it is the word's choice or beats one of its alternatives."""
    heads, labels, probs = table
    column = 0
    if not is_choice:
        column = 1
        for other in range(2, CANDIDATES):
            if probs[word, other] < probs[word, column]:
                column = other
        if prob < probs[word, column]:
            return
    heads[word, column], labels[word, column], probs[word, column] = head, label, prob
