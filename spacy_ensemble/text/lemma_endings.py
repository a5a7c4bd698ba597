"""The lemmatizer that format 1 saved: a word list, and an edit for each ending."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from spacy_ensemble.text.folding import fold, written_form
from spacy_ensemble.text.lemmas import Example, LemmaModel, Tag


@dataclass(frozen=True)
class EndingTables:
    """Keys are `UPOS XPOS`, a tab, and a form or an ending."""

    known: dict[str, str]
    endings: dict[str, tuple[bool, int, str]]  # whether to lower, letters to cut, the addition

    def trained_on(
        self, examples: Iterable[Example], checked: Iterable[Example] = ()
    ) -> LemmaModel:
        known = []
        for key, lemma in self.known.items():
            tag, form = key.split("\t", 1)
            upos, xpos = tag.split(" ", 1)
            known.append((form, Tag(upos, xpos, ""), lemma))
        return LemmaModel().trained_on(known).trained_on(examples, checked)

    def lemmatize(self, words: Sequence[tuple[str, Tag]]) -> list[str]:
        return [written_form(self._lemma(form, f"{tag.upos} {tag.xpos}")) for form, tag in words]

    @cached_property
    def _lemmas(self) -> set[str]:
        return {f"{key.split(' ', 1)[0]} {lemma}" for key, lemma in self.known.items()}

    def _lemma(self, written: str, tag: str) -> str:
        """The longest ending decides, unless a shorter one leads to a known lemma."""
        form = fold(written)
        for variant in (written, form, written.lower(), form.lower()):
            if lemma := self.known.get(f"{tag}\t{variant}"):
                return lemma
        lowered, guesses = form.lower(), []
        for start in range(max(1, len(lowered) - 12), len(lowered) + 1):
            lower, cut, addition = self.endings.get(f"{tag}\t{lowered[start:]}", (0, len(form), ""))
            if cut < len(form):
                stem = lowered if lower else form
                guesses.append(stem[: len(stem) - cut] + addition)
        known = (guess for guess in guesses if f"{tag.split(' ')[0]} {guess}" in self._lemmas)
        return next(known, guesses[0] if guesses else form)
