"""A teacher labels text chunk by chunk, on all cores. Finished chunks are never labelled again."""

import hashlib
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from spacy.language import Language
from tqdm import tqdm

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import Chunk
from spacy_ensemble.experiments.training.fingerprints import pipeline_fingerprint
from spacy_ensemble.experiments.training.labelled import LabelledText
from spacy_ensemble.experiments.training.presets import component, components_of
from spacy_ensemble.experiments.training.raw_text import chunk_docs, chunk_text
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import replacing
from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.components.blender import read_ballot
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, read_column
from spacy_ensemble.pipeline.docs.votes import stored_members
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.folding import fold
from spacy_ensemble.treebank import Sentence

logger = logging.getLogger(__name__)

_SAMPLE_SENTENCES = 300  # show the transformer's ranges and its main directions
_KEPT_DIRECTIONS = 128


@dataclass(frozen=True)
class Teacher:
    nlp: Language
    directions: np.ndarray | None  # shrink the transformer's vectors, for the student's embeddings
    fingerprint: str

    @classmethod
    def prepare(cls, nlp: Language, treebank: Sequence[Sentence]) -> "Teacher":
        """The teacher works on a quick copy of its transformer, and `nlp` stays as it is."""
        fingerprint = pipeline_fingerprint(nlp)
        transformer = component(nlp, "frozen_transformer")
        if transformer is None:
            return cls(nlp, None, fingerprint)
        step = 1 + len(treebank) // _SAMPLE_SENTENCES
        sample = [list(map(fold, sentence.forms)) for sentence in treebank[::step]]
        quick = transformer.quickened(sample)
        forms = [form for sentence in sample for form in sentence]
        vectors = quick.vectors(sample)[np.unique(forms, return_index=True)[1]]
        spread = vectors.std(axis=0) + 1e-3
        axes = np.linalg.svd((vectors - vectors.mean(axis=0)) / spread, full_matrices=False)[2]
        directions = (axes[:_KEPT_DIRECTIONS] / spread).T / len(spread) ** 0.5
        fingerprint += hashlib.sha256(repr(sample).encode()).hexdigest()
        return cls(_with_pipe(nlp, transformer, quick), directions, fingerprint)

    def label(
        self, chunks: Iterable[Chunk], folder: Path, workers: Workers, title: str
    ) -> list[Path]:
        """A file in `folder` for each chunk, under a name made from the teacher and the text."""
        files: list[Path] = []

        def unlabelled() -> Iterator[tuple[Path, Chunk]]:
            for chunk in chunks:
                key = hashlib.sha256((self.fingerprint + chunk_text(chunk)).encode()).hexdigest()
                files.append(folder / f"{key[:24]}.safetensors")
                if not files[-1].exists():
                    yield files[-1], chunk

        new = labelled = 0
        with tqdm(desc=title, unit=" words", unit_scale=True, disable=None, leave=False) as bar:
            for file, words, data in workers.map(_label, unlabelled(), self, in_order=False):
                with replacing(file) as draft:
                    draft.write_bytes(data)
                bar.update(words)
                new, labelled = new + words, labelled + 1
        earlier = len(files) - labelled
        logger.info(
            "Labelled %s: %s new words; %d of %d chunks were done earlier",
            title,
            f"{new:,}",
            earlier,
            len(files),
        )
        return files


def _with_pipe(nlp: Language, old: object, new: object) -> Language:
    twin = object.__new__(type(nlp))
    twin.__dict__.update(nlp.__dict__)
    twin._components = [(name, new if pipe is old else pipe) for name, pipe in nlp.components]
    return twin


def _label(teacher: Teacher, task: tuple[Path, Chunk]) -> tuple[Path, int, bytes]:
    file, chunk = task
    nlp = teacher.nlp
    with nlp.memory_zone():  # or the vocabulary would grow with the corpus
        skipped = components_of(nlp.config, ["ensemble_blender", "treebank_lemmatizer"])
        words = Words(list(nlp.pipe(chunk_docs(nlp, chunk).docs, disable=skipped)))
        ballot = read_ballot(words, max(stored_members(words), key=len))
        if not any(vote.names_heads for vote in ballot.votes.values()):
            raise InputError("the teacher casts no votes; wrap it in a `pipeline_parser` component")
        pipe = component(nlp, "ensemble_blender")
        forms, form_ids = numbered(words.forms, np.int32)
        columns = (read_column(words, column) for column in TAG_COLUMNS)
        tags, tag_ids = numbered(list(map("\t".join, zip(*columns, strict=True))), np.int32)
        labelled = LabelledText(
            lengths=words.lengths,
            forms=forms,
            form_ids=form_ids,
            tags=tags,
            tag_ids=tag_ids,
            arcs=(pipe.blender if pipe else Blender()).distribution(ballot),
            vector_sums=_vector_sums(words, form_ids, teacher.directions),
        )
    return file, len(labelled), labelled.to_bytes()


def _vector_sums(words: Words, form_ids: np.ndarray, directions: np.ndarray | None) -> np.ndarray:
    sums = np.zeros((form_ids.max() + 1, 0 if directions is None else directions.shape[1]))
    if directions is not None:
        tokens = np.concatenate([doc.tensor for doc in words.docs if len(doc)])
        np.add.at(sums, form_ids, tokens[words.tokens] @ directions)
    return sums
