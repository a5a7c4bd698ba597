"""Ways to deal sentences into folds."""

import random
from collections.abc import Sequence
from typing import Literal

from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank.sentence import NO_HEAD, Sentence

Partition = Literal["round-robin", "random", "contiguous"]

_HELD_OUT_EVERY = 12
_MOST_HELD_OUT = 1000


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


def hold_out(sentences: Sequence[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """The rest, and a twelfth of the whole trees, up to about a thousand."""
    whole = [number for number, sentence in enumerate(sentences) if NO_HEAD not in sentence.heads]
    held = set(whole[:: max(_HELD_OUT_EVERY, len(whole) // _MOST_HELD_OUT)])
    rest = [sentence for number, sentence in enumerate(sentences) if number not in held]
    return rest, [sentences[number] for number in sorted(held)]
