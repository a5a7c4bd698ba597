"""Reads a network's inputs from Docs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy.attrs import ORTH
from thinc.api import Model, get_torch_default_device, to_numpy, torch2xp, xp2torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.models.inputs import Inputs
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, read_column
from spacy_ensemble.pipeline.docs.keys import SUPERTAG
from spacy_ensemble.pipeline.docs.votes import load_votes
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import Column
from spacy_ensemble.treebank.supertags import supertags_in

_FEATURES = "upos, tag, supertag, supertag:MEMBER, supertag2:MEMBER, tree:MEMBER"


def read_inputs(words: Words, features: Sequence[str], vectors: str | None) -> Inputs:
    categories, guide = {}, None
    for feature in features:
        kind, _, member = feature.partition(":")
        if member:
            vote = load_votes(words, (member,))[member]
            categories[feature] = _stacked(kind, vote, words.lengths)
            if kind == "tree":
                guide = vote.heads[:, 0].copy()
        else:
            categories[feature] = _tags(kind, words)
    return Inputs(words.lengths, *words.types, categories, guide, _frozen_vectors(words, vectors))


def with_layer_output(
    inputs: Inputs, words: Words, layer: Model, is_train: bool
) -> tuple[Inputs, Callable[[], None]]:
    """Add a Thinc layer's vectors. Call the result's second part after torch's backward pass."""
    by_doc, backprop = layer(list(words.docs), is_train)
    by_doc = [rows for rows, doc in zip(by_doc, words.docs, strict=True) if len(doc)]
    tokens = xp2torch(layer.ops.xp.concatenate(by_doc)).requires_grad_(is_train)

    def pass_gradient_on() -> None:
        gradient = torch.zeros_like(tokens) if tokens.grad is None else tokens.grad
        backprop([torch2xp(gradient[start:end]) for start, end in pairwise(words.token_offsets)])

    return replace(inputs, vectors=tokens[words.tokens]), pass_gradient_on


def _tags(kind: str, words: Words) -> list[str]:
    values: list[Any]
    if kind == "supertag":
        values = [tag or "_" for tag in words.get_extension(SUPERTAG)]
    elif kind == "upos":
        values = read_column(words, Column.UPOS)
    elif kind == "tag":
        values = list(map("".join, zip(*(read_column(words, c) for c in TAG_COLUMNS), strict=True)))
    else:
        raise InputError(f"unknown feature {kind!r}; choose from {_FEATURES}")
    for doc, in_doc in words.by_doc():
        if in_doc.stop > in_doc.start and not any(value.strip("_") for value in values[in_doc]):
            raise InputError(
                f"this pipeline reads {kind} tags, and the input has none at {doc[:8].text!r}; "
                "give it tagged input, or put a tagger before the parsers"
            )
    return values


def _stacked(kind: str, vote: Vote, lengths: np.ndarray) -> list[str]:
    if kind not in ("supertag", "supertag2", "tree") or not vote.names_heads:
        raise InputError(f"a feature from a member needs a parser and one of {_FEATURES}")
    heads, labels = vote.tree_heads, vote.tree_labels
    if kind == "tree":
        return labels  # the heads come as the guide
    return supertags_in(heads, labels, lengths.tolist(), model=2 if kind == "supertag2" else 1)


def _frozen_vectors(words: Words, source: str | None) -> torch.Tensor | None:
    if source is None:
        return None
    docs = [doc for doc in words.docs if len(doc)]
    if source == "static" and docs[0].vocab.vectors.size:
        table = docs[0].vocab.vectors
        keys = words.read_tokens([ORTH])[:, 0]
        if table.mode == "floret":
            tokens = to_numpy(table.get_batch(keys))
        else:
            rows = to_numpy(table.find(keys=keys))
            tokens = to_numpy(table.data[rows]) * (rows >= 0)[:, None]
    elif source == "tensor" and all(len(doc.tensor) == len(doc) for doc in docs):
        tokens = np.concatenate([to_numpy(doc.tensor) for doc in docs])
    else:
        raise InputError(
            f"the encoder reads {source!r} vectors, and there are none: 'static' needs word "
            "vectors in the vocab, and 'tensor' needs frozen_transformer to run earlier"
        )
    return torch.from_numpy(tokens[words.tokens]).to(get_torch_default_device(), torch.float32)
