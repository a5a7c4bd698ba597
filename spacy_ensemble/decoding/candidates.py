"""Turns scores into each word's few likeliest arcs."""

import numpy as np
from numba import njit

from spacy_ensemble.treebank import NO_HEAD

CANDIDATES = 4  # kept for each word
NEGLIGIBLE = 0.01


@njit(cache=True)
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
            row = probs[sentence, position, : length + 1].copy()
            words[word], heads[word], kept[word] = word, tree[word], row[tree[word]]
            row[tree[word]] = row[position + 1] = 0
            for _ in range(CANDIDATES - 1):
                head = np.argmax(row)
                if row[head] < 2 * NEGLIGIBLE:
                    break
                words[count], heads[count], kept[count] = word, head, row[head]
                row[head] = 0
                count += 1
            word += 1
    return words[:count], heads[:count], kept[:count]


@njit(cache=True)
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


@njit(cache=True, inline="always")
def offer_labels(
    table: tuple, word: int, head: int, head_prob: float, probs: np.ndarray, is_choice: bool
) -> None:
    """Keep the arc with its likeliest labels. Overwrites `probs`."""
    for rank in range(CANDIDATES):
        label = np.argmax(probs)
        if not _offer(table, word, head, label, head_prob * probs[label], is_choice and rank == 0):
            break
        probs[label] = 0


@njit(cache=True)
def pool_classes(
    scores: np.ndarray, group_of_class: np.ndarray, group_heads: np.ndarray, group_labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `label_arcs`, when each class stands for the head and label of its group."""
    table = empty_table(len(scores))
    probs = np.empty(len(group_heads), np.float32)
    for word in range(len(scores)):
        best, total = scores[word].max(), np.float32(0)
        probs[:] = 0
        for index in range(scores.shape[1]):
            if scores[word, index] > best - 8:
                weight = np.exp(scores[word, index] - best)
                probs[group_of_class[index]] += weight
                total += weight
        for rank in range(CANDIDATES):
            group = np.argmax(probs)
            if not _offer(table, word, group_heads[group], group_labels[group], probs[group] / total, rank == 0):
                break
            probs[group] = 0
    return table


@njit(cache=True)
def empty_table(words: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    shape = (words, CANDIDATES)
    return np.full(shape, NO_HEAD, np.int32), np.zeros(shape, np.int32), np.zeros(shape, np.float32)


@njit(cache=True, inline="always")
def softmax(scores: np.ndarray) -> None:
    best, total = scores.max(), np.float32(0)
    for index in range(len(scores)):
        gap = scores[index] - best
        scores[index] = np.exp(gap) if gap > -12 else 0
        total += scores[index]
    for index in range(len(scores)):
        scores[index] /= total


@njit(cache=True, inline="always")
def _offer(table: tuple, word: int, head: int, label: int, prob: float, is_choice: bool) -> bool:
    """Keep the arc if it is the word's choice or beats one of its alternatives."""
    heads, labels, probs = table
    column = 0
    if not is_choice:
        column = 1 + np.argmin(probs[word, 1:])
        if prob < max(NEGLIGIBLE, probs[word, column]):
            return False
    heads[word, column], labels[word, column], probs[word, column] = head, label, prob
    return True
