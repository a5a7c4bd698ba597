"""Training data for spaCy's loop, with the treebank's own words."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.docs.attributes import copy_tags
from spacy_ensemble.pipeline.docs.conll import annotated_docs, blank_docs
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.pipeline.docs.keys import SUPERTAG
from spacy_ensemble.pipeline.docs.tensors import set_tensors
from spacy_ensemble.pipeline.docs.votes import store_vote
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.gold import TEACHER
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import SUPERTAG_KEY
from spacy_ensemble.treebank.parsebank import read_side_by_side

TAGS, SUPERTAGS = "tags", "supertags"  # predictions of these names supply that, and no vote
_LENGTH_NOISE = 0.15


@dataclass(frozen=True)
class TrainingData:
    sentences: Sequence[Sentence]
    # What other members predicted for the same sentences, for stacking.
    predictions: dict[str, Sequence[Sentence]] = field(default_factory=dict)
    tensor: np.ndarray | None = None  # a frozen transformer's vector for each word
    teacher: Vote | None = None  # probabilities to learn in place of the trees

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    def select(self, kept: np.ndarray) -> "TrainingData":
        """The part that a mask over the sentences keeps."""
        words, numbers = kept.repeat(list(map(len, self.sentences))), np.flatnonzero(kept).tolist()
        return TrainingData(
            [self.sentences[number] for number in numbers],
            {name: [own[number] for number in numbers] for name, own in self.predictions.items()},
            None if self.tensor is None else self.tensor[words],
            None if self.teacher is None else self.teacher[words],
        )

    def inputs(self, vocab: Vocab) -> Words:
        """A Doc for each sentence, with all that a member may read and nothing gold."""
        words = blank_docs(vocab, [[sentence] for sentence in self.sentences])
        for name, sentences in self.predictions.items():
            if name == TAGS:
                copy_tags(words, sentences)
            elif name == SUPERTAGS:
                words.set_extension(
                    SUPERTAG, [tag for s in sentences for tag in s.misc(SUPERTAG_KEY)]
                )
            else:
                store_vote(words, name, Vote.from_sentences(sentences))
        if self.tensor is not None:
            set_tensors(words, self.tensor)
        return words

    def examples(self, vocab: Vocab) -> list[Example]:
        references = annotated_docs(vocab, [[sentence] for sentence in self.sentences])
        if self.teacher is not None:
            store_vote(references, TEACHER, self.teacher)
        return list(map(Example, self.inputs(vocab).docs, references.docs))


@registry.readers("spacy_ensemble.Treebank.v1")
def make_reader(
    path: Path | None,
    partial_trees: bool = False,
    predictions: dict[str, str] = {},  # noqa: B006
) -> Callable[[Language], Iterable[Example]]:
    """One example for each sentence of a CoNLL or `.spacy` file."""

    def read(nlp: Language) -> list[Example]:
        if path is None:
            raise InputError("give the corpus a path, as in --paths.train FILE --paths.dev FILE")
        sentences = read_treebank(path, partial=partial_trees)
        others = {
            name: [row[1] for row in read_side_by_side([path, file])]
            for name, file in predictions.items()
        }
        return TrainingData(sentences, dict(others)).examples(nlp.vocab)

    return read


@registry.batchers("spacy_ensemble.batch_by_length.v1")
def make_batcher(words: int) -> Callable[[Iterable[Example]], Iterator[list[Example]]]:
    """Batches of about that many words and of similar length, in random order."""
    return partial(_batch_by_length, size=words)


def _batch_by_length(examples: Iterable[Example], size: int) -> Iterator[list[Example]]:
    batches: list[list[Example]] = []
    filled = size
    for example in sorted(
        examples, key=lambda own: len(own) * (1 + _LENGTH_NOISE * random.uniform(-1, 1))
    ):
        if filled >= size:
            batches.append([])
            filled = 0
        batches[-1].append(example)
        filled += len(example)
    random.shuffle(batches)
    return iter(batches)


@registry.schedules("spacy_ensemble.triangle.v1")
def make_schedule(peak: float, steps: int, warmup: float = 0.04) -> Iterator[float]:
    """Rises to `peak` over that share of the steps, then falls to 0."""
    steps = max(steps, 1)
    return (peak * min((step + 1) / (warmup * steps), 1 - step / steps) for step in range(steps))
