"""What the unchecked words gain when `parse` works around checked arcs.

python benchmarks/checked.py MODEL GOLD     gold arcs stand in for a person's checks
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from spacy_ensemble import load, parse_files
from spacy_ensemble.tables import table
from spacy_ensemble.treebank import base_label, read_trees, write_sentences
from spacy_ensemble.treebank.annotations import arc_confidences
from spacy_ensemble.treebank.checked import CHECKED_KEY


def parse(nlp, sentences):
    with tempfile.TemporaryDirectory() as folder:
        write_sentences(sentences, given := Path(folder, "given.conllu"))
        parse_files(nlp, given, parsed := Path(folder, "parsed.conllu"), jobs=1)
        return read_trees(parsed)


def arcs(sentences):
    pairs = (pair for s in sentences for pair in zip(s.heads, s.labels, strict=True))
    return np.array([f"{head} {base_label(label)}" for head, label in pairs])


def main(model, path):
    nlp, gold = load(model), read_trees(path)
    first = parse(nlp, gold)
    confidences = np.concatenate(list(map(arc_confidences, first)))
    right, before, rows = arcs(gold), arcs(first), {}
    for share in (0.05, 0.2):
        is_checked = confidences <= np.quantile(confidences, share)
        marks = iter(is_checked)
        for sentence in gold:
            sentence.set_misc(CHECKED_KEY, ["Arc" if next(marks) else None for _ in sentence.forms])
        after = arcs(parse(nlp, gold))
        moved = ~is_checked & (after != before)
        rows[f"{share:.0%}"] = {
            "las before": 100 * (before == right).mean(),
            "las after": 100 * (after == right).mean(),
            "other arcs moved": moved.sum(),
            "right before": (before == right)[moved].sum(),
            "right after": (after == right)[moved].sum(),
        }
    print(table(rows, "least sure arcs checked"))


if __name__ == "__main__":
    main(*sys.argv[1:])
