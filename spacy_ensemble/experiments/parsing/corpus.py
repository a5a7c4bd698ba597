"""Parses a corpus in order, on all cores, and picks up where a killed run stopped."""

import gzip
import hashlib
import logging
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from tqdm import tqdm

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunk_parsing import parse_chunk
from spacy_ensemble.experiments.parsing.chunks import Chunk, InputFormat, Reader, document_names
from spacy_ensemble.experiments.parsing.formats import OutputFormat, as_bytes, format_for
from spacy_ensemble.experiments.parsing.resuming import (
    Checkpoint,
    fingerprints,
    identity_of,
    resuming,
)
from spacy_ensemble.experiments.workers import Workers, choose_workers
from spacy_ensemble.files import PathLike, as_paths, is_stream
from spacy_ensemble.outputs import Output, claim
from spacy_ensemble.pipeline.docs.docbins import join_docbins
from spacy_ensemble.pipeline.loading import Model, load, locate
from spacy_ensemble.treebank.annotations import OutputOptions, Tally

logger = logging.getLogger(__name__)

_LENGTH_BYTES = 8  # before each DocBin in a draft


def parse_files(
    model: Model,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    input_format: InputFormat = "auto",
    output_format: OutputFormat = "auto",
    text_field: str = "text",
    id_field: str = "id",
    keep_enhanced: bool = False,
    votes: bool = False,
    min_arc_confidence: float = 0.0,
    min_tree_confidence: float = 0.0,
    skip_long: bool = False,
    jobs: int | None = None,
    ray: str | None = None,
    gpu_id: int = -1,
    force: bool = False,
) -> Tally:
    """Parse files with a pipeline, loaded or named, to `output` or to standard output.

    `input_format`: conll, text, lines, tokens, documents or jsonl; by default the name decides.
    `output_format`: conllu, jsonl or spacy; by default the name decides.
    `text_field`, `id_field`: where a JSONL record has its text and its id.
    `keep_enhanced`: keep DEPS and empty nodes.
    `votes`: write each member's arc too.
    `min_arc_confidence`, `min_tree_confidence`: leave less sure heads open, and sentences out.
    `skip_long`: copy sentences of over 2,000 words unparsed, where they would be an error.
    `jobs`, `ray`, `gpu_id`: the number of processes, a Ray cluster's address, or a GPU.
    `force`: replace an output that was edited or is something else.

    A stopped run goes on where it was. Returns the numbers of sentences and words.
    """
    paths = as_paths(inputs)
    _require_readable(paths)
    reader = Reader(input_format, text_field, id_field)
    output_format = format_for(output, output_format)
    options = OutputOptions(
        keep_enhanced=keep_enhanced,
        votes=votes,
        min_arc_confidence=min_arc_confidence,
        min_tree_confidence=min_tree_confidence,
        skip_long=skip_long,
    )
    workers = choose_workers(jobs=jobs, ray=ray, gpu_id=gpu_id)
    model_files = [] if isinstance(model, Language) else _files_in(locate(model))
    with claim(output, "parse", inputs=[*paths, *model_files], force=force) as claimed:
        if output_format == "spacy" and claimed.path is None:
            raise InputError("a .spacy file needs a path; name it with -o")
        nlp = load(model)
        job = _Job(nlp, paths, document_names(paths), reader, output_format, options, workers)
        if claimed.path is None:
            return job.stream_to(claimed)
        return job.save_to(claimed, _identity_of_model(model, nlp))


@dataclass(frozen=True)
class _Job:
    nlp: Language
    paths: Sequence[PathLike]
    names: Sequence[str]
    reader: Reader
    output_format: OutputFormat
    options: OutputOptions
    workers: Workers

    def stream_to(self, output: Output) -> Tally:
        total = Tally()
        with output.text() as stream:
            for data, _, tally in self._parts(Checkpoint()):
                stream.write(data.decode())
                total.add(tally)
        return total

    def save_to(self, output: Output, model_identity: Any) -> Tally:
        settings = model_identity, self.reader, self.output_format, self.options
        draft = output.workspace / "unfinished"
        with resuming(draft, fingerprints(settings, self.paths, self.names)) as progress:
            if progress.reached.chunks:
                logger.info("Resuming after %s words", f"{progress.reached.tally.words:,}")
            for data, file, tally in self._parts(progress.reached):
                if self.output_format == "spacy":
                    data = len(data).to_bytes(_LENGTH_BYTES) + data
                elif str(output.name).endswith(".gz"):
                    data = gzip.compress(data, 6, mtime=0)
                progress.add(data, file, tally)
        if self.output_format == "spacy":
            with output.draft() as joined:
                join_docbins(_docbins_in(draft), joined)
        else:
            if not progress.reached.size and str(output.name).endswith(".gz"):
                draft.write_bytes(gzip.compress(b"", mtime=0))
            output.publish(draft)
        return progress.reached.tally

    def _parts(self, start: Checkpoint) -> Iterator[tuple[bytes, int, Tally]]:
        """The output for each chunk after `start`, with the number of its file."""
        first, done, files = start.file, start.chunks, deque[int]()

        def chunks() -> Iterator[Chunk]:
            for file in range(first, len(self.paths)):
                found = self.reader.chunks(self.paths[file], self.names[file])
                for chunk in islice(found, done if file == first else 0, None):
                    files.append(file)
                    yield chunk

        shared = self.nlp, self.output_format, self.options
        with tqdm(
            initial=start.tally.words, unit=" words", unit_scale=True, disable=None, leave=False
        ) as bar:
            for data, tally in self.workers.map(_parse_to_bytes, chunks(), shared):
                yield data, files.popleft(), tally
                bar.update(tally.words)


def _parse_to_bytes(
    shared: tuple[Language, OutputFormat, OutputOptions], chunk: Chunk
) -> tuple[bytes, Tally]:
    nlp, output_format, options = shared
    tally = Tally()
    with nlp.memory_zone():  # or the vocabulary would grow with the corpus
        results = parse_chunk(nlp, chunk, options, tally)
        return as_bytes(nlp.vocab, results, output_format, options), tally


def _require_readable(paths: Sequence[PathLike]) -> None:
    faults = []
    for path in paths:
        try:
            if not is_stream(path):
                open(path, "rb").close()
        except OSError as error:
            faults.append(f"{path}: {error.strerror}")
    if faults:
        raise InputError("; ".join(faults[:5]) + "; and more" * (len(faults) > 5))
    if not paths:
        raise InputError("no input was given")


def _files_in(folder: PathLike) -> list[Path]:
    is_pipeline = Path(folder, "meta.json").is_file()
    return sorted(filter(Path.is_file, Path(folder).rglob("*"))) if is_pipeline else []


def _identity_of_model(model: Model, nlp: Language) -> Any:
    """A pipeline that came loaded may differ from its files."""
    if isinstance(model, Language) or nlp.path is None:
        weights = hashlib.sha256(nlp.to_bytes(exclude=["vocab", "meta.json"])).hexdigest()
        return weights, nlp.config.to_str()
    return list(map(identity_of, _files_in(nlp.path)))


def _docbins_in(draft: Path) -> Iterator[bytes]:
    with draft.open("rb") as stream:
        while length := stream.read(_LENGTH_BYTES):
            yield stream.read(int.from_bytes(length))
