"""The page on which a person corrects a parse, its least certain arcs first."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.correction import review_order
from spacy_ensemble.files import STANDARD_STREAM, PathLike
from spacy_ensemble.reports.drawing import direction_of
from spacy_ensemble.reports.page import claim_page, write_page
from spacy_ensemble.treebank import ROOT_LABEL, Column, Sentence, base_label, read_trees
from spacy_ensemble.treebank.annotations import CONFIDENCE_KEY, arc_votes
from spacy_ensemble.treebank.checked import checked
from spacy_ensemble.treebank.sentence import BLANK, column_of
from spacy_ensemble.treebank.universal import RELATIONS, UPOS_TAGS

logger = logging.getLogger(__name__)

_LEAST_UNIVERSAL_SHARE = 0.95  # of the arcs; other schemes share many of UD's labels
_SUGGESTED_FEATURES = 100
_DOWNLOAD_ENDING = re.compile(r"\.reviewed( ?\(\d+\))?$")  # browsers number a second download


def write_review(parsed: PathLike, output: PathLike, *, force: bool = False) -> None:
    """Write an HTML page for correcting the trees in `parsed`, which may have open heads.

    In MISC, `ArcConf` orders the arcs, `ArcVotes` gives the members' alternatives, and `Checked`
    says what is done already. `force` replaces an `output` that was edited or is something else.
    """
    with claim_page(output, "review page", inputs=[parsed], force=force) as page:
        sentences = read_trees(parsed, partial=True)
        name = "parsed" if str(parsed) == STANDARD_STREAM else Path(parsed).name.removesuffix(".gz")
        data = _data(sentences) | {"name": _DOWNLOAD_ENDING.sub("", Path(name).stem)}
        if not any(f"{CONFIDENCE_KEY}=" in text for text in data["texts"]):
            logger.warning("%s has no %s, so the arcs come in file order", parsed, CONFIDENCE_KEY)
        features = list(_commonest_first(sentences, Column.FEATS))[:_SUGGESTED_FEATURES]
        write_page("review.html", page, title=f"Review of {name}", data=data, features=features)


def _data(sentences: Sequence[Sentence]) -> dict[str, Any]:
    texts = [sentence.to_conllu() for sentence in sentences]
    return {
        "fingerprint": hashlib.sha256("".join(texts).encode()).hexdigest()[:16],
        "texts": texts,
        "lengths": list(map(len, sentences)),
        "directions": list(map(direction_of, sentences)),
        "order": review_order(sentences).tolist(),
        "totals": {
            "words": sum(map(len, sentences)),
            "checked": sum(sum(checked(sentence, Column.HEAD)) for sentence in sentences),
            "open": column_of(sentences, Column.HEAD).count(BLANK),
        },
        "scheme": _scheme(sentences),
    }


def _scheme(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """The labels and tags on offer. `relations` limits new labels, unless the file is not UD."""
    root_label = _root_label(sentences)
    used = _commonest_first(sentences, Column.DEPREL)
    universal = sum(n for label, n in used.items() if base_label(label).lower() in RELATIONS)
    is_universal = universal >= _LEAST_UNIVERSAL_SHARE * sum(used.values())
    others = sorted({label for sentence in sentences for label in _voted_labels(sentence)})
    if is_universal:
        others = sorted(RELATIONS) + [label for label in others if _is_universal(label)]
    no_dependents = {BLANK, ROOT_LABEL, "ROOT", root_label}
    return {
        "labels": [
            label for label in dict.fromkeys([*used, *others]) if label not in no_dependents
        ],
        "relations": sorted(RELATIONS - {ROOT_LABEL}) if is_universal else None,
        "rootLabel": root_label,
        "tags": sorted(UPOS_TAGS.union(_commonest_first(sentences, Column.UPOS))),
    }


def _is_universal(label: str) -> bool:
    return base_label(label) in RELATIONS and bool(re.fullmatch("[a-z]+(:[a-z]+)?", label))


def _commonest_first(sentences: Sequence[Sentence], column: Column) -> dict[str, int]:
    counts = Counter(column_of(sentences, column))
    del counts[BLANK]
    return dict(counts.most_common())


def _voted_labels(sentence: Sentence) -> set[str]:
    labels, words = set(), len(sentence)
    for word, votes in enumerate(arc_votes(sentence)):
        for member, (head, label) in votes.items():
            if head > words:
                raise InputError(
                    f"{sentence.where(word)}: {member} votes for head {head}, "
                    f"but the sentence has {words} words"
                )
            labels.add(label)
    return labels


def _root_label(sentences: Sequence[Sentence]) -> str:
    """As the file spells it."""
    labels = Counter(s[Column.DEPREL][s.heads.index(0)] for s in sentences if 0 in s.heads)
    del labels[BLANK]
    return max(labels, key=labels.__getitem__, default=ROOT_LABEL)
