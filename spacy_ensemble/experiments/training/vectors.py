"""Runs a pipeline's frozen transformer over a corpus, once for all members."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language

from spacy_ensemble.experiments.training.fingerprints import code_fingerprint
from spacy_ensemble.experiments.training.presets import components_of
from spacy_ensemble.files import replacing
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.text.folding import fold
from spacy_ensemble.treebank import Sentence


def with_vectors(
    nlp: Language, sentences: Sequence[Sentence], keep_in: Path | None = None
) -> TrainingData:
    """The transformer can take longer than the members, so `keep_in` lets a later run skip it."""
    names = components_of(nlp.config, ["frozen_transformer"])
    if not (names and sentences):
        return TrainingData(sentences)
    transformer: Any = nlp.get_pipe(names[-1])
    forms = [list(map(fold, sentence.forms)) for sentence in sentences]

    def compute() -> np.ndarray:
        return transformer.vectors(forms, progress=True).astype(np.float16)

    if keep_in is None:
        return TrainingData(sentences, tensor=compute())
    source = json.dumps([code_fingerprint(), transformer.vectors.fingerprint, forms])
    file = keep_in / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.npy"
    if not file.exists():
        with replacing(file) as draft:
            np.save(draft, compute())
    return TrainingData(sentences, tensor=np.load(file))
