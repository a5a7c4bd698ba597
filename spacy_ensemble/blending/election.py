"""From scored candidates to one labelled tree for each sentence."""

from dataclasses import dataclass

import numpy as np

from spacy_ensemble.blending.candidates import FALLBACK_LABEL, Candidates
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.compiling import deferred
from spacy_ensemble.decoding import decode_sparse
from spacy_ensemble.evaluation.attachment import base_label_ids
from spacy_ensemble.treebank import ROOT_LABEL

NO_CANDIDATE = -1
_TIE_STEP = 1e-5  # of a score; ties go to the earlier member


@dataclass
class Outcome:
    tree: Vote  # its probabilities are the winners' shares of the vote
    winners: np.ndarray  # each word's candidate, or NO_CANDIDATE where the tree forced another arc
    shares: np.ndarray  # of each candidate


def elect(candidates: Candidates, scores: np.ndarray, labels_add_up: bool, decoder: str) -> Outcome:
    """A head is worth the sum over its labels if `labels_add_up`, else its best label."""
    offsets, names = candidates.offsets, candidates.label_names
    pooled = np.empty((3, len(scores)), np.float32)
    label_scores, arc_scores, shares = pooled[0], pooled[1], pooled[2]
    _pool(
        offsets,
        candidates.heads,
        candidates.labels,
        base_label_ids(names),
        np.ascontiguousarray(scores, np.float32),
        labels_add_up,
        label_scores,
        arc_scores,
        shares,
    )
    heads = decode_sparse(candidates.ballot.lengths, offsets, candidates.heads, arc_scores, decoder)
    winners, labels = np.empty(len(heads), np.int64), np.empty(len(heads), np.int32)
    probs = np.zeros(len(heads), np.float32)
    _choose_labels(
        offsets,
        candidates.heads,
        candidates.labels,
        label_scores,
        shares,
        heads,
        names.index(ROOT_LABEL),
        names.index(FALLBACK_LABEL),
        winners,
        labels,
        probs,
    )
    return Outcome(Vote(heads[:, None], labels[:, None], probs[:, None], names), winners, shares)


@deferred
def _pool(
    offsets: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    bases: np.ndarray,
    scores: np.ndarray,
    labels_add_up: bool,
    label_scores: np.ndarray,
    arc_scores: np.ndarray,
    shares: np.ndarray,
) -> None:
    for word in range(len(offsets) - 1):
        start, end = offsets[word], offsets[word + 1]
        total = 0.0
        for one in range(start, end):
            total += max(scores[one], 0)
        for one in range(start, end):
            for_head = for_base_label = 0.0
            for other in range(start, end):
                if heads[other] == heads[one]:
                    for_head += scores[other]
                    for_base_label += scores[other] * (bases[labels[other]] == bases[labels[one]])
            if not labels_add_up:
                for_head = scores[one]
                for_base_label = scores[one]
            lateness = _TIE_STEP * (one - start) * abs(for_head)
            arc_scores[one] = for_head - lateness
            # Subtypes first stand together against other labels, then against each other.
            label_scores[one] = for_base_label + 1e-3 * scores[one] - lateness
            shares[one] = max(scores[one], 0) / max(total, 1.0)


@deferred
def _choose_labels(
    offsets: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    scores: np.ndarray,
    shares: np.ndarray,
    tree: np.ndarray,
    root_label: int,
    fallback_label: int,
    winners: np.ndarray,
    chosen: np.ndarray,
    probs: np.ndarray,
) -> None:
    for word in range(len(tree)):
        head = tree[word]
        best = best_elsewhere = NO_CANDIDATE
        for one in range(offsets[word], offsets[word + 1]):
            if head and (labels[one] == root_label or heads[one] == 0):
                continue
            if heads[one] == head and (best < 0 or scores[one] > scores[best]):
                best = one
            if best_elsewhere < 0 or scores[one] > scores[best_elsewhere]:
                best_elsewhere = one
        winners[word] = best
        if best >= 0:
            chosen[word], probs[word] = labels[best], shares[best]
        elif head == 0:
            chosen[word] = root_label
        else:
            chosen[word] = labels[best_elsewhere] if best_elsewhere >= 0 else fallback_label
