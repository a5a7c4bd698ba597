"""The one form of a word that every model reads, and the one that CoNLL-U shows."""

import re
import unicodedata
from functools import cache

import regex

# Scripts that put no spaces between words, with their punctuation.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff9f"
)
# Soft hyphens, zero-width spaces and direction marks. Joiners are not here: they are spelling.
INVISIBLE = r"[\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
LINE_BREAK = r"(?>\r\n|[\n\r\v\f\x85\u2028])"
BLANK_SPACE = r"[\t\x1c-\x1f\p{Zs}]"
_ONE_BREAK = rf"{BLANK_SPACE}*+{LINE_BREAK}{BLANK_SPACE}*+"
_LETTER, _HYPHEN = r"[\p{L}\p{M}]", r"[-‐\xad]"
_BREAK_IN_WORD = rf"{_ONE_BREAK}(?=\p{{L}})"
# A line break that stands for no space: it came after a hyphen, or in a script without spaces.
WRAP = (
    rf"(?<={_LETTER}{_HYPHEN}){_BREAK_IN_WORD}"
    rf"|(?<=[{UNSPACED}]){_ONE_BREAK}(?=[^\s\x1c-\x1f])"
    rf"|(?<=[^\s\x1c-\x1f]){_ONE_BREAK}(?=[{UNSPACED}])"
)
CASELESS_LETTERS = "\u05d0-\u05ea\u0621-\u063a\u0641-\u064a가-힣"  # Hebrew, Arabic and Hangul
PLAIN_CHARACTERS = f"!-&(-~À-ʯΎ-ΡΣ-ҁ{CASELESS_LETTERS}"  # folding never changes them
PLAIN_FORMS = {
    **dict.fromkeys("’‘‚‛ʼ′´＇", "'"),
    **dict.fromkeys("“”„‟«»‹›″＂", '"'),
    **dict.fromkeys("‐‑", "-"),
    "…": "...",
    **{ligature: unicodedata.normalize("NFKC", ligature) for ligature in "ﬀﬁﬂﬃﬄﬅﬆ"},
}

_INVISIBLE = regex.compile(INVISIBLE)
_WRAP = regex.compile(WRAP)
_BROKEN = regex.compile(rf"(?<={_LETTER}){_HYPHEN}{_BREAK_IN_WORD}")
_FIND_UNUSUAL = re.compile(f"[^{PLAIN_CHARACTERS}]").search
_FIND_MARK = re.compile(f"['{''.join(PLAIN_FORMS)}]").search


def written_form(token: str) -> str:
    """The token as a CoNLL-U cell: composed, on one line, and with single spaces."""
    if not token.isprintable() or " " in token:
        token = " ".join(_WRAP.sub("", token).split())
    return token if token.isascii() else unicodedata.normalize("NFC", token)


def fold(token: str, kept: str = "") -> str:
    """The written form with plain quotes, apostrophes and hyphens, and nothing invisible.

    A word that is broken at a line's end is joined. If that hyphen is its own, pass its
    `written_form`. Characters in `kept` stay as they are. If ’ is among them, all apostrophes
    become that.
    """
    if not _FIND_UNUSUAL(token):
        return token
    if token.isprintable() and " " not in token and unicodedata.is_normalized("NFC", token):
        return token.translate(_plain_forms(kept)) if _FIND_MARK(token) else token
    visible = _INVISIBLE.sub("", _BROKEN.sub("", token))
    return written_form(visible).translate(_plain_forms(kept)) or token


@cache
def _plain_forms(kept: str) -> dict[int, str]:
    forms = {mark: plain for mark, plain in PLAIN_FORMS.items() if mark not in kept}
    if "’" in kept:
        forms |= {mark: "’" for mark, plain in [*forms.items(), "''"] if plain == "'"}
    return str.maketrans(forms)
