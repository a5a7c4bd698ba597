"""Ways to deal sentences into folds."""

import random
from typing import Literal

from spacy_ensemble.errors import InputError

Partition = Literal["round-robin", "random", "contiguous"]


def assign_folds(
    sentences: int, folds: int, partition: Partition = "round-robin", seed: int = 0
) -> list[int]:
    """The fold of each sentence. Fold sizes differ by one at most."""
    if not 2 <= folds <= sentences:
        raise InputError(f"cannot make {folds} folds of {sentences} sentences")
    assignment = [sentence % folds for sentence in range(sentences)]
    if partition == "random":
        random.Random(seed).shuffle(assignment)
    elif partition == "contiguous":
        assignment.sort()
    return assignment
