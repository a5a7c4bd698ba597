"""Lemmas that a word could have, by the edits that lead from the treebank's forms to theirs."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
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

# These two end in how many words show the edit: with the same part of speech, and in all.
Found = tuple[str, str, str, str, int, int]  # a lemma, and the parts of its Edit
_Addition = tuple[str, int, int]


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

    def edits(self, form: str, upos: str) -> list[Found]:
        """The possible lemmas."""
        found, lemmas, endings = [], self.lemmas, self.endings.get(_ANY, {})
        for front in ["", *filter(form.startswith, self.fronts.get(upos, ()))]:
            for cut in range(len(form), max(len(front), len(form) - _LONGEST_ENDING), -1):
                ending = form[cut:]
                if ending and not (ending in endings or self._is_agglutinating):
                    continue
                if ending[:1].isdigit() and not self.endings.get(upos, {}).get(ending):
                    break
                stem, (usual, additions) = form[len(front) : cut], self._additions(upos, ending)
                for addition, seen, common in usual:
                    found.append((stem + addition, front, ending, addition, seen, common))
                for addition, seen, common in additions if self._starts_lemma(stem) else ():
                    if (tags := lemmas.get(stem + addition)) and (cut > 2 or upos in tags):
                        found.append((stem + addition, front, ending, addition, seen, common))
        return found

    def _starts_lemma(self, stem: str) -> bool:
        place = bisect_left(self._in_order, stem)
        return place < len(self._in_order) and self._in_order[place].startswith(stem)

    def _additions(self, upos: str, ending: str) -> tuple[list[_Addition], list[_Addition]]:
        """What may replace the ending: for any lemma, and only for a known one."""
        common = self.endings.get(_ANY, {}).get(ending, {})
        # Unseen endings differ only in their first letter, so there is a limit.
        key = (upos, ending, True) if common else (upos, ending[:1], False)
        if key not in self._recent:
            seen = self.endings.get(upos, {}).get(ending, {})
            usual = [addition for addition, count in seen.items() if ending or count > _LEAST_ADDED]
            usual += [""] if not ending or self._is_agglutinating else []
            others = ["", *self.joints.get(ending[:1], ()), *_commonest(common, 2)]
            counted = [
                (addition, seen.get(addition, 0), common.get(addition, 0))
                for addition in dict.fromkeys([*usual, *others])
            ]
            self._recent[key] = counted[: len(set(usual))], counted[len(set(usual)) :]
        return self._recent[key]

    @cached_property
    def _recent(self) -> dict[tuple[str, str, bool], tuple[list[_Addition], list[_Addition]]]:
        return {}

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self.lemmas)

    @cached_property
    def _is_agglutinating(self) -> bool:
        """Whether suffixes are strung together, so that many endings are yet to be seen."""
        cuts = sum("" in additions for additions in self.endings.get(_ANY, {}).values())
        return cuts > _MANY_ENDINGS * len(self.lemmas)


def _commonest(counts: dict[str, int], least: int) -> list[str]:
    frequent = [text for text, count in counts.items() if count >= least]
    return sorted(frequent, key=counts.__getitem__, reverse=True)[:_MOST_JOINTS]
