"""Stretches that are one token in any language: addresses, dates, abbreviations and the like."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import regex

from spacy_ensemble.text.boundaries import INSIDE, TOKEN
from spacy_ensemble.text.folding import CASELESS_LETTERS, UNSPACED
from spacy_ensemble.text.reading import PARAGRAPH_MARK
from spacy_ensemble.text.stops import (
    BEFORE_NAMES,
    CONSONANT,
    has_no_vowel,
    is_short_form,
    may_be_short_form,
)
from spacy_ensemble.text.word_list import WordList

_WORD = rf"[[\w]--[{UNSPACED}]]"
_NAME = rf"{_WORD}[{_WORD}-]{{0,62}}+"
_HOST = rf"(?:{_NAME}\.){{1,8}}"
_IN_PATH = rf"[^\s<>\"()\[\]{{}}—–{UNSPACED}\p{{Extended_Pictographic}}]"
_PATH = rf"(?:{_IN_PATH}|\({_IN_PATH}*+\))+(?<![.,;:!?'*])"
_IN_FILE = rf"[{_WORD}.$%+-]"
_NOTE = r"(?:[¹²³⁰⁴-⁹]++|(?<=\p{Ll}{4}.)\d{1,3}(?= \p{Lu}))"
_PATTERNS = {
    "email": rf"(?:mailto:)?{_WORD}[{_WORD}.+%-]{{0,63}}+@{_HOST}{_WORD}+",
    "url": rf"(?i:[a-z]{{2,12}}://|www\.){_PATH}|{_HOST}[a-z]{{2,6}}(?::\d+)?/(?:{_PATH})?",
    "path": rf"(?:(?<![^\s(\[`'\"])(?:~|\.\.?|/{_IN_FILE}++)/|[A-Za-z]:\\)"
    rf"[{_IN_FILE}/\\]+(?<!\.)",
    "relative_path": rf"(?:{_NAME}/){{1,12}}+{_NAME}\.[a-z][a-z\d]{{0,3}}(?!\w|\.\w)",
    "domain": rf"{_HOST}(?i:com|org|net|edu|gov|info|io)(?!{_WORD})",
    "file": rf"{_WORD}[{_WORD}-]{{1,63}}+\.{CONSONANT}{{2,4}}+\d?(?!\w|\.\w)",
    "qualified": r"[a-z_]\w++(?:(?:\.[a-z_]\w++){2,}+|\.[a-z_]\w++(?=\())",  # os.path.join
    "handle": rf"(?<!\.)@(?!\d){_WORD}+(?:[.@-]{_WORD}+)*",
    "hashtag": rf"#(?=\p{{L}}){_WORD}+",
    "iso_date": r"\d{4}-\d\d-\d\d(?:T[\d:]{4,7}\dZ?)?(?!\w|-\d)",
    "date": r"(?:\d\d?[./-]\d\d?[./-]\d\d(?:\d\d)?|\d{4}[./]\d\d?[./]\d\d?)(?!\w|[./-]\d)",
    "time": r"\d\d?:\d\d(?::\d\d)?(?![\w:])",
    "face": r"[:;]['-][()DPp](?!\S)",
    "emoticon": r"[:;][()DPp](?!\S)",
    "sharp": r"\p{Lu}(?:\+\+|#)(?![\w+#])",
    "dash": r"(?<=[,;:.!?])-{2,3}(?![->])",
    "noted": rf"\p{{L}}{{2,}}+(?=[.,;:]{_NOTE})",  # "known" in "known.¹"
    "note": rf"(?<=\p{{L}}[.,;:]){_NOTE}",
    "reference": r"(?:(?<!')\p{Ll}|(?i:pp?|vol|n[or]|art|ch|ca|approx))\.(?= \d)"
    r"|(?i:figs?|eqs?)\.(?= \(?\d)",
    "citation": r"(?<=\bet )al\.(?!\w|\.)|(?<=\p{L}\.? )v\.(?= \p{Lu})",
    "chain": r"\p{L}{1,3}\.(?:-\p{L}{1,3}\.?)++(?<=\.)",  # c.-à-d.
    "leading_stop": r"(?<!\S)\.(?:\d++|[a-z][a-z\d]*+|[A-Z]{2,}+)(?!\w)",
    "initial": r"(?<!°)(?!I\. )(?:\p{Lu}\.){1,3}(?= \p{Lu}[\p{Ll}.])",
    "abbreviation": rf"\p{{L}}[{_WORD}.-]{{0,20}}\.(?!\w|\.|$|{PARAGRAPH_MARK})",
}
_MAY_START = rf"(?<!{_WORD})(?=\S)(?:\G|(?<! ))"  # not in the next chunk, which is seen in part
_IN_CHUNK = regex.compile(
    rf"{_MAY_START}(?:{'|'.join(f'(?P<{name}>{rule})' for name, rule in _PATTERNS.items())})",
    regex.V1,
)
# A chunk from the first sign that a rule may apply. Most such chunks are a plain word or number
# before a stop, which only a listed abbreviation claims.
_FIND_SIGNS = re.compile(
    r"[.@#:;/+¹²³⁰⁴-⁹-](?:(?<![/-])|(?<=\d.)(?=\d)|(?<=[\s~(\[`'\"]/)|(?<=^.)|(?<=[,!?]-))\S*+"
).finditer
_PLAIN = re.compile(
    rf"(?!(?<=et )al)((?:[A-Za-zÀ-ÖØ-öø-ɏЀ-ҁ{CASELESS_LETTERS}]{{2,}}+|\d*+)(?:\.++|[:;]))"
    r"\"?(?!\S| \(?\d)"
)
_DOTTED = regex.compile(r"(?:\p{L}\.-?){2,}")
_GOES_ON = regex.compile(r"[,;]| \p{Ll}")
_NEXT_WORD = re.compile(r" ((\w+)'?)")
_GROUPED = re.compile(r"(?<![\w.,:/-])(?<!\d )[1-9]\d{0,2}(?: \d{3})++(?:[.,]\d+)?(?!\w| \d)")
ABBREVIATIONS = BEFORE_NAMES | {"Jr.", "Sr.", "jr.", "sr."}

GROUPED_NUMBER = "grouped_number"  # 12 500, which holds only if the treebank has such words
_MID_SENTENCE = "mid_sentence"  # "etc." or "F.B.I." where the sentence plainly goes on
USUAL_RULES = frozenset([*_PATTERNS, "dotted", _MID_SENTENCE])
_FALLIBLE = ("dotted", "emoticon")  # a model that has seen many of these does better
_LOOK_AHEAD, _LOOK_BACK = 3, 20
_FEW, _MANY = 4, 20
_LEAST_AGREEMENT = 0.7


@dataclass(frozen=True)
class Rules:
    names: frozenset[str] = USUAL_RULES
    abbreviations: frozenset[str] = ABBREVIATIONS
    doubtful: frozenset[str] = frozenset({"etc."})  # their stop may be the sentence's

    @classmethod
    def learn(
        cls, text: str, marks: np.ndarray, abbreviations: Iterable[str], known: WordList
    ) -> "Rules":
        """The rules that a treebank does not contradict. `marks` has its boundaries in `text`."""
        listed = cls.with_abbreviations(abbreviations).abbreviations
        # French "sept." is a month, or the number seven at the end of a sentence.
        doubtful = {entry for entry in listed - ABBREVIATIONS if entry[:-1] in known}
        doubtful -= {entry for entry in doubtful if entry.istitle() and has_no_vowel(entry[1:-1])}
        found: Counter[str] = Counter()
        agreed: Counter[str] = Counter()
        shown_whole: set[str] = set()
        shown_cut: set[str] = set()
        cut_mid_sentence: Counter[str] = Counter()  # more often than whole
        for name, start, end in cls(USUAL_RULES | {GROUPED_NUMBER}, listed)._spans(text, known):
            is_whole = not marks[start + 1 : end].any()
            (shown_whole if is_whole else shown_cut).add(text[start:end])
            if _GOES_ON.match(text, end):
                cut_mid_sentence[text[start:end]] += -1 if is_whole else 1
            found[name] += is_whole or text[start:end] not in doubtful
            agreed[name] += is_whole
        names = {
            name
            for name in USUAL_RULES
            if found[name] < _FEW or agreed[name] >= _LEAST_AGREEMENT * found[name]
            if found[name] < _MANY or name not in _FALLIBLE
        }
        if 2 * agreed[GROUPED_NUMBER] > found[GROUPED_NUMBER]:
            names.add(GROUPED_NUMBER)
        sure = listed - shown_cut - (doubtful - shown_whole)
        return cls(frozenset(names), sure, (listed | cls.doubtful) - sure - set(+cut_mid_sentence))

    @classmethod
    def with_abbreviations(cls, abbreviations: Iterable[str]) -> "Rules":
        listed = {entry for entry in abbreviations if len(entry) > 2 or entry.isupper()}
        listed |= ABBREVIATIONS
        return cls(USUAL_RULES, frozenset(listed | set(map(str.upper, listed))))

    def apply(self, text: str, marks: np.ndarray, known: WordList) -> None:
        """Set the marks of the folded text, which has one more of them than characters."""
        for name, start, end in self._spans(text, known):
            marks[start], marks[start + 1 : end] = TOKEN, INSIDE
            if name != GROUPED_NUMBER and not text.startswith(("'", "-"), end):
                marks[end] = TOKEN

    def _spans(self, text: str, known: WordList) -> Iterator[tuple[str, int, int]]:
        last = 0
        for signs in _FIND_SIGNS(text):
            at = signs.start()
            first = max(text.rfind(" ", last, at), text.rfind(PARAGRAPH_MARK, last, at)) + 1
            last, plain = signs.end(), _PLAIN.match(text, first)
            if plain and plain[1] not in self.abbreviations and plain[1] not in self.doubtful:
                if _MID_SENTENCE in self.names and _is_short_form(text, plain, known):
                    yield _MID_SENTENCE, *plain.span(1)
                continue
            for match in _IN_CHUNK.finditer(text, first, last + _LOOK_AHEAD):
                name, (start, end) = match.lastgroup, match.span()
                if start >= last:
                    break
                if name == "abbreviation" and match[0] not in self.abbreviations:
                    name = "dotted" if _DOTTED.fullmatch(match[0]) else None
                    if (name or match[0] in self.doubtful) and _GOES_ON.match(text, end):
                        name = _MID_SENTENCE
                if name in self.names:
                    yield name, start, end
        if GROUPED_NUMBER in self.names:
            yield from ((GROUPED_NUMBER, *match.span()) for match in _GROUPED.finditer(text))


def _is_short_form(text: str, plain: re.Match[str], known: WordList) -> bool:
    word = plain[1].removesuffix(".")
    if not (may_be_short_form(word, known) and (following := _NEXT_WORD.match(text, plain.end(1)))):
        return False
    start = plain.start()
    before = text[max(start - _LOOK_BACK, 0) : start].rpartition(PARAGRAPH_MARK)[2]
    previous = before.removesuffix(" ").rpartition(" ")[2]
    next_word = following[1] if following[1] in known else following[2]  # "L'" is no initial
    return is_short_form(previous, word, next_word, known)
