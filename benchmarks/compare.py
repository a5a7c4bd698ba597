"""Accuracy and speed of the presets beside spaCy's parser, UDPipe and Stanza, on one thread.

    python benchmarks/compare.py TREEBANK_FOLDER MODELS_FOLDER [--raw TEXT] [--plot FILE.svg]

Systems warm up on a few sentences. They then take turns on slices of the test set, so that a drift
in the machine's speed touches all alike, and no timed sentence comes twice.
"""

import argparse
import gc
import os
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")

from matplotlib.figure import Figure  # noqa: E402
from systems import SpacyPipeline, make_system, run  # noqa: E402

from spacy_ensemble.evaluation.files import evaluate, score_systems  # noqa: E402
from spacy_ensemble.experiments.training.presets import language_of  # noqa: E402
from spacy_ensemble.experiments.training.scores import paragraphs_of  # noqa: E402
from spacy_ensemble.models.onnx.tracing import SWITCH  # noqa: E402
from spacy_ensemble.tables import table  # noqa: E402
from spacy_ensemble.treebank import read_trees  # noqa: E402

SYSTEMS = ["spacy", "ensemble", "accurate", "fast", "udpipe", "stanza"]
SLOW = {"accurate", "stanza"}  # these get a fraction of the sentences where only speed counts
SHORT, LONG = 10, 25


def timed(function, *arguments, clock=time.process_time):
    gc.collect()
    started = clock()
    result = function(*arguments)
    return clock() - started, result


def words_in(sentences):
    return sum(map(len, sentences))


def las_of(system, test, outputs):
    if system.trees(outputs[0]) is None:
        return None
    parses = [sentence.copy() for sentence in test]
    for parse, tree in zip(
        parses, (t for output in outputs for t in system.trees(output)), strict=True
    ):
        parse.set_tree(*tree)
    return score_systems(test, {"": parses})[""]["las"]


def measure_pipe(systems, test, rows):
    size = len(test) // 2 + 1
    seconds, words, outputs = Counter(), Counter(), defaultdict(list)
    for part in (test[:size], test[size:]):
        for system in systems:
            share = part[::16] if system.name == "stanza" else part
            spent, output = timed(system.parse, system.prepare(share))
            seconds[system.name] += spent
            words[system.name] += words_in(share)
            outputs[system.name].append(output)
    for system in systems:
        rows[system.name] |= {
            "las": las_of(system, test, outputs[system.name]),
            "words_per_second": words[system.name] / seconds[system.name],
        }


def measure_uses(systems, dev, rows):
    """Each use has dev sentences of its own, which warming up has not touched."""
    uses = {
        "short": [sentence for sentence in dev[1::2] if len(sentence) <= SHORT],
        "long": [sentence for sentence in dev[1::2] if len(sentence) >= LONG],
        "single_calls": dev[2::4][:200],
        "raw_text": dev[4::4],
    }
    for use, sentences in uses.items():
        for system in systems:
            share = sentences[::10] if system.name in SLOW else sentences
            if use in ("short", "long"):
                seconds, _ = timed(system.parse, system.prepare(share))
            elif not isinstance(system, SpacyPipeline):
                continue
            elif use == "single_calls":
                seconds, _ = timed(
                    lambda s=system, share=share: [s.nlp(x.text, disable=s.off) for x in share]
                )
            else:
                seconds, _ = timed(list, system.nlp.pipe([x.text for x in share]))
            rows[system.name][use] = words_in(share) / seconds


def measure_commands(system, gold, test, row):
    """`parse` as a whole process on the test set's raw text, with its paragraphs."""
    with tempfile.TemporaryDirectory() as folder:
        text, output = Path(folder, "test.txt"), Path(folder, "parsed.conllu")
        text.write_text("\n\n".join(paragraphs_of(test)), "utf-8")
        command = "spacy_ensemble", "parse", system.path, text, "-o", output, "--jobs", 1
        row["parse_seconds"], _ = timed(run, *command, clock=time.perf_counter)
        scores = evaluate(gold, [output])["parsed"]
    row |= {f"raw_{key}": scores[key] for key in ("las", "words", "sentences", "upos", "lemmas")}


def measure_transformer(system, sentences, rows):
    """The model's forward pass alone, on batches of similar length, with no pooling."""
    import torch

    vectors = system.nlp.get_pipe("frozen_transformer").vectors
    ordered = sorted((sentence.forms for sentence in sentences), key=len)
    batches = [
        vectors.tokenizer(
            ordered[start : start + 16], is_split_into_words=True, padding=True, return_tensors="pt"
        )
        for start in range(0, len(ordered), 16)
    ]
    with torch.no_grad():
        alone, _ = timed(lambda: [vectors.model(**batch) for batch in batches])
    rows[system.name]["against_transformer"] = (
        alone / timed(system.parse, system.prepare(sentences))[0]
    )


def plot(rows, title, path):
    figure = Figure(figsize=(6, 3.6), layout="tight")
    axes = figure.add_subplot(
        xscale="log", xlabel="Words a second, one thread", ylabel="LAS", title=title
    )
    for name, row in rows.items():
        if row["las"] is not None:
            point = row["words_per_second"], row["las"]
            axes.scatter(*point, color="#0072b2" if name in SYSTEMS[1:4] else "#777777")
            axes.annotate(name, point, xytext=(0, 7), textcoords="offset points", ha="center")
    axes.margins(0.15)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("treebank", type=Path)
    parser.add_argument(
        "models", type=Path, help="one folder for each system; missing ones are trained"
    )
    parser.add_argument("--systems", nargs="+", default=SYSTEMS, choices=SYSTEMS)
    parser.add_argument("--raw", help="tokenised sentences, one a line, for `fast`")
    parser.add_argument("--udpipe-iterations", type=int, default=6)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    files = {
        part: next(options.treebank.glob(f"*-{part}.conllu")) for part in ("train", "dev", "test")
    }
    dev, test = read_trees(files["dev"]), read_trees(files["test"])
    systems = [
        make_system(name, options.models, options.udpipe_iterations) for name in options.systems
    ]
    speeds, others = defaultdict(dict), defaultdict(dict)
    for system in systems:
        if not system.folder.exists():
            data = files, language_of(files["train"]), options.raw
            others[system.name]["training_seconds"], _ = timed(
                system.train, *data, clock=time.perf_counter
            )
        others[system.name]["load_seconds"], _ = timed(system.load)
        system.parse(system.prepare(dev[:1]))
        system.parse(system.prepare(read_trees(files["train"])[:20]))
        if isinstance(system, SpacyPipeline):
            system.nlp(dev[0].text)
    measure_pipe(systems, test, speeds)
    measure_uses(systems, dev, speeds)
    for system in systems:
        if system.name == "accurate":
            measure_transformer(system, dev[3::12], others)
        elif isinstance(system, SpacyPipeline):
            measure_commands(system, files["test"], test, others[system.name])
        if system.name in ("ensemble", "fast"):
            os.environ[SWITCH] = "0"
            system.load()
            others[system.name]["las_in_torch"] = las_of(
                system, test, [system.parse(system.prepare(test))]
            )
            del os.environ[SWITCH]
    if options.plot:
        plot(speeds, options.treebank.name, options.plot)
    base = dict(speeds[systems[0].name])
    for row in speeds.values():
        row["pipe"] = row["words_per_second"] / base["words_per_second"]
        for use in ("short", "long", "single_calls", "raw_text"):
            row[use] = row.pop(use) / base[use] if use in row and use in base else None
    print(table(speeds, f"speed against {systems[0].name}"), table(others), sep="\n\n")


if __name__ == "__main__":
    main()
