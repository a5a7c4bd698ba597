"""Parses a corpus in order, on all cores, and picks up where a killed run stopped."""

import gzip
import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from tqdm import tqdm

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunk_parsing import parse_chunk
from spacy_ensemble.experiments.parsing.chunks import Chunk, InputFormat, read_chunks
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import (
    STANDARD_STREAM,
    PathLike,
    refuse_overwrite,
    text_writer,
    write_json,
)
from spacy_ensemble.pipeline.loading import load
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import OutputOptions, Tally

logger = logging.getLogger(__name__)


def parse_files(
    model: PathLike,
    inputs: Sequence[PathLike],
    output: PathLike | None = None,
    *,
    input_format: InputFormat = "auto",
    options: OutputOptions = OutputOptions(),  # noqa: B008
    workers: Workers = Workers(),  # noqa: B008
) -> Tally:
    """Write CoNLL-U for CoNLL or text files, to `output` or to standard output."""
    refuse_overwrite(output, inputs)
    files = [_identity(path) for path in inputs if str(path) != STANDARD_STREAM]
    nlp = load(model)
    model_files = sorted(path for path in Path(nlp.path or model).rglob("*") if path.is_file())
    refuse_overwrite(output, model_files)
    run = [files, list(map(_identity, model_files)), input_format, asdict(options)]
    can_resume = len(files) == len(inputs) and all(map(os.path.isfile, inputs))
    with _open_output(output, run if can_resume else None) as sink:
        chunks = islice(read_chunks(inputs, input_format), sink.chunks, None)
        with tqdm(
            initial=sink.tally.words, unit=" words", unit_scale=True, disable=None, leave=False
        ) as bar:
            for text, tally in workers.map(_parse_to_text, chunks, (nlp, options)):
                sink.add(text, tally)
                bar.update(tally.words)
    return sink.tally


def _parse_to_text(shared: tuple[Language, OutputOptions], chunk: Chunk) -> tuple[str, Tally]:
    nlp, options = shared
    tally = Tally()
    with nlp.memory_zone():  # or the vocabulary would grow with the corpus
        return "".join(map(Sentence.to_conllu, parse_chunk(nlp, chunk, options, tally))), tally


def _identity(path: PathLike) -> list[Any]:
    status = os.stat(path)
    return [os.path.abspath(path), status.st_size, status.st_mtime_ns]


class _Sink:
    def __init__(self, stream: Any) -> None:
        self.stream, self.chunks, self.tally = stream, 0, Tally()

    def add(self, text: Any, tally: Tally) -> None:
        self.stream.write(text)
        self.tally.add(tally)


class _ResumableSink(_Sink):
    """Appends to a hidden file, and notes after each chunk how much of it is whole."""

    def __init__(self, output: Path, run: list[Any]) -> None:
        self.draft = output.with_name(f".{output.name}.unfinished")
        self.notes = output.with_name(f".{output.name}.progress")
        self._run, self._compress = run, output.suffix == ".gz"
        output.parent.mkdir(parents=True, exist_ok=True)
        super().__init__(self.draft.open("ab"))
        noted = json.loads(self.notes.read_text("utf-8")) if self.notes.exists() else {}
        size = 0
        if noted.get("run") == run and noted["size"] <= self.stream.tell():
            self.chunks, self.tally, size = noted["chunks"], Tally(**noted["tally"]), noted["size"]
            logger.info("Resuming after %s words", f"{self.tally.words:,}")
        self.stream.truncate(size)

    def add(self, text: str, tally: Tally) -> None:
        super().add(
            gzip.compress(text.encode(), 6, mtime=0) if self._compress else text.encode(), tally
        )
        self.stream.flush()
        self.chunks += 1
        state = {
            "run": self._run,
            "chunks": self.chunks,
            "tally": vars(self.tally),
            "size": self.stream.tell(),
        }
        write_json(state, self.notes)


@contextmanager
def _open_output(output: PathLike | None, run: list[Any] | None) -> Iterator[_Sink]:
    is_file = output is not None and str(output) != STANDARD_STREAM
    if run is None or not is_file or (os.path.exists(output) and not os.path.isfile(output)):  # type: ignore[arg-type]
        with text_writer(output) as stream:
            yield _Sink(stream)
        return
    target = Path(output).resolve()  # type: ignore[arg-type]
    sink = _ResumableSink(target, run)
    try:
        with sink.stream:
            yield sink
    except InputError:
        if not sink.chunks:
            sink.draft.unlink()
        raise
    os.replace(sink.draft, target)
    sink.notes.unlink(missing_ok=True)
