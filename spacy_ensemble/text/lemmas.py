"""Lemmas: looked up for known words, and chosen among edits for the others."""

import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import accumulate, chain, compress, filterfalse, pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from spacy_ensemble.text.cells import hash_cells
from spacy_ensemble.text.folding import fold, written_form
from spacy_ensemble.text.lemma_rules import Edit, EditTables
from spacy_ensemble.text.windows import Classifier, Schedule, deflate


class Tag(NamedTuple):
    upos: str
    xpos: str
    feats: str
    is_marked: bool = False  # by a capital that its place in the sentence does not call for


Entry = tuple[int, str, int]  # a tag's number, the lemma, and how often they occurred
Example = tuple[str, Tag, str]  # a form, its tag and its lemma
Choices = dict[str, str]  # lemmas, each with its attributes between tabs

# Of the word, and of a lemma that it could have. `known`: how many forms have that lemma.
# `listed`: whether this form has it with another tag or case. `seen` and `common`: how many words
# show the edit, with this part of speech and with any.
_OF_WORD = "upos xpos feats shape end2 end3 end4".split()
_OF_LEMMA = "edit cut lost1 lost2 last1 last2 last3 size known seen common case listed".split()
_ATTRIBUTES = (*_OF_WORD, *_OF_LEMMA)
_TEMPLATES = """
    edit edit&upos edit&xpos edit&feats&upos edit&last1 edit&upos&last2 edit&last3 edit&end4
    edit&known known known&upos known&size known&size&upos known&seen known&common known&cut
    known&shape&upos listed listed&upos listed&known listed&shape&upos seen seen&upos seen&common
    common&cut cut&feats&upos cut&end2&upos cut&end3 cut&shape&upos size&upos last1&upos last2&upos
    last3&upos last3 last3&known last1&lost1 last1&lost2&upos last2&lost2 lost2&upos lost2&feats
    lost2&cut&upos lost1&known case&shape&upos case&shape&known case&shape&xpos case&shape&listed
    case&shape&end3 case&shape&cut"""
_SCHEDULE = Schedule(epochs=2, rate=0.06, dropout=0.2)
_COUNTS = "01223333334"  # a count as a feature
_RARE, _MOST_EXAMPLES, _MOST_COPIES = 3, 30_000, 3
_WRONG_TAGS = 0.4  # the share of examples that get another word's tag, as a tagger's errors do
_KNOWN_IF_WRONG = 0.3  # the share of those that stay in the list under their true tag
_SAME_XPOS, _SAME_TAG, _SAME_MARK = 10, 100, 10  # how much an entry counts, by its tag
_ENOUGH_TO_OVERTURN = 20
_NEARLY_ALWAYS = 0.93
_NAMES = ("PROPN", "X")  # their case matters


def marked_words(forms: Sequence[str], is_start: Sequence[bool]) -> list[bool]:
    """`Tag.is_marked` for each word."""
    is_marked = list(map(str.istitle, forms))
    for word in compress(range(len(forms)), is_marked):
        before = forms[word - 1]
        is_marked[word] = not is_start[word] and (before[-1].isalnum() or before == ",")
    return is_marked


@dataclass(frozen=True)
class LemmaModel:
    tags: Sequence[Tag] = ()
    # By written form, commonest first.
    words: Mapping[str, Sequence[Entry]] = field(default_factory=dict)
    edits: EditTables = field(default_factory=EditTables)
    classifier: Classifier = field(
        default_factory=lambda: Classifier.untrained(_TEMPLATES, _ATTRIBUTES, 1)
    )
    # Tags and shapes of words that the classifier nearly always leaves alone, so it is not asked.
    uninflected: frozenset[tuple[str, ...]] = frozenset()

    def trained_on(
        self, examples: Iterable[Example], checked: Iterable[Example] = ()
    ) -> "LemmaModel":
        """It keeps the words that it knows, unless `checked` or many examples say otherwise."""
        counts: Counter[Example] = Counter()
        corrected = {(written_form(form), *tag[:2]): lemma for form, tag, lemma in checked}
        for form, entries in self.words.items():
            for number, lemma, count in entries:
                tag = self.tags[number]
                counts[form, tag, corrected.get((form, *tag[:2]), lemma)] += count
        for (form, tag, lemma), count in Counter(examples).items():
            form, lemma = written_form(form), written_form(lemma)
            is_sure = count >= _ENOUGH_TO_OVERTURN or corrected.get((form, *tag[:2])) == lemma
            if is_sure or self._look_up(form, tag) in ("", lemma):
                counts[form, tag, lemma] += count
        numbers = {tag: n for n, tag in enumerate(dict.fromkeys(tag for _, tag, _ in counts))}
        words = defaultdict(list)
        for (form, tag, lemma), count in counts.most_common():
            words[form].append((numbers[tag], lemma, count))
        model = LemmaModel(list(numbers), dict(words))
        lower = model._lower
        triples = ((lower(fold(f)), tag.upos, lower(fold(lemma))) for f, tag, lemma in counts)
        return replace(model, edits=EditTables.learn(dict.fromkeys(triples)))._with_classifier()

    def lemmatize(self, words: Sequence[tuple[str, Tag]]) -> list[str]:
        lemmas = list(starmap(self._look_up, words))
        choices = {}
        for place in [place for place, lemma in enumerate(lemmas) if not lemma]:
            form, tag = words[place]
            form = fold(form)
            shape = self._shape(form, tag)
            if (*tag[:3], shape) in self.uninflected:
                lemmas[place] = form
            else:
                choices[place] = self._choices(form, tag, shape)
        for place, lemma in zip(choices, self._winners(list(choices.values())), strict=True):
            lemmas[place] = written_form(lemma)
        return lemmas

    def to_arrays(self) -> dict[str, np.ndarray]:
        edits = {table.name: getattr(self.edits, table.name) for table in fields(self.edits)}
        tables = json.dumps(
            [self.tags, self.words, edits, *sorted(self.uninflected)], separators=(",", ":")
        )
        return {"tables": deflate(tables.encode()), **self.classifier.to_arrays("edits")}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "LemmaModel":
        tags, words, edits, *uninflected = json.loads(zlib.decompress(arrays["tables"]))
        classifier = Classifier.from_arrays(arrays, "edits", _ATTRIBUTES)
        return cls(
            [Tag(*tag) for tag in tags],
            # The garbage collector ignores tuples of plain values, but would walk all these lists.
            {form: tuple(map(tuple, entries)) for form, entries in words.items()},
            EditTables(**edits),
            classifier,
            frozenset(map(tuple, uninflected)),
        )

    @cached_property
    def _has_dotless_i(self) -> bool:
        return 50 * "".join(self.words).count("ı") > len(self.words)

    @cached_property
    def _unfolded(self) -> dict[str, str]:
        """Known forms in the treebank's own typography, by their folded form."""
        forms = filterfalse(str.isalpha, filterfalse(str.isascii, self.words))
        return {fold(form): form for form in forms}

    def _lower(self, form: str) -> str:
        form = form.replace("İ", "i")
        return (form.replace("I", "ı") if self._has_dotless_i else form).lower()

    def _capitalised(self, form: str) -> str:
        return ("İ" if self._has_dotless_i and form[0] == "i" else form[0].upper()) + form[1:]

    def _entries(self, form: str) -> Sequence[Entry]:
        if form in self.words or form not in self._unfolded:
            return self.words.get(form, ())
        return [(tag, fold(lemma), n) for tag, lemma, n in self.words[self._unfolded[form]]]

    def _look_up(self, written: str, tag: Tag) -> str:
        """Empty if the treebank lacks the word as this part of speech."""
        form = fold(written)
        if form != written and form not in self.words and written in self.words:
            form = written
        lemma = self._best(self._entries(form), tag)
        if lemma or tag.is_marked or tag.upos in _NAMES or (lowered := self._lower(form)) == form:
            return lemma
        return self._best(self._entries(lowered), tag)

    def _best(self, entries: Sequence[Entry], tag: Tag) -> str:
        """Entries with its part of speech vote, if they differ."""
        first = ""
        for number, lemma, _ in entries:
            if lemma != first and self.tags[number].upos == tag.upos:
                if first:
                    return self._vote(entries, tag)
                first = lemma
        return first

    def _vote(self, entries: Sequence[Entry], tag: Tag) -> str:
        votes: dict[str, float] = {}
        for number, lemma, count in entries:
            other = self.tags[number]
            if other.upos == tag.upos:
                count *= (
                    _SAME_TAG if other[:3] == tag[:3] else _SAME_XPOS ** (other.xpos == tag.xpos)
                )
                votes[lemma] = votes.get(lemma, 0) + count * _SAME_MARK ** (other[3] == tag[3])
        return max(votes, key=votes.__getitem__)

    def _shape(self, form: str, tag: Tag) -> str:
        lowered = self._lower(form)
        case = (
            "x"
            if form == lowered
            else "Xx"
            if form == self._capitalised(lowered)
            else "X" * form.isupper()
        )
        return case + "0" * (not form.isalpha()) + "!" * tag.is_marked

    def _winners(self, groups: Sequence[Choices]) -> list[str]:
        if not groups:
            return []
        items, bounds = _table(groups)
        scores = self.classifier.scores(items, np.arange(len(items))).ravel().tolist()
        lemmas = list(chain.from_iterable(groups))
        return [lemmas[scores.index(max(scores[a:b]), a)] for a, b in pairwise(bounds)]

    def _choices(
        self, form: str, tag: Tag, shape: str, hidden: tuple[str, str] | None = None
    ) -> Choices:
        """The lemmas that a folded form could have.

        In training, the word's true part of speech and lemma are `hidden`, as if it were unknown.
        """
        lowered, upos = self._lower(form), tag.upos
        listed: dict[str, str] = {}
        for variant in dict.fromkeys([form, lowered, self._capitalised(lowered)]):
            for number, lemma, count in self._entries(variant):
                other = self.tags[number].upos
                if not (lemma in listed or (hidden and variant == form and other == hidden[0])):
                    listed[lemma] = f"{variant == form} {other == upos} {count > 2}"
        edits = self.edits.edits(lowered, upos, hidden[1] if hidden else "")
        if listed:
            reached = {edit[0] for edit in edits}
            lacking = [low for low in map(self._lower, listed) if low not in reached]
            edits += [(low, *Edit.between(lowered, low), 0, 0) for low in lacking]
        of_word = "\t".join((*tag[:3], shape, lowered[-2:], lowered[-3:], lowered[-4:]))
        may_have_capital = form != lowered or upos in _NAMES
        choices: Choices = {}
        for low, front, ending, addition, seen, common in edits:
            if low in choices:
                continue
            same = total = 0
            if counts := self.edits.lemmas.get(low):
                same, total = counts.get(upos, 0), sum(counts.values())
            if hidden and hidden[1] == low:
                is_same = hidden[0] == upos
                same, total = same - is_same, total - 1
                seen, common = max(seen - is_same, 0), max(common - 1, 0)
            stem = form[len(front) : len(front) + len(low) - len(addition)]
            cases = {low: "x", stem + addition if len(form) == len(lowered) else low: "="}
            if may_have_capital:
                cases.setdefault(self._capitalised(low), "Xx")
            for lemma in listed:
                if lemma.lower() == low:
                    cases.setdefault(lemma, "listed")
            known = _COUNTS[min(same, 10)] + _COUNTS[min(total - same, 2)] if total else "00"
            row = (
                f"{of_word}\t{front} {ending} {addition}\t{len(ending)}\t{ending[:1]} {addition}\t"
                f"{ending[:2]} {addition}\t{low[-1:]}\t{low[-2:]}\t{low[-3:]}\t"
                f"{len(low[:9])}\t{known}\t{seen.bit_length()}\t{common.bit_length()}"
            )
            for lemma, case in cases.items():
                if lemma not in choices and not lemma.isspace():
                    choices[lemma] = f"{row}\t{case}\t{listed.get(lemma, '')}"
        return choices or {form: ""}

    def _with_classifier(self) -> "LemmaModel":
        """Rare words stand in for unknown ones."""
        rng = random.Random(0)
        rare = [
            (fold(form), self.tags[number], fold(lemma))
            for form, entries in self.words.items()
            for number, lemma, count in entries
            if count <= _RARE or len(self.words) < 1000
        ]
        look_alikes = defaultdict(list)
        for form, tag, _ in rare:
            look_alikes[form[-2:], form.islower()].append(tag)
        examples = rare * _MOST_COPIES
        groups, answers, tried = [], [], []
        for form, tag, lemma in rng.sample(examples, min(len(examples), _MOST_EXAMPLES)):
            given, hidden = tag, (tag.upos, self._lower(lemma))
            if rng.random() < _WRONG_TAGS:
                given = Tag(*rng.choice(look_alikes[form[-2:], form.islower()])[:3], tag.is_marked)
            shape = self._shape(form, given)
            stays_known = given.upos != tag.upos and rng.random() < _KNOWN_IF_WRONG
            choices = self._choices(form, given, shape, None if stays_known else hidden)
            tried.append((form, given, choices))
            if lemma in choices and len(choices) > 1:
                groups.append(choices)
                answers.append(list(choices).index(lemma))
        if not groups:
            return self
        items, bounds = _table(groups)
        trained = self.classifier.trained(
            items, np.arange(len(items)), np.array(answers), _SCHEDULE, groups=np.array(bounds)
        )
        model = replace(self, classifier=trained)
        return replace(model, uninflected=model._left_alone(tried))

    def _left_alone(self, tried: list[tuple[str, Tag, Choices]]) -> frozenset[tuple[str, ...]]:
        is_kept = defaultdict(list)
        lemmas = self._winners([choices for _, _, choices in tried])
        for (form, tag, _), lemma in zip(tried, lemmas, strict=True):
            is_kept[*tag[:3], self._shape(form, tag)].append(lemma == form)
        return frozenset(
            kind for kind, kept in is_kept.items() if sum(kept) > _NEARLY_ALWAYS * (len(kept) + 2)
        )


def _table(groups: Sequence[Choices]) -> tuple[np.ndarray, list[int]]:
    rows = list(chain.from_iterable(map(dict.values, groups)))
    return hash_cells(rows, len(_ATTRIBUTES)), list(accumulate(map(len, groups), initial=0))
