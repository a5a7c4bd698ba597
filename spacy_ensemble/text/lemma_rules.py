"""Lemmas that a word could have, by the edits that lead from the treebank's forms to theirs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from os.path import commonprefix
from typing import NamedTuple

_LONGEST_FRONT, _LONGEST_ENDING = 4, 24
_LEAST_FRONTS = 8  # words that must lose a prefix, before it is tried on others
_MANY_ENDINGS = 0.05  # for each lemma
_MOST_JOINTS = 10
_LEAST_ADDED = 4  # words that gain letters and lose none are mostly typos
_ANY = ""  # in place of a part of speech


class Edit(NamedTuple):
    front: str  # these two are taken off
    ending: str
    addition: str

    @classmethod
    def between(cls, form: str, lemma: str) -> "Edit":
        front, shared = 0, len(commonprefix([form, lemma]))
        for start in range(1, _LONGEST_FRONT + 1) if shared < 3 else ():
            if (size := len(commonprefix([form[start:], lemma]))) > max(shared, 2):
                front, shared = start, size
        return cls(form[:front], form[front + shared :], lemma[shared:])


@dataclass(frozen=True)
class EditTables:
    """All in lower case. Each count is of distinct forms."""

    lemmas: dict[str, dict[str, int]] = field(default_factory=dict)  # by part of speech
    endings: dict[str, dict[str, dict[str, int]]] = field(default_factory=dict)  # then additions
    fronts: dict[str, list[str]] = field(default_factory=dict)
    joints: dict[str, list[str]] = field(
        default_factory=dict
    )  # additions, by the first letter lost

    @classmethod
    def learn(cls, words: Iterable[tuple[str, str, str]]) -> "EditTables":
        """From distinct triples of form, part of speech and lemma."""
        lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        endings: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
        fronts: dict[str, Counter[str]] = defaultdict(Counter)
        joints: dict[str, Counter[str]] = defaultdict(Counter)
        for form, upos, lemma in words:
            front, ending, addition = Edit.between(form, lemma)
            lemmas[lemma][upos] += 1
            endings[upos][ending][addition] += 1
            endings[_ANY][ending][addition] += 1
            fronts[upos][front] += bool(front)
            joints[ending[:1]][addition] += bool(addition)
        return cls(
            {lemma: dict(counts) for lemma, counts in lemmas.items()},
            {upos: {e: dict(c) for e, c in table.items()} for upos, table in endings.items()},
            {upos: _commonest(counts, _LEAST_FRONTS) for upos, counts in fronts.items()},
            {letter: _commonest(counts, 2) for letter, counts in joints.items()},
        )

    def edits(self, form: str, upos: str) -> Iterator[tuple[str, Edit, int, int]]:
        """Each possible lemma and its edit, and how many words show it: as `upos`, and in all."""
        endings, all_endings = self.endings.get(upos, {}), self.endings.get(_ANY, {})
        for front in ["", *filter(form.startswith, self.fronts.get(upos, ()))]:
            for cut in range(len(form), max(len(front), len(form) - _LONGEST_ENDING), -1):
                stem, ending = form[len(front) : cut], form[cut:]
                if not self._is_agglutinating and ending and ending not in all_endings:
                    continue
                seen, common = endings.get(ending, {}), all_endings.get(ending, {})
                if ending[:1].isdigit() and not seen:
                    break
                for addition, is_usual in self._additions(upos, ending):
                    tags = self.lemmas.get(stem + addition)
                    if is_usual or (tags and (cut > 2 or upos in tags)):
                        counts = seen.get(addition, 0), common.get(addition, 0)
                        yield stem + addition, Edit(front, ending, addition), *counts

    def _additions(self, upos: str, ending: str) -> list[tuple[str, bool]]:
        """What may replace the ending, and whether it is tried even for an unknown lemma."""
        if found := self._recent.get((upos, ending)):
            return found
        seen, common = (self.endings.get(tag, {}).get(ending, {}) for tag in (upos, _ANY))
        usual = [addition for addition, count in seen.items() if ending or count > _LEAST_ADDED]
        usual += [""] if not ending or self._is_agglutinating else []
        others = ["", *self.joints.get(ending[:1], ())]
        others += _commonest(Counter(common), 2) if common else []
        found = [(addition, addition in usual) for addition in dict.fromkeys([*usual, *others])]
        if common:  # so there is a limit
            self._recent[upos, ending] = found
        return found

    @cached_property
    def _recent(self) -> dict[tuple[str, str], list[tuple[str, bool]]]:
        return {}

    @cached_property
    def _is_agglutinating(self) -> bool:
        """Whether suffixes are strung together, so that many endings are yet to be seen."""
        cuts = sum("" in additions for additions in self.endings.get(_ANY, {}).values())
        return cuts > _MANY_ENDINGS * len(self.lemmas)


def _commonest(counts: Counter[str], least: int) -> list[str]:
    return [text for text, count in counts.most_common(_MOST_JOINTS) if count >= least]
