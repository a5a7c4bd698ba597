"""Tokens whose words are spelled otherwise: French "du", or a Hebrew noun with its possessor."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from spacy_ensemble.text.windows import Classifier, Schedule, hash_strings
from spacy_ensemble.text.word_attributes import WORD_ATTRIBUTES, describe_words
from spacy_ensemble.text.word_list import WordList, tag_number

Spelling = tuple[str, ...]

_PLACES = ("earlier", "previous", "piece", "next", "stem")
ATTRIBUTES = (*(f"{place}.{name}" for place in _PLACES for name in WORD_ATTRIBUTES), "rule", "kind")
_TEMPLATES = "kind kind&stem.tag&stem.capital&piece.tag&piece.capital rule " + " ".join(
    f"{choice}&{features}"
    for choice in ("rule", "kind")
    for features in """piece.word piece.shape piece.suffix piece.prefix piece.tag&piece.capital
    stem.tag&stem.capital stem.suffix previous.word previous.tag previous.suffix previous.last
    previous.tag&previous.other_tag earlier.tag&previous.tag earlier.word&previous.tag next.word
    next.tag next.suffix next.prefix previous.tag&next.tag earlier.tag earlier.word""".split()
)
_TEMPLATES += "".join(
    f" stem.tag&{features}"
    for features in """previous.word previous.tag&previous.other_tag previous.suffix earlier.word
    earlier.tag earlier.tag&previous.tag earlier.tag&previous.other_tag
    earlier.word&previous.other_tag earlier.tag&previous.last""".split()
)
_TEMPLATES += " kind&previous.tag" * 8  # the best sign, which the many others would drown
TABLES = ("spellings", "always", "endings", "unwritten", "followers")
_SCHEDULE = Schedule(rate=0.05, dropout=0.3)
_FEW_SPELLINGS = 20
_LEAST_TYPES = 2  # that must show an ending or an unwritten word, before it is tried on others
_LEAST_STEM, _LONGEST_ENDING, _RARE = 2, 16, 3
_MOST_CONJUNCTS, _LONGEST_CONJUNCT, _CONJUNCTION = 5, 6, tag_number("CCONJ")
_PREVIOUS_TAG, _PREVIOUS_IS_KNOWN = map(ATTRIBUTES.index, ("previous.tag", "previous.other_tag"))


class Piece(NamedTuple):
    """A token, or a part of one such as a prefix, in lower case."""

    text: str
    continues_token: bool
    words: Spelling


class _Option(NamedTuple):
    words: Spelling
    rule: str
    kind: str
    stem: str


@dataclass(frozen=True)
class Contractions:
    # All are in lower case. `always` are the pieces of `spellings` that are never plain words.
    spellings: dict[str, list[Spelling]] = field(default_factory=dict)
    always: Sequence[str] = ()
    endings: dict[str, list[Spelling]] = field(default_factory=dict)  # the first joins the stem
    unwritten: dict[str, Spelling] = field(default_factory=dict)  # what may follow a prefix
    # The tag of a rare word after this one, which says more than its ending: "il", then a verb.
    followers: dict[str, int] = field(default_factory=dict)
    classifier: Classifier = field(
        default_factory=lambda: Classifier.untrained(_TEMPLATES, ATTRIBUTES, 1)
    )

    @classmethod
    def learn(
        cls, folds: Sequence[Sequence[Piece]], known: WordList, lists: Sequence[WordList]
    ) -> "Contractions":
        """`lists` has for each fold the words of the others."""
        pieces: Sequence[Piece] = [piece for fold in folds for piece in fold]
        whole = cls._tables(pieces)
        if len(whole.always) < len(whole.spellings):
            whole = replace(whole, followers=_followers([piece.text for piece in pieces], known))
        items, sizes, answers = [], [], []
        for number, pieces in enumerate(folds if whole.spellings else ()):
            others = cls._tables([p for n, fold in enumerate(folds) if n != number for p in fold])
            texts = [piece.text for piece in pieces]
            choices = {}
            for place, options in others._options(texts, [p.continues_token for p in pieces]):
                spellings = [option.words for option in options]
                if len(options) > 1 and pieces[place].words in spellings:
                    choices[place] = options
                    sizes.append(len(options))
                    answers.append(spellings.index(pieces[place].words))
            if choices:
                alike, right = _look_alikes(texts, choices, lists[number])
                items.append(whole._describe(texts, choices | alike, lists[number]))
                sizes += [2] * len(right)
                answers += right
        if not items:
            return whole
        bounds = np.cumsum([0, *sizes])
        classifier = whole.classifier.trained(
            np.vstack(items), np.arange(bounds[-1]), np.array(answers), _SCHEDULE, groups=bounds
        )
        return replace(whole, classifier=classifier)

    def joined_with(self, other: "Contractions") -> "Contractions":
        """Adds those of the other's pieces that are new and never plain words."""
        if not self.spellings:
            return other
        new = {text: other.spellings[text] for text in other.always if text not in self.spellings}
        return replace(self, spellings=self.spellings | new, always=[*self.always, *new])

    def may_occur_in(self, text: str) -> bool:
        """A quick test, for languages that have few contractions or none."""
        if self.unwritten or len(self._signs) > _FEW_SPELLINGS:
            return True
        return bool(self._signs) and any(map(text.lower().__contains__, self._signs))

    def expand(
        self, texts: Sequence[str], continues: Sequence[bool], known: WordList
    ) -> dict[int, Spelling]:
        """The words of those lower-case pieces that are not words themselves, by their place."""
        choices = dict(self._options(texts, continues))
        found = {place: options[0].words for place, options in choices.items()}
        if choices := {place: options for place, options in choices.items() if len(options) > 1}:
            items = self._describe(texts, choices, known)
            scores = iter(self.classifier.scores(items, np.arange(len(items)))[:, 0].tolist())
            for place, options in choices.items():
                found[place] = max(options, key=lambda _: next(scores)).words
        return {place: words for place, words in found.items() if words != (texts[place],)}

    @cached_property
    def _endings(self) -> tuple[str, ...]:
        return tuple(self.endings)

    @cached_property
    def _signs(self) -> list[str]:
        return [*self.endings, *(s for s in self.spellings if not s.endswith(self._endings))]

    @cached_property
    def _always(self) -> frozenset[str]:
        return frozenset(self.always)

    def _options(
        self, texts: Sequence[str], continues: Sequence[bool]
    ) -> Iterator[tuple[int, list[_Option]]]:
        """For the pieces that may be spelled otherwise. The treebank's own spellings come first."""
        is_productive, endings = bool(self.endings or self.unwritten), self._endings
        for place, text in enumerate(texts):
            if not (
                text in self.spellings
                or (is_productive and (continues[place] or text.endswith(endings)))
            ):
                continue
            options = [
                _Option(tuple(words), " ".join(words), "seen", words[0])
                for words in self.spellings.get(text, ())
            ]
            if text not in self._always:
                options.append(_Option((text,), "", "", text))
                for cut in range(max(_LEAST_STEM, len(text) - _LONGEST_ENDING), len(text)):
                    for addition, *rest in self.endings.get(text[cut:], ()):
                        stem, rule = text[:cut] + addition, f"{text[cut:]} {addition} {rest}"
                        options.append(_Option((stem, *rest), rule, "ending", stem.rstrip("_")))
                if continues[place] and (words := self.unwritten.get(texts[place - 1])):
                    options.append(_Option((*words, text), " ".join(words), "unwritten", text))
            yield place, options

    def _describe(
        self, texts: Sequence[str], choices: dict[int, list[_Option]], known: WordList
    ) -> np.ndarray:
        padded = ["", "", *texts, ""]
        options: list[tuple[list[str], _Option]] = []
        for place, found in choices.items():
            first = _first_conjunct(texts, place, known)
            window = padded[first : first + 2] + padded[place + 2 : place + 4]
            options += ((window, option) for option in found)
        forms = [form for window, option in options for form in (*window, option.stem)]
        rules = hash_strings([name for _, option in options for name in (option.rule, option.kind)])
        columns = describe_words(forms, known), rules.astype(np.uint32)
        items = np.hstack([column.reshape(len(options), -1) for column in columns])
        for row, (window, _) in zip(items, options, strict=True):
            if not row[_PREVIOUS_IS_KNOWN] and window[0] in self.followers:
                row[_PREVIOUS_TAG] = self.followers[window[0]]
        return items

    @classmethod
    def _tables(cls, pieces: Sequence[Piece]) -> "Contractions":
        seen: dict[str, Counter[Spelling]] = defaultdict(Counter)
        stems: dict[tuple[str, Spelling], set[str]] = defaultdict(set)
        hosts: dict[tuple[str, Spelling], set[str]] = defaultdict(set)
        plain = set()
        for place, (text, continues, words) in enumerate(pieces):
            if words == (text,):
                plain.add(text)
            elif continues and words[-1] == text:
                hosts[pieces[place - 1].text, words[:-1]].add(text)
            else:
                seen[text][words] += 1
                cut = min(len(commonprefix([text, words[0]])), len(text) - 1)
                if cut >= _LEAST_STEM:
                    stems[text[cut:], (words[0][cut:], *words[1:])].add(text[:cut])
        endings = defaultdict(list)
        for (ending, words), found in stems.items():
            if len(found) >= _LEAST_TYPES:
                endings[ending].append(words)
        usual = {  # a rare spelling beside a common one is a slip
            text: [words for words, count in found.most_common() if 20 * count > found.total()]
            for text, found in seen.items()
        }
        by_use = sorted(hosts, key=lambda key: len(hosts[key]))
        unwritten = dict(key for key in by_use if len(hosts[key]) >= _LEAST_TYPES)
        return cls(usual, sorted(set(seen) - plain), dict(endings), unwritten)


def cased_like(token: str, words: Spelling) -> Spelling:
    if len(token) > 1 and token.isupper():
        return tuple(map(str.upper, words))
    return (words[0].capitalize(), *words[1:]) if token[0].isupper() else words


def _first_conjunct(texts: Sequence[str], place: int, known: WordList) -> int:
    """In "mange des pommes et des poires", the words before the first "des" tell for both."""
    for _ in range(_MOST_CONJUNCTS):
        near = range(place - 3, max(place - _LONGEST_CONJUNCT, 0) - 1, -1)
        earlier = next((other for other in near if texts[other] == texts[place]), None)
        before = texts[place - 1]
        if earlier is None or (before != "," and known.describe([before])[0, 0] != _CONJUNCTION):
            break
        place = earlier
    return place


def _look_alikes(
    texts: Sequence[str], choices: dict[int, list[_Option]], known: WordList
) -> tuple[dict[int, list[_Option]], list[int]]:
    """More examples for the commonest choice, and their answers.

    Plain "des" stands where any determiner does, and "de les" where any preposition does.
    """
    pairs = Counter((found[0].stem, found[1].stem) for found in choices.values())
    (stems, count), *_ = pairs.most_common(1)
    tags = known.describe(stems)[:, 0].tolist()
    if tags[0] == tags[1] or 2 * count < len(choices):
        return {}, []
    options = [_Option((), "alike", "alike", stem) for stem in stems]
    found = enumerate(known.describe(texts)[:, 0].tolist())
    answers = {p: tags.index(tag) for p, tag in found if tag in tags and p not in choices}
    return dict.fromkeys(answers, options), list(answers.values())


def _followers(texts: Sequence[str], known: WordList) -> dict[str, int]:
    counts = Counter(texts)
    pairs = [(word, other) for word, other in pairwise(texts) if counts[other] <= _RARE]
    tags: dict[str, Counter[int]] = defaultdict(Counter)
    for (word, _), tag in zip(
        pairs, known.describe([p[1] for p in pairs])[:, 0].tolist(), strict=True
    ):
        tags[word][tag] += 1
    usual = {word: found.most_common(1)[0] for word, found in tags.items()}
    return {
        word: tag for word, (tag, count) in usual.items() if count > 1 + 0.6 * tags[word].total()
    }
