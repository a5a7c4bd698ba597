"""From words to one vector each, in context."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from spacy_ensemble.models.arc_scorers import head_loss
from spacy_ensemble.models.encoding.head_attention import HeadAttention
from spacy_ensemble.models.encoding.neighbours import NeighbourLoss
from spacy_ensemble.models.inputs import Inputs, Targets
from spacy_ensemble.models.layers import Bags, BiLSTM, dropout, embed_bags, embed_bags_in_numba
from spacy_ensemble.models.onnx.tracing import Exportable
from spacy_ensemble.models.word_features import (
    NGRAM_OFFSETS,
    NGRAMS,
    UNKNOWN,
    WORDS,
    Lexicon,
    hash_strings,
)

_INPUT_BOUND = 4.0
_ATTENTION_LOSS = 0.5
_START_SPREAD = 0.3
# The tables grow between these numbers of training words. Rows for rarer words would overfit.
_TEXT_SIZES, _WORD_ROWS, _NGRAM_ROWS = (600_000, 2_000_000), (12_000, 40_000), (30_000, 50_000)


class States(NamedTuple):
    first: torch.Tensor  # the first layer's vectors
    last: torch.Tensor
    guess: torch.Tensor | None  # the attention's arc scores


@dataclass(frozen=True)
class EncoderSettings:
    """A width of 0 leaves that input out. See docs/members.md."""

    word_width: int = 64
    char_width: int = 64
    features: tuple[str, ...] = ()
    feature_width: int = 32
    vectors: str | None = None
    vector_width: int = 0
    depth: int = 2
    width: int = 94  # with the two pins of the int8 kernel, a multiple of 16
    attention_width: int = 0
    neighbour_loss: float = 0.0
    supertag_loss: float = 0.0
    tag_loss: float = 1.0
    deep_tagger: bool = False
    max_words: int | None = None  # None suits it to the size of the training data
    max_ngrams: int | None = None  # the same
    dropout: float | None = None  # the same
    word_dropout: float | None = None  # the same
    ngram_dropout: float = 0.1
    substitution: float = 0.0
    renaming: float = 0.0
    perturbation: float = 0.0
    perturb_up_to: int = 100_000  # training words; the second pass doubles the time


def learn_lexicons(
    settings: EncoderSettings, inputs: Inputs, known: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """What an encoder takes from its training data. `known` entries keep their rows."""
    most_words, most_ngrams = settings.max_words, settings.max_ngrams
    if most_words is None:
        most_words = int(np.interp(len(inputs), _TEXT_SIZES, _WORD_ROWS))
    if most_ngrams is None:
        most_ngrams = int(np.interp(len(inputs), _TEXT_SIZES, _NGRAM_ROWS))
    words, ngrams = inputs.types.frequent(
        np.bincount(inputs.type_ids),
        most_words if settings.word_width else 0,
        most_ngrams if settings.char_width else 0,
    )
    found = {"words": words, "ngrams": ngrams, "training_words": np.array([len(inputs)])}
    found |= {name: np.unique(hash_strings(inputs.categories[name])) for name in settings.features}
    if inputs.vectors is not None:
        vectors = inputs.vectors.detach().float().cpu().numpy()
        found |= {"vector_mean": vectors.mean(axis=0), "vector_std": vectors.std(axis=0) + 1e-3}
    for name, old in known.items():
        is_statistic = name in ("vector_mean", "vector_std", "training_words")
        found[name] = (
            old if is_statistic else np.append(old, found[name][~np.isin(found[name], old)])
        )
    return found


class Encoder(Exportable):
    def __init__(self, settings: EncoderSettings, lexicons: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.settings = settings
        size = int(lexicons["training_words"][0])
        self.perturbation = settings.perturbation if size <= settings.perturb_up_to else 0.0
        suitable = float(np.clip(18 / size**0.35, 0.1, 0.5))
        self.dropout = suitable if settings.dropout is None else settings.dropout
        given = settings.word_dropout
        self._word_dropout = min(0.25, suitable) if given is None else given
        widths = {"words": settings.word_width, "ngrams": settings.char_width}
        widths |= dict.fromkeys(settings.features, settings.feature_width)
        self.lexicons = {name: Lexicon(lexicons[name]) for name, width in widths.items() if width}
        self._marks = self.lexicons["ngrams"].native_marks if "ngrams" in self.lexicons else ""
        self.tables = nn.ParameterList(
            torch.randn(lexicon.size, widths[name]).mul_(0.1)
            for name, lexicon in self.lexicons.items()
        )
        self._copies: list[np.ndarray] | None = None
        self.input_width = sum(widths.values())
        self.projection = None
        if "vector_mean" in lexicons:
            # Only frozen vectors keep the statistics that they had before training.
            is_frozen = settings.vectors is not None
            mean, std = (torch.tensor(lexicons[name]) for name in ("vector_mean", "vector_std"))
            self.register_buffer("vector_mean", mean * is_frozen, persistent=False)
            self.register_buffer("vector_scale", std ** -int(is_frozen), persistent=False)
            width = settings.vector_width
            self.projection = nn.Linear(len(mean), width) if width else nn.Identity()
            self.input_width += width or len(mean)
        self.layers = nn.ModuleList(
            BiLSTM(2 * settings.width, settings.width, input_bound=float(layer))
            if layer
            else BiLSTM(self.input_width, settings.width, _INPUT_BOUND)
            for layer in range(settings.depth)
        )
        self.first_width = 2 * settings.width if settings.depth else self.input_width
        self.width = self.first_width + 2 * settings.attention_width
        self.output_bound = float(settings.depth) or None
        self._bound = _INPUT_BOUND if settings.depth else math.inf  # int8 needs to know the range
        self.attention = self.neighbours = None
        if settings.attention_width:
            sizes = self.first_width, settings.attention_width
            self.attention = HeadAttention(*sizes, self.output_bound)
        if settings.neighbour_loss:
            self.neighbours = NeighbourLoss(settings.width)

    def start_words_from(self, inputs: Inputs, vector_sums: np.ndarray) -> None:
        """Start the word embeddings from the main directions of the words' mean vectors."""
        if "words" not in self.lexicons or not vector_sums.size:
            return
        table = self.tables[0].data
        rows = inputs.types.rows_in(self.lexicons["words"], WORDS, self._marks)
        means = np.zeros((len(table), vector_sums.shape[1]), np.float32)
        np.add.at(means, rows, vector_sums)
        means /= np.bincount(rows[inputs.type_ids], minlength=len(table)).clip(1)[:, None]
        means -= means.mean(axis=0)
        start = means @ np.linalg.svd(means, full_matrices=False)[2][: table.shape[1]].T
        table[:, : start.shape[1]] = torch.from_numpy(start * _START_SPREAD / (start.std() + 1e-6))

    def forward(self, words: torch.Tensor, inputs: Inputs) -> States:
        """`words` come from `embed`."""
        first, guess = words, None
        for number, layer in enumerate(self.layers):
            output = layer(self._drop(words), inputs)
            first, words = (first, words + output) if number else (output, output)
        if self.attention is not None:
            messages, guess = self.attention(self._drop(words), inputs)
            words = torch.cat([words, messages], dim=1)
        return States(self._drop(first), self._drop(words), guess)

    def loss(self, states: States, inputs: Inputs, targets: Targets) -> torch.Tensor:
        """What the encoder learns apart from its heads."""
        loss = states.first.new_zeros(())
        if states.guess is not None:
            loss = loss + _ATTENTION_LOSS * head_loss(states.guess, inputs, targets)
        if self.neighbours is not None:
            ranks = inputs.types.rows_in(self.lexicons["words"], WORDS, self._marks)
            of_neighbours = self.neighbours(states.first, ranks[inputs.type_ids], inputs)
            loss = loss + self.settings.neighbour_loss * of_neighbours
        return loss

    def last_layer(self, inputs: Inputs, words: torch.Tensor) -> list[torch.Tensor]:
        return [self(words, inputs).last]

    def embed(self, inputs: Inputs) -> torch.Tensor:
        """Each word's vector out of context."""
        parts = []
        if bags := [self._bags(name, inputs) for name in self.lexicons]:
            parts.append(embed_bags(list(self.tables), bags, self._bound))
        if self.projection is not None:
            vectors = (inputs.vectors - self.vector_mean) * self.vector_scale  # type: ignore[operator]
            parts.append(self.projection(self._drop(vectors)).clamp(-self._bound, self._bound))
        return torch.cat(parts, dim=1) if len(parts) > 1 else parts[0]

    def embed_without_torch(self, inputs: Inputs) -> np.ndarray:
        """`embed`, for an encoder in evaluation mode on the CPU that reads no vectors."""
        if self._copies is None:  # not views: sending a model to another process moves its memory
            self._copies = [table.numpy(force=True).copy() for table in self.tables]
        bags = [self._bags(name, inputs) for name in self.lexicons]
        return embed_bags_in_numba(self._copies, bags, self._bound)

    def train(self, mode: bool = True) -> "Encoder":
        self._copies = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_copies": None}

    def _bags(self, name: str, inputs: Inputs) -> Bags:
        lexicon, rate, types = self.lexicons[name], self._word_dropout, inputs.types
        if name == "ngrams":
            rows, rate = types.rows_in(lexicon, NGRAMS, self._marks), self.settings.ngram_dropout
            offsets = types.features_keeping(self._marks)[NGRAM_OFFSETS]
            return Bags(self._forget(rows, rate), offsets, inputs.type_ids)
        if name == "words":
            rows = types.rows_in(lexicon, WORDS, self._marks)[inputs.type_ids]
        else:
            rows, rate = lexicon.rows(hash_strings(inputs.categories[name])), rate / 4
        places = np.arange(len(rows) + 1)
        return Bags(self._forget(rows, rate), places, places[:-1])

    def _forget(self, rows: np.ndarray, rate: float) -> np.ndarray:
        if not self.training:
            return rows
        return np.where(torch.rand(len(rows)).numpy() < rate, UNKNOWN, rows)

    def _drop(self, values: torch.Tensor) -> torch.Tensor:
        return dropout(values, self.dropout) if self.training else values
