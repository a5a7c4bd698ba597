"""Text with a teacher's tags and arcs, as arrays: about 60 bytes a word."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.numbering import joined_ranges, numbered
from spacy_ensemble.text.lemma_vouching import Tagged


@dataclass(frozen=True)
class LabelledText:
    lengths: np.ndarray  # of the sentences
    forms: list[str]  # the distinct ones
    form_ids: np.ndarray  # of each word
    tags: list[str]  # the distinct ones: UPOS, XPOS and FEATS, joined by tabs
    tag_ids: np.ndarray
    arcs: Vote
    vector_sums: np.ndarray  # for each distinct form; no columns if the teacher has no transformer

    def __len__(self) -> int:
        return len(self.form_ids)

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    def words_of(self, sentences: np.ndarray) -> np.ndarray:
        return joined_ranges(self.starts[sentences], self.lengths[sentences])

    def tagged_forms(self, first_word: int) -> list[Tagged]:
        """Counts the words from that one on."""
        size = len(self.tags)
        keys = self.form_ids[first_word:].astype(np.int64) * size + self.tag_ids[first_word:]
        distinct, counts = np.unique(keys, return_counts=True)
        pairs = zip(distinct.tolist(), counts.tolist(), strict=True)
        return [(self.forms[key // size], self.tags[key % size], count) for key, count in pairs]

    @classmethod
    def concatenate(cls, parts: Sequence["LabelledText"]) -> "LabelledText":
        forms, form_places = _merged([part.forms for part in parts])
        tags, tag_places = _merged([part.tags for part in parts])
        sums = np.zeros((len(forms), parts[0].vector_sums.shape[1]), np.float32)
        for part, places in zip(parts, form_places, strict=True):
            sums[places] += part.vector_sums
        return cls(
            np.concatenate([part.lengths for part in parts]),
            forms,
            np.concatenate([new[p.form_ids] for p, new in zip(parts, form_places, strict=True)]),
            tags,
            np.concatenate([new[p.tag_ids] for p, new in zip(parts, tag_places, strict=True)]),
            Vote.concatenate([part.arcs for part in parts]),
            sums,
        )

    def to_bytes(self) -> bytes:
        names = {"forms": self.forms, "tags": self.tags, "labels": self.arcs.label_names}
        arrays = {
            "lengths": self.lengths,
            "form_ids": self.form_ids,
            "tag_ids": self.tag_ids,
            "heads": self.arcs.heads.astype(np.int16),
            "labels": self.arcs.labels.astype(np.int16),
            "probs": self.arcs.probs.astype(np.float16),
            "vector_sums": self.vector_sums.astype(np.float16),
        }
        return pack(names, arrays)

    @classmethod
    def from_bytes(cls, data: bytes, source: PathLike) -> "LabelledText":
        names, arrays = unpack(data, source)
        arcs = Vote(
            heads=arrays.pop("heads").astype(np.int32),
            labels=arrays.pop("labels").astype(np.int32),
            probs=arrays.pop("probs").astype(np.float32),
            label_names=tuple(names.pop("labels")),
        )
        return cls(arcs=arcs, **names, **arrays)


def _merged(tables: Sequence[list[str]]) -> tuple[list[str], list[np.ndarray]]:
    """All the distinct values, and where each table's stand among them."""
    values, places = numbered(list(chain.from_iterable(tables)), np.int32)
    return values, np.split(places, np.cumsum([len(table) for table in tables])[:-1])
