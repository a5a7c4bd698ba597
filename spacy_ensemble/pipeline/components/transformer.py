"""`frozen_transformer`: runs a pretrained transformer once, for all the members after it."""

import copy
import hashlib
import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import safetensors.torch
from spacy.language import Language
from spacy.training import Example
from thinc.api import Optimizer, get_torch_default_device

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.models.encoding.pretrained import PretrainedVectors
from spacy_ensemble.models.encoding.tuning import Tuning, upper_layers
from spacy_ensemble.pipeline.adapters import shim  # noqa: F401  (keeps forked children from hanging)
from spacy_ensemble.pipeline.adapters.live_vectors import offer_vectors
from spacy_ensemble.pipeline.components.base import Batched
from spacy_ensemble.pipeline.docs.sentences import Splitter
from spacy_ensemble.pipeline.docs.tensors import set_tensors
from spacy_ensemble.pipeline.docs.words import Words

_SETTINGS_FILE = "settings.safetensors"


class FrozenTransformer(Batched):
    """Writes `doc.tensor`. It reads one sentence at a time, so it finds the sentences too.

    Its last `trained_layers` learn with the members, at a `rate` that falls as theirs does.
    """

    def __init__(
        self, name: str, model: str, layers: list[int], trained_layers: int, rate: float
    ) -> None:
        if trained_layers < 0 or rate <= 0:
            raise InputError(f"{name}: trained_layers must be 0 or more, and rate above 0")
        self.name, self.model, self.is_trainable = name, model, trained_layers > 0
        self._layers, self._trained_layers, self._rate = layers, trained_layers, rate
        self._vectors: PretrainedVectors | None = None
        self._tuning: Tuning | None = None
        self._members_peak = 0.0
        self.splitter = Splitter()

    @property
    def vectors(self) -> PretrainedVectors:
        """Loaded at first use, since a saved pipeline has its own copy."""
        if self._vectors is None:
            self._vectors = PretrainedVectors(self.model, self._layers, get_torch_default_device())
        return self._vectors

    @property
    def fingerprint(self) -> str:
        return (
            self.vectors.fingerprint
            + hashlib.sha256(pack({}, self.splitter.to_arrays())).hexdigest()
        )

    def quickened(self, sample: Sequence[Sequence[str]]) -> Self:
        """A copy for labelling much text, which cannot be saved."""
        quick = copy.copy(self)
        quick._vectors = self.vectors.quickened(sample)
        return quick

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.splitter = Splitter.learn(Words([example.reference for example in get_examples()]))

    def supply_tensors(self, words: Words) -> None:
        """For a member that is being initialized."""
        if any(len(doc.tensor) != len(doc) for doc in words.docs):
            self.annotate(words)

    def annotate(self, words: Words) -> None:
        if not len(words):
            return
        if self.splitter.settle(words):
            words.write_sentences()
        set_tensors(words, self.vectors(_sentences(words)))

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        if self.is_trainable and (docs := [example.predicted for example in examples]):
            tuning = self._tuning = self._tuning or Tuning(self.vectors, self._trained_layers)
            tuning.pass_back()
            offer_vectors(docs, lambda words: tuning(_sentences(words)))
            losses.setdefault(self.name, 0.0)  # it has none of its own, but spaCy's logger asks
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        if self._tuning is not None:
            self._members_peak = max(self._members_peak, sgd.learn_rate)
            self._tuning.step(self._rate * sgd.learn_rate / (self._members_peak or 1))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_tuning": None}

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        self.vectors.save(path)
        settings = pack({"layers": self.vectors.layers}, self.splitter.to_arrays())
        Path(path, _SETTINGS_FILE).write_bytes(settings)

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path, _SETTINGS_FILE)
        if not file.is_file():
            raise InputError(f"{file}: missing; the pipeline's folder is damaged")
        settings, arrays = unpack(file.read_bytes(), file)
        self.splitter = Splitter.from_arrays(arrays)
        self._vectors = PretrainedVectors(str(path), settings["layers"], get_torch_default_device())
        self._tuning = None
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """With "frozen" excluded, just the layers that training changes."""
        if "frozen" in exclude:
            return safetensors.torch.save(self._trained().state_dict())
        buffer = io.BytesIO()
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(buffer, "w") as archive:
            self.to_disk(folder)
            for file in Path(folder).iterdir():
                archive.write(file, file.name)
        return buffer.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if "frozen" in exclude:
            self._trained().load_state_dict(safetensors.torch.load(data))
            self.vectors.note_change()
            return self
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.extractall(folder)
            return self.from_disk(folder)

    def _trained(self) -> Any:
        return upper_layers(self.vectors.model, self._trained_layers)


def _sentences(words: Words) -> list[list[str]]:
    bounds = pairwise([0, *words.lengths.cumsum().tolist()])
    return [words.folded[start:end] for start, end in bounds]
