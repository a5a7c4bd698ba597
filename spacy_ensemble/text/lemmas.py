"""Lemmas by look-up for known words, and by the longest known ending for others."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from os.path import commonprefix

_LONGEST_ENDING = 12

# Whether to lower the case, how many letters to cut off, and what to add.
Rule = tuple[bool, int, str]


def learn_lemmas(words: Iterable[tuple[str, str, str]]) -> dict[str, dict]:
    """Tables for `lemmatize`, from triples of form, tag and lemma."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for form, tag, lemma in words:
        seen[f"{tag}\t{form}"][lemma] += 1
    known = {key: lemmas.most_common(1)[0][0] for key, lemmas in seen.items()}
    rules: dict[str, Counter[Rule]] = defaultdict(Counter)
    for key, lemma in known.items():
        tag, form = key.rsplit("\t", 1)
        stem = len(commonprefix([form.lower(), lemma.lower()]))
        rule = (lemma.islower(), len(form.lower()) - stem, lemma[stem:])
        for ending in _endings(form, tag, shortest=rule[1]):
            rules[ending][rule] += 1
    endings = {
        ending: found.most_common(1)[0][0] for ending, found in rules.items() if found.total() > 1
    }
    return {"known": known, "endings": endings}


def lemmatize(tables: dict[str, dict], form: str, tag: str) -> str:
    known = tables["known"]
    if lemma := known.get(f"{tag}\t{form}") or known.get(f"{tag}\t{form.lower()}"):
        return lemma
    for ending in _endings(form, tag):
        if rule := tables["endings"].get(ending):
            lower, cut, addition = rule
            stem = form.lower() if lower else form
            if cut < len(stem):
                return stem[: len(stem) - cut] + addition
    return form


def _endings(form: str, tag: str, shortest: int = 0) -> list[str]:
    """Longest first."""
    lowered = form.lower()
    sizes = range(min(len(lowered) - 1, _LONGEST_ENDING), shortest - 1, -1)
    return [f"{tag}\t{lowered[len(lowered) - size :]}" for size in sizes]
