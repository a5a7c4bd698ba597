"""Initialising, updating, predicting and saving, for the three trainable components."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from itertools import chain
from typing import Any

import numpy as np
from spacy.attrs import DEP, HEAD, MORPH, ORTH, POS, SENT_START, TAG
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.models.encoding.encoder import learn_lexicons
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets
from spacy_ensemble.models.network import Prediction
from spacy_ensemble.pipeline.adapters.encoder import vector_sample
from spacy_ensemble.pipeline.adapters.member import inventory_in
from spacy_ensemble.pipeline.components.base import Batched, Stored
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, TagTable
from spacy_ensemble.pipeline.docs.sentences import Splitter
from spacy_ensemble.pipeline.docs.trees import DOC_ROOT_LABEL
from spacy_ensemble.pipeline.docs.votes import store_vote
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.gold import NO_TAG, Gold, read_gold
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL
from spacy_ensemble.treebank.sentence import BLANK
from spacy_ensemble.treebank.supertags import supertags


class _TargetCache(weakref.WeakKeyDictionary):
    """Examples come back in every epoch, so their targets are read once. Never pickled.

    By reference Doc: the `_stamp` of its example, the sentences' lengths and the targets.
    """

    def __reduce__(self) -> tuple:
        return _TargetCache, ()


class Member(Batched, Stored, TrainablePipe):
    """Subclasses say what else they write, and how they are scored."""

    scheme: str | None = None
    learns_from_tags_alone = False

    def __init__(self, nlp: Language, model: Model, name: str, *, set_tags: bool) -> None:
        TrainablePipe.__init__(self, nlp.vocab, model, name)
        self.set_tags = set_tags
        self.supertag_model = int(self._encoder_settings.supertag_loss > 0)  # 0 learns none
        self.inventory = Inventory((), (), ())
        self.splitter = Splitter()
        self._targets = _TargetCache()

    @property
    def labels(self) -> tuple[str, ...]:
        """As they stand in a Doc."""
        return tuple(
            DOC_ROOT_LABEL if name == ROOT_LABEL else name for name in self.inventory.labels
        )

    @property
    def network(self) -> Any:
        """The torch module."""
        return self.model.shims[0].module

    @property
    def _encoder_settings(self) -> Any:
        return self.model.layers[0].attrs["settings"].value

    @property
    def features(self) -> tuple[str, ...]:
        """The annotations that it reads."""
        return self._encoder_settings.features

    @property
    def reads_words_alone(self) -> bool:
        encoder, settings = self.model.layers[0], self._encoder_settings
        has_table = settings.word_width or settings.char_width
        return bool(has_table) and not (settings.features or settings.vectors or encoder.layers)

    @property
    def training_words(self) -> int:
        """How many it first learned from."""
        return int(self.model.shims[0].lexicons["training_words"][0])

    def start_on(self, inputs: Inputs, inventory: Inventory, vector_sums: np.ndarray) -> None:
        """`initialize` without Docs. Embeddings start from each form's summed vectors, if given."""
        lexicons = learn_lexicons(self._encoder_settings, inputs, {})
        self.model.shims[0].build(asdict(inventory), lexicons)
        self.network.encoder.start_words_from(inputs, vector_sums)
        self._take_inventory()

    def supertags_of(self, gold: Gold) -> list[str]:
        if not self.supertag_model:
            return [""] * len(gold.arcs)
        return [tag for tree in gold.trees() for tag in supertags(*tree, self.supertag_model)]

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Called on a trained member, this adds new labels and words and keeps the weights."""
        examples = list(get_examples())
        gold = read_gold(examples, self.scheme)
        found = self._classes_in(gold)
        has_arcs = self.labels or set(found.labels) - {ROOT_LABEL}
        if not (has_arcs or (self.learns_from_tags_alone and found.tags)):
            raise InputError(
                f"{self.name} needs training examples in which a word depends on another"
            )
        if not self.labels:
            self.splitter = Splitter.learn(Words([example.reference for example in examples]))
        words = _in_gold_sentences(examples, [answer.lengths for answer in gold])
        for _, pipe in nlp.pipeline if nlp and self._encoder_settings.vectors == "tensor" else ():
            if hasattr(pipe, "supply_tensors"):
                pipe.supply_tensors(vector_sample(words))
        self.model.initialize(X=words, Y=found)
        self._take_inventory()
        self._remember(examples, gold)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Dropout is a setting of the encoder, so `drop` reaches only Thinc layers below it."""
        examples = list(examples)
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if any(not token.is_space for example in examples for token in example.predicted):
            set_dropout_rate(self.model, drop)
            lengths, targets = zip(*self._targets_of(examples), strict=True)
            words = _in_gold_sentences(examples, lengths)
            loss, backprop = self.model.begin_update((words, Targets.concatenate(targets)))
            backprop(None)
            losses[self.name] += loss
            if sgd not in (None, False):
                self.finish_update(sgd)
        return losses

    def predict(self, docs: Iterable[Doc]) -> tuple[Words, bool, Prediction | None]:
        return self._predict(Words(list(docs)))

    def set_annotations(
        self, docs: Iterable[Doc], result: tuple[Words, bool, Prediction | None]
    ) -> None:
        words, found_sentences, prediction = result
        if prediction is None:
            prediction = Prediction(Vote.from_tree([], []), *[np.zeros(0, int)] * 2)
        if self.set_tags and prediction.tags is not None:
            self._tag_table.write(words, prediction.tags, with_sentences=found_sentences)
        elif found_sentences:
            words.write_sentences()
        if prediction.vote is not None:
            store_vote(
                words, self.name, self.write_own(words, prediction.vote, prediction.supertags)
            )

    def write_own(self, words: Words, vote: Vote, supertags: Any) -> Vote:
        """Annotate the Docs beyond sentences and tags, and return the vote to store."""
        raise NotImplementedError

    def annotate(self, words: Words) -> None:
        self.set_annotations(words.docs, self._predict(words))

    def dump(self) -> bytes:
        model = np.frombuffer(self.model.to_bytes(), np.uint8)
        return pack({}, {"model": model, **self.splitter.to_arrays()})

    def restore(self, data: bytes, source: PathLike) -> None:
        _, arrays = unpack(data, source)
        self.splitter = Splitter.from_arrays(arrays)
        try:
            self.model.from_bytes(arrays["model"].tobytes())
        except (RuntimeError, ValueError, KeyError):
            raise InputError(f"{source}: the weights do not fit the model in config.cfg") from None
        self._take_inventory()

    def _predict(self, words: Words) -> tuple[Words, bool, Prediction | None]:
        if not len(words):
            return words, False, None
        found_sentences = self.splitter.settle(words)
        return words, found_sentences, self.model.predict((words, self.set_tags))

    def _take_inventory(self) -> None:
        if self.model.shims[0].is_built:
            self.inventory = inventory_in(self.model.shims[0].cfg)
            self._tag_table = _tag_table(self.vocab, self.inventory.tags)
            self._targets.clear()

    def _classes_in(self, gold: Sequence[Gold]) -> Inventory:
        arcs = Vote.concatenate([answer.arcs for answer in gold])
        used = np.unique(arcs.labels[arcs.heads != NO_HEAD]).tolist()
        return Inventory(
            labels=tuple(sorted({ROOT_LABEL, *(arcs.label_names[label] for label in used)})),
            tags=tuple(sorted({tag for answer in gold for tag in answer.tags} - {NO_TAG})),
            supertags=tuple(
                sorted({tag for answer in gold for tag in self.supertags_of(answer)} - {""})
            ),
        )

    def _targets_of(self, examples: list[Example]) -> list[tuple[list[int], Targets]]:
        unread = [
            example
            for example in examples
            if self._targets.get(example.reference, [None])[0] != _stamp(example)
        ]
        if unread:
            self._remember(unread, read_gold(unread, self.scheme))
        return [self._targets[example.reference][1:] for example in examples]

    def _remember(self, examples: list[Example], gold: list[Gold]) -> None:
        """Tags that the model lacks teach nothing."""
        inventory = self.inventory
        labels, tags, supertags = (
            {name: index for index, name in enumerate(names)}
            for names in (inventory.labels, inventory.tags, inventory.supertags)
        )
        for example, answer in zip(examples, gold, strict=True):
            ids = np.array([labels.get(name, -1) for name in answer.arcs.label_names], np.int32)[
                answer.arcs.labels
            ]
            unknown = (ids < 0) & (answer.arcs.heads != NO_HEAD)
            if unknown.any():
                label = answer.arcs.label_names[answer.arcs.labels[unknown][0]]
                raise InputError(
                    f"{self.name} does not know the label {label!r}; "
                    "call its initialize() on the new data"
                )
            targets = Targets(
                Vote(answer.arcs.heads, ids.clip(0), answer.arcs.probs, inventory.labels),
                np.array([tags.get(tag, -1) for tag in answer.tags], np.int64),
                np.array([supertags.get(tag, -1) for tag in self.supertags_of(answer)], np.int64),
            )
            self._targets[example.reference] = _stamp(example), answer.lengths, targets


def _stamp(example: Example) -> int:
    """Changes when the reference is corrected, or the words to predict on are others."""
    gold = example.reference.to_array([ORTH, SENT_START, HEAD, DEP, POS, TAG, MORPH])
    return hash((gold.tobytes(), example.predicted.to_array(ORTH).tobytes()))


def _tag_table(vocab: Vocab, tags: tuple[str, ...]) -> TagTable:
    """A column that the treebank left empty is not predicted, so the input keeps its own."""
    cells = zip(*(tag.split("\t") for tag in tags), strict=True)
    filled = {
        c: values for c, values in zip(TAG_COLUMNS, cells, strict=False) if set(values) != {BLANK}
    }
    return TagTable(vocab, list(filled), list(map("\t".join, zip(*filled.values(), strict=True))))


def _in_gold_sentences(examples: Sequence[Example], lengths: Iterable[list[int]]) -> Words:
    words = Words([example.predicted for example in examples])
    words.lengths = np.fromiter(chain.from_iterable(lengths), np.int64)
    words.require_within_limit()
    return words
