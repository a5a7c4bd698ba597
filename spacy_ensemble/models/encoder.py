"""From words to one vector each, in context."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.models.inputs import Inputs, tensor
from spacy_ensemble.models.layers import BiLSTM, dropout
from spacy_ensemble.models.word_features import (
    UNKNOWN,
    Lexicon,
    hash_strings,
)

_INPUT_BOUND = 4.0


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
    max_words: int = 12_000
    max_ngrams: int = 30_000
    dropout: float | None = None  # None suits it to the size of the training data
    word_dropout: float = 0.25
    ngram_dropout: float = 0.1


def learn_lexicons(
    settings: EncoderSettings, inputs: Inputs, known: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """What an encoder takes from its training data. `known` entries keep their rows."""
    words, ngrams = inputs.types.frequent(
        np.bincount(inputs.type_ids),
        settings.max_words if settings.word_width else 0,
        settings.max_ngrams if settings.char_width else 0,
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


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings, lexicons: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.settings = settings
        self.dropout = settings.dropout
        if self.dropout is None:
            self.dropout = float(np.clip(18 / lexicons["training_words"][0] ** 0.35, 0.15, 0.5))
        widths = {"words": settings.word_width, "ngrams": settings.char_width}
        widths |= dict.fromkeys(settings.features, settings.feature_width)
        self.lexicons = {name: Lexicon(lexicons[name]) for name, width in widths.items() if width}
        self.tables = nn.ParameterList(
            0.1 * torch.randn(lexicon.size, widths[name]) for name, lexicon in self.lexicons.items()
        )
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
        self.width = 2 * settings.width if settings.depth else self.input_width
        self.output_bound = float(settings.depth) or None

    def forward(self, words: torch.Tensor, inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
        """From the result of `embed`, the first layer's vectors and the last layer's."""
        first = words
        for number, layer in enumerate(self.layers):
            output = layer(self._drop(words), inputs)
            first, words = (first, words + output) if number else (output, output)
        return self._drop(first), self._drop(words)

    def embed(self, inputs: Inputs) -> torch.Tensor:
        """Each word's vector out of context."""
        tables = {name: self.tables[number] for number, name in enumerate(self.lexicons)}
        parts = self._embed_forms(inputs, tables) if self._reads_forms else []
        for name in self.settings.features:
            rows = self.lexicons[name].rows(hash_strings(inputs.categories[name]))
            parts.append(self._look_up(tables[name], rows, self.settings.word_dropout / 4))
        if self.projection is not None:
            vectors = (inputs.vectors - self.vector_mean) * self.vector_scale  # type: ignore[operator]
            parts.append(self._bounded(self.projection(self._drop(vectors))))
        return torch.cat(parts, dim=1) if len(parts) > 1 else parts[0]

    @property
    def _reads_forms(self) -> bool:
        return bool(self.settings.word_width or self.settings.char_width)

    def _embed_forms(self, inputs: Inputs, tables: dict[str, torch.Tensor]) -> list[torch.Tensor]:
        words, ngrams, offsets = inputs.types.features
        parts = []
        if "words" in tables:
            rows = self.lexicons["words"].rows(words)[inputs.type_ids]
            parts.append(self._look_up(tables["words"], rows, self.settings.word_dropout))
        if "ngrams" in tables:
            table = tables["ngrams"]
            rows = self._forget(self.lexicons["ngrams"].rows(ngrams), self.settings.ngram_dropout)
            sums = functional.embedding_bag(
                tensor(rows, table), table, tensor(offsets[:-1], table), mode="sum"
            )
            sums = self._bounded(functional.layer_norm(sums, sums.shape[1:]))
            parts.append(sums.index_select(0, tensor(inputs.type_ids, table)))
        return parts

    def _look_up(self, table: torch.Tensor, rows: np.ndarray, rate: float) -> torch.Tensor:
        vectors = table.index_select(0, tensor(self._forget(rows, rate), table))
        return self._bounded(functional.layer_norm(vectors, vectors.shape[1:]))

    def _bounded(self, vectors: torch.Tensor) -> torch.Tensor:
        """The int8 layers need to know the range of their input."""
        return vectors.clamp(-_INPUT_BOUND, _INPUT_BOUND) if self.settings.depth else vectors

    def _forget(self, rows: np.ndarray, rate: float) -> np.ndarray:
        if not self.training:
            return rows
        return np.where(torch.rand(len(rows)).numpy() < rate, UNKNOWN, rows)

    def _drop(self, values: torch.Tensor) -> torch.Tensor:
        return dropout(values, self.dropout or 0) if self.training else values
