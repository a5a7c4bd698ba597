"""What all this package's components share: batching and saving."""

from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Self, TypeVar

from spacy.tokens import Doc
from spacy.util import raise_error

from spacy_ensemble.collector import collector_paused
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.extensions import register_extensions
from spacy_ensemble.pipeline.hooks import step_behind

register_extensions()  # a pipeline that is unpickled runs no factory

_BATCH_LENGTH = 40_000  # in tokens, or for texts in characters

Item = TypeVar("Item", bound=Sized)


class Batched:
    """Subclasses write `annotate`, which sees a batch of Docs with at least one token.

    If it decides sentences, it must write them too: the next component may get the same `Words`.
    """

    name: str
    error_handler: Callable = staticmethod(raise_error)

    def annotate(self, words: Words) -> None:
        raise NotImplementedError

    def __call__(self, doc: Doc) -> Doc:
        if len(doc):
            self.annotate(Words([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for words in self._annotated(stream, batch_size):
            yield from words.docs

    def _annotated(self, stream: Iterable[Doc], batch_size: int) -> Iterator[Words]:
        """Neighbours in a pipeline hand on their `Words`, so that the Docs are read once."""
        before, its_stream = step_behind(stream, batch_size)
        if getattr(getattr(before, "pipe", None), "__func__", None) is Batched.pipe:
            for words in before._annotated(its_stream, batch_size):
                yield self._annotate_or_report(words.docs, words)
        else:
            for docs in batches(stream, batch_size):
                yield self._annotate_or_report(docs)

    def _annotate_or_report(self, docs: Sequence[Doc], words: Words | None = None) -> Words:
        """If the pipeline's error handler lets it go on, only the faulty Docs are lost."""
        try:
            with collector_paused():
                words = Words(docs) if words is None else words
                if any(map(len, docs)):
                    self.annotate(words)
        except Exception as error:
            if len(docs) > 1 and self.error_handler is not raise_error:
                singly = (self._annotate_or_report([doc]) for doc in docs)
                return Words([doc for kept in singly for doc in kept.docs])
            self.error_handler(self.name, self, docs, error)
            return Words([])
        return words

    def set_error_handler(self, error_handler: Callable) -> None:
        self.error_handler = error_handler

    def get_error_handler(self) -> Callable:
        return self.error_handler


class Stored:
    """Subclasses write `dump` and `restore`; the component is one file in its folder."""

    file_name = "model.safetensors"

    def dump(self) -> bytes:
        raise NotImplementedError

    def restore(self, data: bytes, source: PathLike) -> None:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self.dump()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.restore(data, "the component's bytes")
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, self.file_name).write_bytes(self.dump())

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path, self.file_name)
        if not file.is_file():
            raise InputError(f"{file}: missing; the pipeline's folder is damaged")
        with collector_paused():
            self.restore(file.read_bytes(), file)
        return self


def batches(stream: Iterable[Item], most_items: int) -> Iterator[list[Item]]:
    batch: list[Item] = []
    length = 0
    for item in stream:
        batch.append(item)
        length += len(item)
        if len(batch) >= most_items or length >= _BATCH_LENGTH:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch
