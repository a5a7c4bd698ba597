"""The page on which a person corrects a parse, its least certain arcs first."""

import hashlib
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.correction import review_order
from spacy_ensemble.files import STANDARD_STREAM, PathLike
from spacy_ensemble.outputs import Output
from spacy_ensemble.reports.drawing import drawable
from spacy_ensemble.reports.page import claim_page, write_page
from spacy_ensemble.treebank import ROOT_LABEL, Column, Sentence, base_label, read_trees
from spacy_ensemble.treebank.annotations import CONFIDENCE_KEY, Arc, arc_confidences, arc_votes
from spacy_ensemble.treebank.sentence import BLANK
from spacy_ensemble.treebank.universal import RELATIONS

logger = logging.getLogger(__name__)


def write_review(parsed: PathLike, output: PathLike, *, force: bool = False) -> None:
    """Write an HTML page for correcting the trees in `parsed`, which may have open heads.

    `ArcConf` in MISC orders the arcs, and `ArcVotes` gives the members' alternatives.
    """
    with claim_page(output, "review page", inputs=[parsed], force=force) as page:
        _write(parsed, page)


def _write(parsed: PathLike, output: Output) -> None:
    sentences = read_trees(parsed, partial=True)
    entries = list(map(_entry, sentences))
    if all(value is None for entry in entries for value in entry["confidences"]):
        logger.warning("%s has no %s, so the arcs come in file order", parsed, CONFIDENCE_KEY)
    content = "".join(entry["conllu"] for entry in entries)
    name = "parsed" if str(parsed) == STANDARD_STREAM else Path(parsed).name.removesuffix(".gz")
    write_page(
        "review.html",
        output,
        title=f"Review of {name}",
        data={
            "fingerprint": hashlib.sha256(content.encode()).hexdigest()[:16],
            "name": Path(name).stem,
            "labels": _offered_labels(entries),
            "rootLabel": _root_label(sentences),
            "order": review_order(sentences).tolist(),
            "sentences": entries,
        },
    )


def _entry(sentence: Sentence) -> dict[str, Any]:
    return drawable(sentence) | {
        "id": sentence.comment("sent_id"),
        "conllu": sentence.to_conllu(),
        "confidences": arc_confidences(sentence),
        "alternatives": [
            _alternatives(sentence, word, votes) for word, votes in enumerate(arc_votes(sentence))
        ],
    }


def _alternatives(
    sentence: Sentence, word: int, votes: dict[str, Arc]
) -> list[tuple[int, str, list[str]]]:
    """Each arc that a member chose, with who chose it, the most popular first."""
    voters: dict[Arc, list[str]] = {}
    for member, (head, label) in votes.items():
        if head > len(sentence):
            raise InputError(
                f"{sentence.where(word)}: {member} votes for head {head}, "
                f"but the sentence has {len(sentence)} words"
            )
        if head >= 0 and head != word + 1:
            voters.setdefault((head, label), []).append(member)
    return sorted(((*arc, names) for arc, names in voters.items()), key=lambda arc: -len(arc[2]))


def _offered_labels(entries: Sequence[dict[str, Any]]) -> list[str]:
    """The file's labels, commonest first, and UD's others unless it uses another scheme."""
    used = Counter(label for entry in entries for label in entry["labels"])
    used.update(arc[1] for entry in entries for arcs in entry["alternatives"] for arc in arcs)
    labels = [label for label, _ in used.most_common() if label not in (BLANK, ROOT_LABEL)]
    if 2 * sum(base_label(label) in RELATIONS for label in labels) >= len(labels):
        labels += sorted(RELATIONS.difference(labels, [ROOT_LABEL]))
    return labels


def _root_label(sentences: Sequence[Sentence]) -> str:
    """As the file spells it."""
    labels = Counter(s[Column.DEPREL][s.heads.index(0)] for s in sentences if 0 in s.heads)
    del labels[BLANK]
    return max(labels, key=labels.__getitem__, default=ROOT_LABEL)
