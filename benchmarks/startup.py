"""The start of a process, and one call, against a stock spaCy pipeline of the same language.

python benchmarks/startup.py start GOLD STOCK MODEL...   loading and one sentence
python benchmarks/startup.py calls GOLD STOCK MODEL...   one nlp(sentence) after another

GOLD is a CoNLL-U file that gives the sentences. All figures are ratios of CPU time.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from statistics import median

import spacy_ensemble
from spacy_ensemble.tables import table
from spacy_ensemble.treebank import read_sentences

ROUNDS = 3
CALLS_IN_TURN = 100
CALLS_TO_COMPILE = 20  # the first few leave most kernels uncompiled
START = """
import sys, time
import spacy
imported = time.process_time()
nlp = spacy.load(sys.argv[1])
for _ in range(int(sys.argv[3])):
    nlp(sys.argv[2])
print(imported, time.process_time() - imported)
"""


def load_and_parse(model, text, cache, calls=1):
    """In a new process, in multiples of its `import spacy`."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "NUMBA_CACHE_DIR": cache}
    command = [sys.executable, "-c", START, model, text, str(calls)]
    importing, rest = map(float, subprocess.check_output(command, env=environment).split())
    return rest / importing


def start(texts, stock, models):
    from spacy_ensemble.pipeline.loading import locate

    text, rows = next(text for text in texts if len(text.split()) >= 15), {}
    for model in models:
        with tempfile.TemporaryDirectory() as cache:
            cold = load_and_parse(locate(model), text, cache)
        with tempfile.TemporaryDirectory() as cache:
            compiling = load_and_parse(locate(model), text, cache, CALLS_TO_COMPILE)
            rounds = [
                [load_and_parse(each, text, cache) for each in (stock, locate(model))]
                for _ in range(ROUNDS)
            ]
        baseline, warm = map(median, zip(*rounds, strict=True))
        rows[model] = {
            "filled cache": warm - baseline,
            "empty cache": cold - baseline,
            f"empty cache, {CALLS_TO_COMPILE} calls": compiling - baseline,
        }
    print(table(rows, "beyond stock, in multiples of import spacy"))


def calls(texts, stock, models):
    """The pipelines take turns, and see each timed sentence once.

    The stock one only tokenizes and parses. compare.py times ours without their lemmatizer.
    """
    pipelines = {stock: spacy_ensemble.load(stock, enable=["tok2vec", "parser"])}
    for model in models:
        pipelines[f"{model}, no lemmas"] = spacy_ensemble.load(model, exclude="treebank_lemmatizer")
        pipelines[model] = spacy_ensemble.load(model)
    seconds = Counter()
    for first in range(0, len(texts), CALLS_IN_TURN):
        for name, nlp in pipelines.items():
            started = time.process_time()
            for text in texts[first : first + CALLS_IN_TURN]:
                nlp(text)
            seconds[name] += (time.process_time() - started) * (first >= 2 * CALLS_IN_TURN)
    timed = len(texts) - 2 * CALLS_IN_TURN  # the others warmed up
    rows = {
        name: {"ms a call": 1000 * spent / timed, "against stock": seconds[stock] / spent}
        for name, spent in seconds.items()
    }
    print(table(rows))


if __name__ == "__main__":
    if len(sys.argv) < 5 or sys.argv[1] not in ("start", "calls"):
        sys.exit(__doc__)
    _, measure, gold, stock, *models = sys.argv
    texts = [sentence.text for sentence in read_sentences(gold)][:1200]
    {"start": start, "calls": calls}[measure](texts, stock, models)
