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
_LEAST_SHARE = 0.02  # of an ending's additions; rarer ones must lead to a known lemma
_LEAST_EXPLAINED = 3  # letters of a known lemma that rules out wild guesses
_ANY = ""  # in place of a part of speech

# These two end in how many words show the edit: with the same part of speech, and in all.
Found = tuple[str, str, str, str, int, int]  # a lemma, and the parts of its Edit
_Addition = tuple[str, bool, int, int]  # with whether it is tried even for an unknown lemma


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

    def edits(self, form: str, upos: str, hidden: str = "") -> list[Found]:
        """The possible lemmas. One form of the `hidden` lemma does not count.

        Endings that `upos` never had lead to unknown lemmas only if no known one fits.
        """
        found: list[Found] = []
        guesses, is_explained = [], False
        endings, is_agglutinating = self.endings.get(_ANY, {}), self._is_agglutinating
        is_word = form.isalpha()
        for front in ["", *filter(form.startswith, self.fronts.get(upos, ()))]:
            reach = len(front) + self._known_start(form[len(front) :])
            for cut in range(len(form), max(len(front), len(form) - _LONGEST_ENDING), -1):
                is_seen = (ending := form[cut:]) in endings or not ending
                if not (is_seen or is_agglutinating):
                    continue
                if (
                    not is_word
                    and ending[:1].isdigit()
                    and not self.endings.get(upos, {}).get(ending)
                ):
                    break
                stem = form[len(front) : cut]
                if cut > reach and not is_seen:
                    guesses.append((stem, front, ending, "", 0, 0))
                    continue
                for addition, is_usual, seen, common in self._additions(upos, ending):
                    if cut > reach and not is_usual:
                        break
                    tags = self.lemmas.get(lemma := stem + addition)
                    if not (is_usual or (tags and (cut > 2 or upos in tags))):
                        continue
                    edit = lemma, front, ending, addition, seen, common
                    (found if tags or seen or not ending else guesses).append(edit)
                    if tags and len(lemma) >= _LEAST_EXPLAINED:
                        is_explained |= tags.get(upos, 0) > (lemma == hidden)
        return found if is_explained else found + guesses

    def _known_start(self, form: str) -> int:
        """How many of its first letters some lemma starts with."""
        place, size = bisect_left(self._in_order, form), 0
        for lemma in self._in_order[max(place - 1, 0) : place + 1]:
            while size < len(form) and lemma.startswith(form[: size + 1]):
                size += 1
        return size

    def _additions(self, upos: str, ending: str) -> list[_Addition]:
        """What may replace the ending, the usual ones first."""
        common = self.endings.get(_ANY, {}).get(ending, {})
        # Unseen endings differ only in their first letter, so there is a limit.
        key = (upos, ending, True) if common else (upos, ending[:1], False)
        if key not in self._recent:
            seen = self.endings.get(upos, {}).get(ending, {})
            least = max(_LEAST_SHARE * sum(seen.values()), 0 if ending else _LEAST_ADDED)
            usual = [addition for addition, count in seen.items() if count > least]
            usual += [""] if not ending or self._is_agglutinating else []
            others = [
                "",
                *(seen if ending else ()),
                *self.joints.get(ending[:1], ()),
                *_commonest(common, 2),
            ]
            self._recent[key] = [
                (addition, addition in usual, seen.get(addition, 0), common.get(addition, 0))
                for addition in dict.fromkeys([*usual, *others])
            ]
        return self._recent[key]

    @cached_property
    def _recent(self) -> dict[tuple[str, str, bool], list[_Addition]]:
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
