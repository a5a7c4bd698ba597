"""Tells a word that was broken at a line's end from one that has a hyphen of its own."""

import regex

from spacy_ensemble.text.word_list import WordList

_LONGEST_PART = 40
_LONGEST_SYLLABLE = 3  # a known word this short says little: "pub-lished", "import-ant"
_BEFORE = regex.compile(rf"(?r)[\p{{L}}\p{{M}}-]{{0,{_LONGEST_PART}}}")
_AFTER = regex.compile(rf"[\p{{L}}\p{{M}}-]{{0,{_LONGEST_PART}}}")


def is_typesetters(text: str, hyphen: int, known: WordList) -> bool:
    """Whether this hyphen of a folded text is there only because its line ended."""
    before = _BEFORE.match(text, 0, hyphen)[0]
    after = _AFTER.match(text, hyphen + 1)[0]
    first, second = before.rpartition("-")[2], after.partition("-")[0]
    if min(len(first), len(second)) < 2 or (second[0].isupper() and not first.isupper()):
        return False
    if f"{before}-{after}" in known or f"{first}-{second}" in known:
        return False
    if first + second in known:
        return True
    # Typesetters break a compound at its hyphen. Scripts without case are seldom hyphenated.
    if "-" in before + after or f"-{second}" in known or second.lower() == second.upper():
        return False
    words = [part for part in (first, second) if part in known]
    return bool(known) and len(words) < 2 and all(len(w) <= _LONGEST_SYLLABLE for w in words)
