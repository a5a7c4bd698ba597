"""`frozen_transformer`: runs a pretrained transformer once, for all the members after it."""

import copy
import hashlib
import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Self

from spacy.language import Language
from spacy.training import Example
from thinc.api import get_torch_default_device

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.models.encoding.pretrained import PretrainedVectors
from spacy_ensemble.pipeline.adapters import shim  # noqa: F401  (keeps forked children from hanging)
from spacy_ensemble.pipeline.components.base import Batched
from spacy_ensemble.pipeline.docs.sentences import Splitter
from spacy_ensemble.pipeline.docs.tensors import set_tensors
from spacy_ensemble.pipeline.docs.words import Words

_SETTINGS_FILE = "settings.safetensors"


class FrozenTransformer(Batched):
    """Writes `doc.tensor`. It reads one sentence at a time, so it finds the sentences too."""

    def __init__(self, name: str, model: str, layers: list[int]) -> None:
        self.name = name
        self._model, self._layers = model, layers
        self._vectors: PretrainedVectors | None = None
        self.splitter = Splitter()

    @property
    def vectors(self) -> PretrainedVectors:
        """Loaded at first use, since a saved pipeline has its own copy."""
        if self._vectors is None:
            self._vectors = PretrainedVectors(self._model, self._layers, get_torch_default_device())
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

    def annotate(self, words: Words) -> None:
        if not len(words):
            return
        if self.splitter.settle(words):
            words.write_sentences()
        bounds = pairwise([0, *words.lengths.cumsum().tolist()])
        set_tensors(words, self.vectors([words.folded[start:end] for start, end in bounds]))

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
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        buffer = io.BytesIO()
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(buffer, "w") as archive:
            self.to_disk(folder)
            for file in Path(folder).iterdir():
                archive.write(file, file.name)
        return buffer.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(io.BytesIO(data)) as archive:
            archive.extractall(folder)
            return self.from_disk(folder)
