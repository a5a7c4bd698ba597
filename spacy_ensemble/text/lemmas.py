"""Lemmas: looked up for known words, and chosen among edits for the others."""

import json
import random
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import filterfalse, pairwise
from typing import Any, NamedTuple

import numpy as np

from spacy_ensemble.compiling import deferred
from spacy_ensemble.decoding.candidates import largest
from spacy_ensemble.text.folding import fold, written_form
from spacy_ensemble.text.lemma_choices import ATTRIBUTES, Cells, Choices, Unknown
from spacy_ensemble.text.lemma_rules import EditTables
from spacy_ensemble.text.lemma_search import EditIndex
from spacy_ensemble.text.lemma_vouching import BaseForms, Tagged
from spacy_ensemble.text.windows import Classifier, Schedule, deflate


class Tag(NamedTuple):
    upos: str
    xpos: str
    feats: str
    is_marked: bool = False  # by a capital that its place in the sentence does not call for


Entry = tuple[int, str, int]  # a tag's number, the lemma, and how often they occurred
Example = tuple[str, Tag, str]  # a form, its tag and its lemma

_TEMPLATES = """
    edit edit&upos edit&xpos edit&feats&upos edit&last1 edit&upos&last2 edit&last3 edit&end4
    edit&known known known&upos known&size known&size&upos known&seen known&common known&cut
    known&shape&upos listed listed&upos listed&known listed&shape&upos seen seen&upos seen&common
    common&cut cut&feats&upos cut&end2&upos cut&end3 cut&shape&upos size&upos last1&upos last2&upos
    last3&upos last3 last3&known last1&lost1 last1&lost2&upos last2&lost2 lost2&upos lost2&feats
    lost2&cut&upos lost1&known case&shape&upos case&shape&known case&shape&xpos case&shape&listed
    case&shape&end3 case&shape&cut"""
_SCHEDULE = Schedule(epochs=2, rate=0.06, dropout=0.2)
_RARE, _MOST_EXAMPLES, _MOST_COPIES = 3, 80_000, 3
_WRONG_TAGS = 0.25  # the share of examples that get another word's tag, as a tagger's errors do
_KNOWN_IF_WRONG = 0.3  # the share of those that stay in the list under their true tag
_SAME_XPOS, _SAME_TAG, _SAME_MARK = 10, 100, 10  # how much an entry counts, by its tag
_ENOUGH_TO_OVERTURN = 20
_NEARLY_ALWAYS = 0.93
_VOUCHED = 2.0  # added to a score. As a trained feature, it left more rare words unchanged
_UPOS = ATTRIBUTES.index("upos")
_NAMES = ("PROPN", "X")  # their case matters
# Hashtags, handles, addresses, paths, and numbers with more groups than an edit can reach.
_IS_VERBATIM = re.compile(
    r"[#@]\w+|(?:\w+://|www\.|[~.]*/|\w:\\)[^']+|\d+(?:[,. ]\d+){2,}"
).fullmatch
_ROMAN = "IVX"  # Turkish would make "II" into "Iı"
_IS_FILE_NAME = re.compile(r"\w\w+(?:\.[a-z]\w+)+").fullmatch


def marked_words(forms: Sequence[str], form_ids: np.ndarray, is_start: np.ndarray) -> np.ndarray:
    """`Tag.is_marked` for each word. `form_ids` are the words' places among `forms`."""
    is_marked = np.fromiter(map(str.istitle, forms), bool, len(forms))[form_ids] > is_start
    titles = is_marked.nonzero()[0]
    if len(titles):
        before = map(forms.__getitem__, form_ids[titles - 1].tolist())
        is_marked[titles] = [form[-1].isalnum() or form == "," for form in before]
    return is_marked


@deferred
def _find_winners(scores: np.ndarray, bounds: np.ndarray) -> None:
    """The start of each run becomes the place of its best choice."""
    for run in range(len(bounds) - 1):
        bounds[run] += largest(scores[bounds[run] : bounds[run + 1]])


def _repaired(lemma: str, word: str) -> str:
    """Edits know nothing of marks: "Node.js" has no ending, and that of "1850'lerde" takes '."""
    if _IS_FILE_NAME(word):
        return word.lower() if lemma.islower() else word
    return lemma[:-1] if lemma[1:].endswith("'") and word[-1] != "'" else lemma


@dataclass(frozen=True)
class LemmaModel:
    tags: Sequence[Tag] = ()
    # By written form, commonest first.
    words: Mapping[str, Sequence[Entry]] = field(default_factory=dict)
    edits: EditTables = field(default_factory=EditTables)
    classifier: Classifier = field(
        default_factory=lambda: Classifier.untrained(_TEMPLATES, ATTRIBUTES, 1)
    )
    # Tags and shapes of words that the classifier nearly always leaves alone, so it is not asked.
    uninflected: frozenset[tuple[str, ...]] = frozenset()
    base_forms: BaseForms = field(default_factory=BaseForms)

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
            if is_sure or self._look_up(form, fold(form), tag) in ("", lemma):
                counts[form, tag, lemma] += count
        numbers = {tag: n for n, tag in enumerate(dict.fromkeys(tag for _, tag, _ in counts))}
        words = defaultdict(list)
        for (form, tag, lemma), count in counts.most_common():
            words[form].append((numbers[tag], lemma, count))
        model = LemmaModel(list(numbers), dict(words))
        lower = model._lower
        triples = ((lower(fold(f)), tag.upos, lower(fold(lemma))) for f, tag, lemma in counts)
        model = replace(model, edits=EditTables.learn(dict.fromkeys(triples)))._with_classifier()
        return replace(model, base_forms=self.base_forms)

    def vouched_by(self, raw: Iterable[Tagged]) -> "LemmaModel":
        """For unknown words, it will favour lemmas that this text has as words."""
        tags = ["\t".join(tag[:3]) for tag in self.tags]
        known = (
            (form, tags[number], lemma)
            for form, entries in self.words.items()
            for number, lemma, _ in entries
        )
        return replace(self, base_forms=BaseForms.learn(known, raw, self._lower))

    def lemmatize(self, words: Sequence[tuple[str, Tag]]) -> list[str]:
        lemmas, unknown = list[str](), {}
        for written, tag in words:
            form = fold(written)
            lowered = self._lower(form)
            lemma = self._look_up(written, form, tag) if lowered in self._lowered_forms else ""
            if not lemma:
                cells = *tag[:3], self._shape(form, lowered, tag)
                is_verbatim = not form.strip(_ROMAN) if form.isalpha() else _IS_VERBATIM(form)
                if is_verbatim or cells in self.uninflected:
                    lemma = form
                else:
                    unknown[len(lemmas)] = self._unknown(form, lowered, cells)
            lemmas.append(lemma)
        winners = self._winners(self._choices(list(unknown.values()))) if unknown else []
        for place, lemma in zip(unknown, winners, strict=True):
            word = unknown[place].written
            lemmas[place] = written_form(lemma if word.isalpha() else _repaired(lemma, word))
        return lemmas

    def to_arrays(self) -> dict[str, np.ndarray]:
        edits = {table.name: getattr(self.edits, table.name) for table in fields(self.edits)}
        tables = json.dumps(
            [self.tags, self.words, edits, *sorted(self.uninflected)], separators=(",", ":")
        )
        arrays = {"tables": deflate(tables.encode()), "base_forms": self.base_forms.keys}
        return arrays | self.classifier.to_arrays("edits")

    @classmethod
    def from_arrays(cls, arrays: dict[str, Any]) -> "LemmaModel":
        tags, words, edits, *uninflected = json.loads(zlib.decompress(arrays["tables"]))
        classifier = Classifier.from_arrays(arrays, "edits", ATTRIBUTES)
        model = cls(
            [Tag(*tag) for tag in tags],
            # The garbage collector ignores tuples of plain values, but would walk all these lists.
            {form: tuple(map(tuple, entries)) for form, entries in words.items()},
            EditTables(**edits),
            classifier,
            frozenset(map(tuple, uninflected)),
            BaseForms(arrays["base_forms"]) if "base_forms" in arrays else BaseForms(),
        )
        _ = model._index, model._lowered_forms  # built now, so that forked workers share them
        return model

    @cached_property
    def _index(self) -> EditIndex:
        return EditIndex(self.edits)

    @cached_property
    def _has_dotless_i(self) -> bool:
        return 50 * "".join(self.words).count("ı") > len(self.words)

    @cached_property
    def _unfolded(self) -> dict[str, str]:
        """Known forms in the treebank's own typography, by their folded form."""
        forms = filterfalse(str.isalpha, filterfalse(str.isascii, self.words))
        return {fold(form): form for form in forms}

    @cached_property
    def _lowered_forms(self) -> frozenset[str]:
        """Spares most unknown words the search for each of their spellings."""
        return frozenset(map(self._lower, [*self.words, *self._unfolded]))

    def _lower(self, form: str) -> str:
        if form.islower():
            return form
        form = form.replace("İ", "i")
        return (form.replace("I", "ı") if self._has_dotless_i else form).lower()

    def _upper(self, form: str) -> str:
        return (form.replace("i", "İ") if self._has_dotless_i else form).upper()

    def _capitalised(self, form: str) -> str:
        return self._upper(form[0]) + form[1:]

    def _entries(self, form: str) -> Sequence[Entry]:
        if form in self.words or form not in self._unfolded:
            return self.words.get(form, ())
        return [(tag, fold(lemma), n) for tag, lemma, n in self.words[self._unfolded[form]]]

    def _look_up(self, written: str, form: str, tag: Tag) -> str:
        """Empty if the treebank lacks the word as this part of speech. `form` is folded."""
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

    def _shape(self, form: str, lowered: str, tag: Tag) -> str:
        case = (
            "x"
            if form == lowered
            else "Xx"
            if form == self._capitalised(lowered)
            else "X" * form.isupper()
        )
        return case + "0" * (not form.isalpha()) + "!" * tag.is_marked

    def _choices(self, words: Sequence[Unknown]) -> Choices:
        return Choices.of(words, self._index)

    def _winners(self, choices: Choices) -> list[str]:
        items = choices.items
        scores = self.classifier.scores(items, np.arange(len(items))).ravel()
        if self.base_forms:
            scores[self.base_forms.has(choices.hashes, items[:, _UPOS])] += _VOUCHED
        winners = np.array(choices.bounds)
        _find_winners(scores, winners)
        return choices.lemmas(winners[:-1])

    def _unknown(
        self, form: str, lowered: str, cells: Cells, hidden: tuple[str, str] | None = None
    ) -> Unknown:
        """In training, the word's true part of speech and lemma are `hidden`. `form` is folded."""
        upos, capitals, fronts = cells[0], lowered, []
        listed = self._listed(form, lowered, upos, hidden) if lowered in self._lowered_forms else {}
        if form != lowered or upos in _NAMES:
            capitals = self._upper(lowered)
            if not len(form) == len(lowered) == len(capitals):
                form, capitals = (
                    s if len(s) == len(lowered) else lowered for s in (form, capitals)
                )
        for front in self.edits.fronts.get(upos, ()):
            if lowered.startswith(front) and not lowered.startswith(" ", len(front)):
                fronts.append(front)
        return Unknown(lowered, form, capitals, cells, fronts, listed, hidden)

    def _listed(
        self, form: str, lowered: str, upos: str, hidden: tuple[str, str] | None
    ) -> dict[str, tuple[str, str]]:
        """See `Unknown.listed`."""
        listed: dict[str, tuple[str, str]] = {}
        for variant in dict.fromkeys([form, lowered, self._capitalised(lowered)]):
            for number, lemma, count in self._entries(variant):
                other = self.tags[number].upos
                if not (lemma in listed or (hidden and variant == form and other == hidden[0])):
                    relation = f"{variant == form} {other == upos} {count > 2}"
                    listed[lemma] = self._lower(lemma), relation
        return listed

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
        words, answers = [], []
        for form, tag, lemma in rng.sample(examples, min(len(examples), _MOST_EXAMPLES)):
            given, hidden = tag, (tag.upos, self._lower(lemma))
            if rng.random() < _WRONG_TAGS:
                given = Tag(*rng.choice(look_alikes[form[-2:], form.islower()])[:3], tag.is_marked)
            lowered = self._lower(form)
            cells = *given[:3], self._shape(form, lowered, given)
            stays_known = given.upos != tag.upos and rng.random() < _KNOWN_IF_WRONG
            words.append(self._unknown(form, lowered, cells, None if stays_known else hidden))
            answers.append((form, lemma))
        if not words:
            return self
        choices, positions, bounds, winners = self._choices(words), list[int](), [0], []
        for (start, end), (_, lemma) in zip(pairwise(choices.bounds), answers, strict=True):
            if end - start > 1 and lemma in (lemmas := choices.lemmas(slice(start, end))):
                positions += range(start, end)
                bounds.append(len(positions))
                winners.append(lemmas.index(lemma))
        if not winners:
            return self
        trained = self.classifier.trained(
            choices.items,
            np.array(positions),
            np.array(winners),
            _SCHEDULE,
            groups=np.array(bounds),
        )
        model, is_kept = replace(self, classifier=trained), defaultdict(list)
        for word, (form, _), lemma in zip(words, answers, model._winners(choices), strict=True):
            is_kept[word.cells].append(lemma == form)
        uninflected = frozenset(
            kind for kind, kept in is_kept.items() if sum(kept) > _NEARLY_ALWAYS * (len(kept) + 2)
        )
        return replace(model, uninflected=uninflected)
