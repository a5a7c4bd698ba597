"""CPU seconds for loops over a Doc of 900,000 characters, and over one a quarter as long.

python benchmarks/long_docs.py MODEL TEXT     a ratio near 4 is linear
"""

import sys
import time
from pathlib import Path

from spacy_ensemble import load, to_conllu
from spacy_ensemble.tables import table

SIZES = 225_000, 900_000


def loops(doc):
    other, member = doc.copy(), next(reversed(doc[0]._.arc_votes))
    return {
        "sent.noun_chunks": lambda: [len(list(sent.noun_chunks)) for sent in doc.sents],
        "doc._.arcs[name].heads[i]": lambda: [doc._.arcs[member].heads[t.i] for t in doc],
        "arc_votes, two Docs in turn": lambda: sum(
            t._.arc_votes == other[t.i]._.arc_votes for t in doc
        ),
        "the other extensions of tokens": lambda: sum(
            len((t._.arc_confidence, t._.supertag, t._.ud_form, t._.ud_words)) for t in doc
        ),
        "sent._.tree_confidence": lambda: [sent._.tree_confidence for sent in doc.sents],
        "to_conllu": lambda: to_conllu(doc),
    }


def main(model, path):
    nlp, text, rows = load(model), Path(path).read_text("utf-8").strip() + " ", {}
    nlp(text[:5000])
    for size in SIZES:
        start = time.process_time()
        doc = nlp((text * (size // len(text) + 1))[:size])
        rows.setdefault("nlp(text)", {})[f"{size:,}"] = time.process_time() - start
        for name, loop in loops(doc).items():
            start = time.process_time()
            loop()
            rows.setdefault(name, {})[f"{size:,}"] = time.process_time() - start
    for row in rows.values():
        short, long = row.values()
        row["ratio"] = long / short
    print(table(rows, "characters"))


if __name__ == "__main__":
    main(*sys.argv[1:])
