"""How much a source language resembles the target, by tags (KL-POS) and by typology (WALS)."""

import csv
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import langcodes
import numpy as np
from langcodes.data_dicts import LANGUAGE_ALPHA3, MACROLANGUAGES, NORMALIZED_MACROLANGUAGES
from scipy.special import softmax

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, open_text
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.universal import UPOS_TAGS

Trigrams = Counter[tuple[str, str, str]]

_SMOOTHING = 0.01
_POSSIBLE_TRIGRAMS = (len(UPOS_TAGS) + 1) ** 3
_FEWEST_SHARED_FEATURES = 10
_SHORT_CODES = {long: short for short, long in LANGUAGE_ALPHA3.items()}


def tag_trigrams(sentences: Sequence[Sentence]) -> Trigrams:
    counts: Trigrams = Counter()
    for sentence in sentences:
        tags = ["", *sentence[Column.UPOS], ""]
        counts.update(zip(tags, tags[1:], tags[2:], strict=False))
    return counts


def kl_pos(target: Trigrams, source: Trigrams) -> float:
    """Rosa and Žabokrtský's (2015) divergence of tag trigrams, with the source smoothed."""
    target_total, source_total = target.total(), source.total() + _SMOOTHING * _POSSIBLE_TRIGRAMS
    return sum(
        count
        / target_total
        * math.log(count / target_total * source_total / (source[trigram] + _SMOOTHING))
        for trigram, count in target.items()
    )


def rz15_weights(divergences: Sequence[float]) -> np.ndarray:
    return np.maximum(divergences, 1e-3) ** -4


def agic17_weights(divergences: Sequence[float], distances: Sequence[float | None]) -> np.ndarray:
    """Two softmaxes, added. A source with no WALS distance has its tags' share twice."""
    by_tags = softmax(-np.array(divergences))
    by_typology = by_tags.copy()
    if known := [source for source, distance in enumerate(distances) if distance is not None]:
        # Distances lie within 0 and 1, a fraction of the divergences' range.
        spread = -10 * np.array([distances[source] for source in known])
        by_typology[known] = softmax(spread) * by_tags[known].sum()
    return by_tags + by_typology


class Wals:
    """The `languages.csv` and `values.csv` of the World Atlas of Language Structures, as CLDF."""

    def __init__(self, folder: PathLike) -> None:
        values: dict[str, dict[str, str]] = defaultdict(dict)
        for language, feature, value in _columns(
            Path(folder, "values.csv"), "Language_ID", "Parameter_ID", "Value"
        ):
            values[language][feature] = value
        entries = _columns(Path(folder, "languages.csv"), "ID", "ISO_codes")
        # Of several entries with one code, the best described one comes last and stays.
        self._features = {
            code: values[language]
            for language, codes in sorted(entries, key=lambda entry: len(values[entry[0]]))
            for code in codes.split()
        }

    def distance(self, one: str, other: str) -> float | None:
        """The share of their common features on which two languages differ."""
        ours, theirs = self._of(one), self._of(other)
        shared = ours.keys() & theirs.keys()
        if len(shared) < _FEWEST_SHARED_FEATURES:
            return None
        return sum(ours[feature] != theirs[feature] for feature in shared) / len(shared)

    def _of(self, code: str) -> dict[str, str]:
        """WALS often lists one variety where UD names the whole language, or another variety."""
        code = plain_code(code)
        whole = MACROLANGUAGES.get(code, code)
        standard = [one for one, macro in NORMALIZED_MACROLANGUAGES.items() if macro == whole]
        varieties = [one for one, macro in MACROLANGUAGES.items() if macro == whole]
        entries = [
            *map(self._entry, [code, *standard, whole]),
            *sorted(map(self._entry, varieties), key=len, reverse=True),
        ]
        return next((entry for entry in entries if len(entry) >= _FEWEST_SHARED_FEATURES), {})

    def _entry(self, code: str) -> dict[str, str]:
        return self._features.get(LANGUAGE_ALPHA3.get(code, code), {})


def plain_code(code: str) -> str:
    """`en` for `eng`, `EN` and `en-GB`. What is no language tag stays as it is."""
    try:
        language = langcodes.Language.get(code, normalize=False).language or code
    except ValueError:
        return code
    return _SHORT_CODES.get(language, language)


def is_same_language(one: str, other: str) -> bool:
    def whole(code: str) -> str:
        code = plain_code(code)
        # UD keeps both written standards of Norwegian under one code.
        return "no" if code in ("nb", "nn") else NORMALIZED_MACROLANGUAGES.get(code, code)

    return whole(one) == whole(other)


def _columns(path: Path, *names: str) -> Iterator[list[str]]:
    with open_text(path) as stream:
        rows = csv.DictReader(stream, restval="")
        if missing := [name for name in names if name not in (rows.fieldnames or ())]:
            raise InputError(
                f"{path}:1: not a WALS CLDF table; no comma-separated column {missing[0]}"
            )
        for row in rows:
            yield [row[name] for name in names]
