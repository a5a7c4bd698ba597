"""Training data for spaCy's loop, with the treebank's own words."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, repeat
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
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import SUPERTAG_KEY
from spacy_ensemble.treebank.parsebank import read_side_by_side

TAGS, SUPERTAGS = "tags", "supertags"  # predictions of these names supply that, and no vote
_LENGTH_NOISE = 0.15
_STEADY_RATE = 0.001  # spaCy's default


@dataclass(frozen=True)
class TrainingData:
    sentences: Sequence[Sentence]
    # What other members predicted for the same sentences, for stacking.
    predictions: dict[str, Sequence[Sentence]] = field(default_factory=dict)
    tensor: np.ndarray | None = None  # a frozen transformer's vector for each word

    @property
    def words(self) -> int:
        return sum(map(len, self.sentences))

    def select(self, kept: np.ndarray) -> "TrainingData":
        """The part that a mask over the sentences keeps."""
        words, numbers = kept.repeat(list(map(len, self.sentences))), np.flatnonzero(kept).tolist()
        return TrainingData(
            [self.sentences[number] for number in numbers],
            {
                name: [parses[number] for number in numbers]
                for name, parses in self.predictions.items()
            },
            None if self.tensor is None else self.tensor[words],
        )

    def followed_by(self, other: "TrainingData") -> "TrainingData":
        """Without predictions."""
        tensors = [data.tensor for data in (self, other) if data.tensor is not None]
        tensor = np.concatenate(tensors) if tensors else None
        return TrainingData([*self.sentences, *other.sentences], tensor=tensor)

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
    examples = list(examples)
    lengths = np.fromiter(map(len, examples), np.int64, len(examples))
    rng = np.random.default_rng(random.getrandbits(64))
    for batch in noisy_length_batches(lengths, size, rng):
        yield [examples[number] for number in batch.tolist()]


def noisy_length_batches(
    lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Sentence numbers. A batch ends with the sentence that fills it."""
    order = np.argsort(lengths * (1 + _LENGTH_NOISE * rng.uniform(-1, 1, len(lengths))))
    cuts, filled = [], 0
    for place, length in enumerate(lengths[order].tolist()):
        if filled >= size:
            cuts.append(place)
            filled = 0
        filled += length
    batches = np.split(order, cuts) if len(order) else []
    return [batches[number] for number in rng.permutation(len(batches))]


@registry.schedules("spacy_ensemble.triangle.v1")
def make_schedule(peak: float, steps: int | str, warmup: float = 0.04) -> Iterator[float]:
    """Rises to `peak` over that share of the steps, then falls to 0 and stays there.

    `nlp.create_optimizer()` leaves `${training.max_steps}` unresolved. A loop of the user's own
    has no known end and never advances the schedule, so it gets a steady rate.
    """
    if isinstance(steps, str):
        return repeat(min(peak, _STEADY_RATE))
    last = max(steps, 1)
    rates = (peak * min((step + 1) / (warmup * last), 1 - step / last) for step in range(last))
    return chain(rates, repeat(0.0))
