"""The edits that lead from the treebank's forms to their lemmas."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import NamedTuple

_LONGEST_FRONT = 4
_LEAST_FRONTS = 8  # words that must lose a prefix, before it is tried on others
_MANY_ENDINGS = 0.05  # for each lemma
_MOST_JOINTS = 10
ANY = ""  # in place of a part of speech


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
            endings[ANY][ending][addition] += 1
            fronts[upos][front] += bool(front)
            joints[ending[:1]][addition] += bool(addition)
        return cls(
            {lemma: dict(counts) for lemma, counts in lemmas.items()},
            {upos: {e: dict(c) for e, c in table.items()} for upos, table in endings.items()},
            {upos: commonest(counts, _LEAST_FRONTS) for upos, counts in fronts.items()},
            {letter: commonest(counts, 2) for letter, counts in joints.items()},
        )

    @property
    def is_agglutinating(self) -> bool:
        """Whether suffixes are strung together, so that many endings are yet to be seen."""
        cuts = sum("" in additions for additions in self.endings.get(ANY, {}).values())
        return cuts > _MANY_ENDINGS * len(self.lemmas)


def commonest(counts: dict[str, int], least: int) -> list[str]:
    frequent = [text for text, count in counts.items() if count >= least]
    return sorted(frequent, key=counts.__getitem__, reverse=True)[:_MOST_JOINTS]
