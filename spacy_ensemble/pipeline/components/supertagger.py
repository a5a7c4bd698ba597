"""`supertagger`: tags, supertags, and a vote on each word's label and direction."""

from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.components.member import Member
from spacy_ensemble.pipeline.docs.keys import SUPERTAG
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.gold import read_gold
from spacy_ensemble.pipeline.examples.scoring import tag_scores


class Supertagger(Member):
    learns_from_tags_alone = True

    def __init__(
        self, nlp: Language, model: Model, name: str, *, set_tags: bool, supertag_model: int
    ) -> None:
        if supertag_model not in (1, 2):
            raise InputError(f"supertag_model is {supertag_model}; it must be 1 or 2")
        super().__init__(nlp, model, name, set_tags=set_tags)
        self.supertag_model = supertag_model

    def write_own(self, words: Words, vote: Vote, supertags: Any) -> Vote:
        names = self.inventory.supertags
        words.set_extension(SUPERTAG, list(map(names.__getitem__, supertags.tolist())))
        return vote

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        gold = [tag for trees in read_gold(examples, None) for tag in self.supertags_of(trees)]
        found = Words([example.predicted for example in examples]).get_extension(SUPERTAG)
        right = [tag == other for tag, other in zip(gold, found, strict=True) if tag]
        scores: dict[str, Any] = {"supertag_acc": sum(right) / max(1, len(right))}
        return scores | (tag_scores(examples) if self.set_tags else {})
