"""`graph_parser` and `transition_parser`. They differ only in their model."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.pipeline.components.member import Member
from spacy_ensemble.pipeline.docs.trees import write_tree
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.scoring import attachment_scores, tag_scores
from spacy_ensemble.pipeline.hooks import blender_follows
from spacy_ensemble.schemes import from_scheme


class Parser(Member):
    def __init__(
        self, nlp: Language, model: Model, name: str, *, set_tags: bool, scheme: str | None
    ) -> None:
        super().__init__(nlp, model, name, set_tags=set_tags)
        self.scheme = scheme

    def write_own(self, words: Words, vote: Vote, supertags: Any) -> Vote:
        if self.scheme is not None:
            vote = _back_to_ud(self.scheme, vote, words)
        if not blender_follows(self):
            write_tree(words, vote)
        return vote

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        tags = tag_scores(examples) if self.set_tags else {}
        return tags | attachment_scores(examples, self.name, from_vote=True)


def _back_to_ud(scheme: str, vote: Vote, words: Words) -> Vote:
    """Only the best tree converts; each word keeps the probability of its own arc."""
    scheme_heads, scheme_labels = vote.tree_heads, vote.tree_labels
    heads: list[int] = []
    labels: list[str] = []
    for start, end in pairwise([0, *words.lengths.cumsum().tolist()]):
        converted = from_scheme(scheme, scheme_heads[start:end], scheme_labels[start:end])
        heads += converted[0]
        labels += converted[1]
    return Vote.from_tree(heads, labels, vote.probs[:, 0].tolist())
