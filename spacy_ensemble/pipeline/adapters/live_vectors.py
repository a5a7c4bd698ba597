"""How a transformer in training hands the members after it vectors that carry a gradient."""

from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

import torch
from spacy.tokens import Doc

from spacy_ensemble.pipeline.docs.words import Words

_sources: WeakKeyDictionary[Doc, Callable[[Words], torch.Tensor]] = WeakKeyDictionary()


def offer_vectors(docs: Sequence[Doc], compute: Callable[[Words], torch.Tensor]) -> None:
    """`compute` runs once, when the first member asks, since only members know the sentences."""
    computed: list[torch.Tensor] = []

    def once(words: Words) -> torch.Tensor:
        if not computed:
            computed.append(compute(words))
        return computed[0]

    _sources[docs[0]] = once


def offered_vectors(words: Words) -> torch.Tensor | None:
    source = _sources.get(words.docs[0])
    return None if source is None else source(words)
