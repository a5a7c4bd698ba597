"""What adapting to 100 trees gains and costs.

    python benchmarks/adapting.py MODEL OWN_DEV OWN_TEST OTHER_TREEBANK

MODEL learns from the first 100 trees of OWN_DEV, and from those of OTHER_TREEBANK. It is scored on
OWN_TEST and on the rest of OTHER_TREEBANK.
"""

import sys
import tempfile

import spacy_ensemble
from spacy_ensemble.experiments.training.scores import score_pipeline
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.tables import table
from spacy_ensemble.treebank import read_trees

TREES = 100


def scores(model, gold):
    on_words, *on_text = score_pipeline(spacy_ensemble.load(model), TrainingData(gold), "")
    row = {key: on_words[key] for key in ("las", "calibration_error", "lemmas")}
    return row | {key: found[key] for found in on_text for key in ("words", "sentences")}


def main(model, *files):
    dev, test, other = map(read_trees, files)
    rows = {}
    for name, trees in (("nothing", None), ("own", dev[:TREES]), ("other", other[:TREES])):
        with tempfile.TemporaryDirectory() as folder:
            if trees:
                spacy_ensemble.train(trees, output=folder, start_from=model, jobs=1)
            for part, gold in (("own", test), ("other", other[TREES:])):
                rows[f"{name}, on {part}"] = scores(folder if trees else model, gold)
    print(table(rows, "adapted to"))


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 5 else sys.exit(__doc__)
