"""What the two traditional parsers share: hashed templates and averaged weights."""

from dataclasses import dataclass

import numpy as np
import torch

from spacy_ensemble.compiling import compiled
from spacy_ensemble.models.inputs import Inputs
from spacy_ensemble.models.word_features import hash_strings

ATTRIBUTES = ("form", "suffix", "ending", "tag", "upos", "stacked")
MARGIN = 4.0  # at this scale, a softmax over the scores gives usable probabilities
_LARGEST_STEP = 0.05


@dataclass(frozen=True)
class LinearSettings:
    features: tuple[str, ...] = ("upos", "tag")
    table_bits: int = 22
    decoder: str = "cle"  # for the graph parser
    reverse: bool = False  # these two for the transition parser
    beam_width: int = 1


def word_ids(inputs: Inputs) -> torch.Tensor:
    """`[words, attributes]`."""
    forms = [form.lower() for form in inputs.forms]
    endings = [form[-2:] for form in forms]
    tags = inputs.categories
    stacked = [tags[name] for name in tags if name not in ("upos", "tag")]
    columns = [
        forms,
        [form[-4:] for form in forms],
        endings,
        tags.get("tag", endings),
        tags.get("upos", endings),
        list(map("\t".join, zip(*stacked, strict=True))) or [""] * len(forms),
    ]
    return torch.from_numpy(np.stack([hash_strings(column) for column in columns], axis=1))


def with_root_and_no_word(ids: torch.Tensor) -> np.ndarray:
    first = np.array([[-1], [-2]]).repeat(len(ATTRIBUTES), axis=1)
    return np.concatenate([first, np.asarray(ids)])


class AveragedWeights(torch.nn.Module):
    """Passive-aggressive updates (Crammer et al. 2006). Only the average is saved."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("average", torch.zeros(size))
        self._training_state: np.ndarray | None = None
        self.clock = np.ones(1)

    def training_state(self) -> np.ndarray:
        """The current weights, and the sum of updates weighted by their time."""
        if self._training_state is None:
            self._training_state = np.zeros((2, len(self.average)), np.float32)
            self._training_state[0] = self.average.cpu().numpy()
        return self._training_state

    def train(self, mode: bool = True) -> "AveragedWeights":
        if not mode and self._training_state is not None:
            current, timed = self._training_state
            self.average = torch.from_numpy(current - timed / np.float32(self.clock[0]))
        return super().train(mode)

    def averaged(self) -> np.ndarray:
        return self.average.cpu().numpy()


@compiled
def update(
    state: np.ndarray, clock: np.ndarray, right: np.ndarray, wrong: np.ndarray, loss: float
) -> None:
    """Move weight from the places `wrong` to the places `right`, just enough to undo `loss`."""
    step = min(_LARGEST_STEP, loss / (len(right) + len(wrong)))
    for places, change in ((right, step), (wrong, -step)):
        for place in places:
            state[0, place] += change
            state[1, place] += change * clock[0]


@compiled
def separate(
    state: np.ndarray, clock: np.ndarray, features: np.ndarray, scores: np.ndarray, gold: int
) -> float:
    """Update so that class `gold` beats its best rival by the margin. Returns the loss."""
    gold_score = scores[gold]
    scores[gold] = -np.inf
    rival = np.argmax(scores)
    loss = max(0.0, MARGIN + scores[rival] - gold_score)
    if loss:
        update(state, clock, features + gold, features + rival, loss)
    return loss
