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
    frequent_features,
    hash_strings,
    word_features,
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
    width: int = 96
    max_words: int = 12_000
    max_ngrams: int = 30_000
    dropout: float = 0.3
    word_dropout: float = 0.25
    ngram_dropout: float = 0.1


def learn_lexicons(
    settings: EncoderSettings, inputs: Inputs, known: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """What an encoder takes from its training data. `known` entries keep their rows."""
    words, ngrams = frequent_features(
        inputs.forms,
        settings.max_words if settings.word_width else 0,
        settings.max_ngrams if settings.char_width else 0,
    )
    found = {"words": words, "ngrams": ngrams}
    found |= {name: np.unique(hash_strings(inputs.categories[name])) for name in settings.features}
    if inputs.vectors is not None:
        vectors = inputs.vectors.detach().float().cpu().numpy()
        found |= {"vector_mean": vectors.mean(axis=0), "vector_std": vectors.std(axis=0) + 1e-3}
    for name, old in known.items():
        is_statistic = name.startswith("vector_")
        found[name] = old if is_statistic else np.append(old, found[name][~np.isin(found[name], old)])
    return found


class Encoder(nn.Module):
    def __init__(self, settings: EncoderSettings, lexicons: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.settings = settings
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

    def forward(self, inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
        """The first layer's vectors, which tags are read from, and the last layer's."""
        return self.contextualize(self.embed(inputs), inputs)

    def contextualize(self, words: torch.Tensor, inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
        rate = self.settings.dropout * self.training
        first = None
        for layer in self.layers:
            if first is None:
                # Clamping comes first, so the bound holds whenever there is no dropout.
                words = first = layer(self._drop(words.clamp(-_INPUT_BOUND, _INPUT_BOUND)), inputs)
            else:
                words = words + layer(self._drop(words), inputs)
        if not rate:
            return words if first is None else first, words
        return self._drop(words if first is None else first), self._drop(words)

    def embed(self, inputs: Inputs) -> torch.Tensor:
        """Each word's vector out of context."""
        tables = dict(zip(self.lexicons, self.tables, strict=True))
        parts = self._embed_forms(inputs.forms, tables) if self._reads_forms else []
        for name in self.settings.features:
            rows = self.lexicons[name].rows(hash_strings(inputs.categories[name]))
            parts.append(self._look_up(tables[name], rows, self.settings.word_dropout / 4))
        if self.projection is not None:
            vectors = (inputs.vectors - self.vector_mean) * self.vector_scale  # type: ignore[operator]
            parts.append(self.projection(self._drop(vectors)))
        return torch.cat(parts, dim=1) if len(parts) > 1 else parts[0]

    @property
    def _reads_forms(self) -> bool:
        return bool(self.settings.word_width or self.settings.char_width)

    def _embed_forms(self, forms: list[str], tables: dict[str, torch.Tensor]) -> list[torch.Tensor]:
        place = {form: index for index, form in enumerate(dict.fromkeys(forms))}
        type_of_word = np.fromiter(map(place.__getitem__, forms), np.int64, len(forms))
        words, ngrams, offsets = word_features(list(place))
        parts = []
        if "words" in tables:
            rows = self.lexicons["words"].rows(words)[type_of_word]
            parts.append(self._look_up(tables["words"], rows, self.settings.word_dropout))
        if "ngrams" in tables:
            table = tables["ngrams"]
            rows = self._forget(self.lexicons["ngrams"].rows(ngrams), self.settings.ngram_dropout)
            sums = functional.embedding_bag(
                tensor(rows, table), table, tensor(offsets[:-1], table), mode="sum"
            )
            sums = functional.layer_norm(sums, sums.shape[1:])
            parts.append(sums.index_select(0, tensor(type_of_word, table)))
        return parts

    def _look_up(self, table: torch.Tensor, rows: np.ndarray, rate: float) -> torch.Tensor:
        vectors = table.index_select(0, tensor(self._forget(rows, rate), table))
        return functional.layer_norm(vectors, vectors.shape[1:])

    def _forget(self, rows: np.ndarray, rate: float) -> np.ndarray:
        if not self.training:
            return rows
        return np.where(torch.rand(len(rows)).numpy() < rate, UNKNOWN, rows)

    def _drop(self, values: torch.Tensor) -> torch.Tensor:
        return dropout(values, self.settings.dropout) if self.training else values
