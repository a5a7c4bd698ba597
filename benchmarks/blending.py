"""Test LAS of `fit`'s blends against equal votes, from little gold data and from all of it.

python benchmarks/blending.py DATA slices|all|scale [MODEL]

DATA holds `ud/` and `parsebank/`. `scale` takes a pipeline trained on English-EWT.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.candidates import ARC, Truth
from spacy_ensemble.blending.fitting import fit_blender
from spacy_ensemble.blending.reading import read_parsebank
from spacy_ensemble.blending.weightings.fixed import Count
from spacy_ensemble.evaluation.calibration import calibration_error
from spacy_ensemble.tables import table
from spacy_ensemble.treebank import read_trees

TREEBANKS = {"en": "UD_English-EWT/en_ewt", "tr": "UD_Turkish-IMST/tr_imst"}
BILSTMS = ["bilstm1", "bilstm2", "bilstm3"]
OTHERS = ["spacy", "udpipe-projective", "udpipe-swap"]
SEVEN = "tr", [*BILSTMS, *OTHERS, "xlmr"]
SLICES, SLICE_SENTENCES = 10, 100


def gold_file(data, lang, part):
    return Path(data, "ud", f"{TREEBANKS[lang]}-ud-{part}.conllu")


def read(data, lang, members, part):
    files = [Path(data, "parsebank", lang, part, f"{name}.conllu.gz") for name in members]
    return read_parsebank(gold_file(data, lang, part), files)


def scores(blender, ballot, gold):
    tree = blender.blend(ballot)
    truth = Truth.of_tree(gold, tree)
    error = calibration_error(tree.probs[:, 0], truth.fully_labelled)
    return {"las": truth.scores()["las"], "calibration_error": error}


def baselines(ballot, gold):
    best = max(Truth.of_tree(gold, vote).scores()["las"] for vote in ballot.votes.values())
    return {"best member": best, "equal votes": scores(Blender(), ballot, gold)["las"]}


def from_slices(data):
    for lang, members in (("en", BILSTMS), SEVEN):
        (dev, gold), test = (read(data, lang, members, part) for part in ("dev", "test"))
        numbers, results = np.arange(len(dev.lengths)), []
        for start in np.linspace(0, len(numbers) - SLICE_SENTENCES, SLICES).astype(int):
            kept = (numbers >= start) & (numbers < start + SLICE_SENTENCES)
            fit = fit_blender(dev.select(kept), gold[kept.repeat(dev.lengths)])
            results.append(scores(fit.blender, *test)["las"])
        figures = {"fit, mean": np.mean(results), "fit, worst": min(results)}
        yield f"{lang}: {' '.join(members)}", baselines(*test) | figures


def from_all(data):
    blends = SEVEN, ("tr", ["bilstm1", *OTHERS]), ("tr", OTHERS), ("en", [*BILSTMS, "spacy"])
    for lang, members in blends:
        fit, test = (
            fit_blender(*read(data, lang, members, "dev")),
            read(data, lang, members, "test"),
        )
        figures = scores(fit.blender, *test) | {"choice": fit.choice}
        yield f"{lang}: {' '.join(members)}", baselines(*test) | figures


class AsTheyCome(Count):
    """Adds probabilities and plain votes up, for comparison."""

    def score(self, candidates):
        return candidates.support[:, :, ARC].mean(axis=1)


def on_one_scale(data, model):
    from spacy_ensemble import load
    from spacy_ensemble.experiments.training.assembly import collect_votes
    from spacy_ensemble.pipeline.examples.corpus import TrainingData

    nlp, parts = load(model), {}
    for part in ("dev", "test"):
        ballot = collect_votes(nlp, TrainingData(read_trees(gold_file(data, "en", part))))[1]
        spacy, gold = read(data, "en", ["spacy"], part)
        parts[part] = replace(ballot, votes=ballot.votes | spacy.votes), gold
    ballot, gold = parts["test"]
    pair = ballot.among(["graph_parser", "spacy"])
    yield "graph_parser and spaCy, as they come", scores(Blender(AsTheyCome()), pair, gold)
    yield "graph_parser and spaCy", scores(Blender(), pair, gold)
    parsers = [name for name in nlp.pipe_names if name.endswith("parser")]
    as_files = parts["dev"][0].among(parsers).with_plain(parsers)
    blender = fit_blender(as_files, parts["dev"][1], ["trust", "loglinear"], ["cle"]).blender
    yield "fitted on files, as they come", scores(replace(blender, plain=()), ballot, gold)
    yield "fitted on files", scores(blender, ballot, gold)


if __name__ == "__main__":
    data, name, *arguments = sys.argv[1:]
    measure = {"slices": from_slices, "all": from_all, "scale": on_one_scale}[name]
    print(table(dict(measure(data, *arguments)), name))
