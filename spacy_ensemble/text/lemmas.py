"""Lemmas: looked up for known words, and chosen among edits for the others."""

import json
import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from spacy_ensemble.text.folding import fold, written_form
from spacy_ensemble.text.lemma_rules import Edit, EditTables
from spacy_ensemble.text.windows import Classifier, Schedule, deflate, hash_strings


class Tag(NamedTuple):
    upos: str
    xpos: str
    feats: str


Entry = tuple[int, str, int]  # a tag's number, the lemma, and how often they occurred

# Of the word, and of a lemma that it could have. `known`: how many forms have that lemma.
# `listed`: whether this form has it with another tag or case. `seen`: how common the edit is.
_OF_WORD = "upos xpos feats shape end1 end2 end3 end4".split()
_OF_LEMMA = "edit addition cut size case known listed seen last1 last2 last3 lost1 lost2".split()
_ATTRIBUTES = (*_OF_WORD, *_OF_LEMMA)
_TEMPLATES = """
    edit edit&upos edit&xpos edit&feats&upos edit&upos&last1 edit&upos&last2 edit&upos&last3
    edit&end3 edit&end4 edit&known known known&upos known&size known&size&upos known&seen
    known&cut&upos known&shape&upos listed listed&upos listed&known listed&shape&upos seen seen&upos
    seen&cut cut&feats&upos cut&end2&upos cut&end3 cut&shape&upos size&upos last1&upos last2&upos
    last3&upos last3 last3&known last1&lost1&addition last1&lost2&upos last2&lost2&upos
    lost2&upos&addition lost2&feats lost2&cut&upos lost1&known&addition case&shape&upos
    case&shape&known case&shape&xpos case&shape&listed case&shape&end3"""
_SCHEDULE = Schedule(epochs=5, rate=0.06, dropout=0.2)
_COUNTS = "01223333334"  # a count as a feature
_RARE, _MOST_EXAMPLES = 3, 20_000
_WRONG_TAGS = 0.15  # the share of examples that get another word's tag, as a tagger's errors do
_NAMES = ("PROPN", "X")  # their case matters


@dataclass(frozen=True)
class LemmaModel:
    tags: Sequence[Tag] = ()
    words: dict[str, list[Entry]] = field(default_factory=dict)  # by written form, commonest first
    edits: EditTables = field(default_factory=EditTables)
    classifier: Classifier = field(
        default_factory=lambda: Classifier.untrained(_TEMPLATES, _ATTRIBUTES, 1)
    )

    def trained_on(self, examples: Iterable[tuple[str, Tag, str]]) -> "LemmaModel":
        """From triples of form, tag and lemma, beside the words that it knows already."""
        counts: Counter[tuple[str, Tag, str]] = Counter()
        for form, entries in self.words.items():
            counts.update({(form, self.tags[tag], lemma): n for tag, lemma, n in entries})
        for (form, tag, lemma), count in Counter(examples).items():
            counts[written_form(form), tag, written_form(lemma)] += count
        numbers = {tag: n for n, tag in enumerate(dict.fromkeys(tag for _, tag, _ in counts))}
        words = defaultdict(list)
        for (form, tag, lemma), count in counts.most_common():
            words[form].append((numbers[tag], lemma, count))
        model = LemmaModel(list(numbers), dict(words))
        lower = model._lower
        triples = ((lower(fold(f)), tag.upos, lower(fold(lemma))) for f, tag, lemma in counts)
        return replace(model, edits=EditTables.learn(dict.fromkeys(triples)))._with_classifier()

    def lemmatize(self, words: Sequence[tuple[str, Tag]]) -> list[str]:
        lemmas = [self._look_up(form, tag) for form, tag in words]
        unknown = [place for place, lemma in enumerate(lemmas) if not lemma]
        choices = [self._choices(fold(words[place][0]), words[place][1]) for place in unknown]
        items, bounds = _table(choices)
        scores = self.classifier.scores(items, np.arange(len(items)))[:, 0].tolist()
        for place, found, (start, end) in zip(unknown, choices, pairwise(bounds), strict=True):
            best = max(range(start, end), key=scores.__getitem__)
            lemmas[place] = written_form(list(found)[best - start])
        return lemmas

    def to_arrays(self) -> dict[str, np.ndarray]:
        edits = {table.name: getattr(self.edits, table.name) for table in fields(self.edits)}
        tables = json.dumps([self.tags, self.words, edits], separators=(",", ":"))
        return {"tables": deflate(tables.encode()), **self.classifier.to_arrays("edits")}

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "LemmaModel":
        tags, words, edits = json.loads(zlib.decompress(arrays["tables"]))
        classifier = Classifier.from_arrays(arrays, "edits", _ATTRIBUTES)
        return cls([Tag(*tag) for tag in tags], words, EditTables(**edits), classifier)

    @cached_property
    def _has_dotless_i(self) -> bool:
        return 50 * sum("ı" in form for form in self.words) > len(self.words)

    @cached_property
    def _unfolded(self) -> dict[str, str]:
        """Known forms in the treebank's own typography, by their folded form."""
        return {fold(form): form for form in self.words if not (form.isascii() or form.isalpha())}

    def _lower(self, form: str) -> str:
        form = form.replace("İ", "i")
        return (form.replace("I", "ı") if self._has_dotless_i else form).lower()

    def _capitalised(self, form: str) -> str:
        return ("İ" if self._has_dotless_i and form[0] == "i" else form[0].upper()) + form[1:]

    def _entries(self, form: str) -> list[Entry]:
        if form in self.words or form not in self._unfolded:
            return self.words.get(form, [])
        return [(tag, fold(lemma), n) for tag, lemma, n in self.words[self._unfolded[form]]]

    def _look_up(self, form: str, tag: Tag) -> str:
        """Empty if the treebank lacks the word as this part of speech."""
        if lemma := self._best(self.words.get(form, ()), tag):
            return lemma
        form = fold(form)
        lemma = self._best(self._entries(form), tag)
        return lemma or (
            "" if tag.upos in _NAMES else self._best(self._entries(self._lower(form)), tag)
        )

    def _best(self, entries: Sequence[Entry], tag: Tag) -> str:
        if len(entries) == 1:
            return entries[0][1] if self.tags[entries[0][0]].upos == tag.upos else ""
        votes: dict[str, float] = {}
        for number, lemma, count in entries:
            other = self.tags[number]
            if other.upos == tag.upos:
                weight = 1000 if other == tag else 30 if other.xpos == tag.xpos else 1
                votes[lemma] = votes.get(lemma, 0) + weight * count
        return max(votes, key=votes.__getitem__, default="")

    def _choices(
        self, form: str, tag: Tag, hidden: tuple[str, str] | None = None
    ) -> dict[str, list[str]]:
        """Each lemma that a folded form could have, with its attributes.

        In training, the word's true part of speech and lemma are `hidden`, as if it were unknown.
        """
        lowered, upos = self._lower(form), tag.upos
        title = self._capitalised(lowered)
        shape = (
            "x" if form == lowered else "Xx" if form == title else "X" if form.isupper() else "xX"
        )
        of_word = [*tag, shape + "0" * (not form.isalpha()), *(lowered[-n:] for n in (1, 2, 3, 4))]
        listed: dict[str, str] = {}
        for variant in dict.fromkeys([form, lowered, title]):
            for number, lemma, count in self._entries(variant):
                other = self.tags[number].upos
                if not (hidden and variant == form and other == hidden[0]):
                    listed.setdefault(lemma, f"{variant == form} {other == upos} {count > 2}")
        edits = list(self.edits.edits(lowered, upos))
        edits += [(low, Edit.between(lowered, low), 0) for low in map(self._lower, listed)]
        choices: dict[str, list[str]] = {}
        for low, (front, ending, addition), seen in edits:
            counts = self.edits.lemmas.get(low, {})
            same, total = counts.get(upos, 0), sum(counts.values())
            if hidden and hidden[1] == low:
                is_same = hidden[0] == upos
                same, total, seen = same - is_same, total - 1, max(seen - is_same, 0)
            stem = form[len(front) : len(front) + len(low) - len(addition)]
            cases = {low: "x", stem + addition if len(form) == len(lowered) else low: "="}
            if form != lowered or upos in _NAMES:
                cases.setdefault(self._capitalised(low), "Xx")
            cases |= {
                lemma: "listed" for lemma in listed if lemma not in cases and lemma.lower() == low
            }
            known = _COUNTS[min(same, 10)] + _COUNTS[min(total - same, 2)]
            for lemma, case in cases.items():
                if lemma not in choices and not lemma.isspace():
                    choices[lemma] = [
                        *of_word,
                        *(f"{front} {ending} {addition}", addition, str(len(ending))),
                        *(str(min(len(low), 9)), case, known, listed.get(lemma, "")),
                        *(str(seen.bit_length()), low[-1:], low[-2:], low[-3:]),
                        *(ending[:1], ending[:2]),
                    ]
        return choices or {form: [""] * len(_ATTRIBUTES)}

    def _with_classifier(self) -> "LemmaModel":
        """Rare words stand in for unknown ones."""
        rng = random.Random(0)
        rare = [
            (fold(form), self.tags[number], fold(lemma))
            for form, entries in self.words.items()
            for number, lemma, count in entries
            if count <= _RARE or len(self.words) < 1000
        ]
        tags_by_ending = defaultdict(list)
        for form, tag, _ in rare:
            tags_by_ending[form[-2:], form.islower()].append(tag)
        groups, answers = [], []
        for form, tag, lemma in rng.sample(rare, min(len(rare), _MOST_EXAMPLES)):
            is_wrong = rng.random() < _WRONG_TAGS
            given = rng.choice(tags_by_ending[form[-2:], form.islower()]) if is_wrong else tag
            stays_known = given.upos != tag.upos and rng.random() < 0.5
            choices = self._choices(
                form, given, None if stays_known else (tag.upos, self._lower(lemma))
            )
            if lemma in choices and len(choices) > 1:
                groups.append(choices)
                answers.append(list(choices).index(lemma))
        if not groups:
            return self
        items, bounds = _table(groups)
        trained = self.classifier.trained(
            items, np.arange(len(items)), np.array(answers), _SCHEDULE, groups=np.array(bounds)
        )
        return replace(self, classifier=trained)


def _table(groups: Sequence[dict[str, list[str]]]) -> tuple[np.ndarray, list[int]]:
    cells = [cell for choices in groups for row in choices.values() for cell in row]
    items = hash_strings(cells).astype(np.uint32).reshape(-1, len(_ATTRIBUTES))
    return items, np.cumsum([0, *map(len, groups)]).tolist()
