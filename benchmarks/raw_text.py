"""Scores and times a pipeline on raw text.

    python benchmarks/raw_text.py score MODEL GOLD.conllu [--variants]
    python benchmarks/raw_text.py words TRAIN.conllu GOLD.conllu [--trees N]
    python benchmarks/raw_text.py speed GOLD.conllu PYTHON:MODEL PYTHON:MODEL... [--given-words]

Scores are the official scorer's, with paragraphs as the treebank marks them.
"""

import argparse
import io
import os
import re
import statistics
import subprocess
import textwrap
import unicodedata

from tabulate import tabulate
from udtools import udeval

from spacy_ensemble.experiments.training.scores import paragraphs_of
from spacy_ensemble.treebank import Column, read_trees

METRICS = ("Words", "Sentences", "Lemmas", "LAS")

# Run by each interpreter under comparison, which may hold another release.
TIMER = """
import gc, sys, time, spacy, torch
from spacy.tokens import Doc
torch.set_num_threads(1)
texts = sys.stdin.readline().rstrip("\\n").split("\\t")

def inputs(nlp):
    if sys.argv[2] == "text":
        return texts
    nlp.select_pipes(disable=[name for name in nlp.pipe_names if "lemmatizer" in name])
    sentences = [text.split("\\x1f") for text in texts]
    return [Doc(nlp.vocab, s, sent_starts=[True] + [False] * (len(s) - 1)) for s in sentences]

nlp = spacy.load(sys.argv[1])
list(nlp.pipe(inputs(nlp)[:50]))
print(flush=True)
for _ in sys.stdin:
    nlp = spacy.load(sys.argv[1])  # so that no word is remembered from the last round
    list(nlp.pipe(inputs(nlp)[:2]))  # traces the graph for batches
    batch = inputs(nlp)
    gc.collect()  # or the last round's pipeline is cleared away in some rounds and not in others
    start = time.process_time()
    for doc in nlp.pipe(batch):
        pass
    print(time.process_time() - start, flush=True)
"""


def with_quotes(opening, closing):
    def change(text):
        text = re.sub(r'(?<![^\s(\[])"(?=\S)', opening, text).replace('"', closing)
        return re.sub(r"(?<![^\s(\[])'(?=\w{3})", "‘", text).replace("'", "’")

    return change


def wrapped(line_break):
    return lambda text: line_break.join(textwrap.wrap(text, 60, break_long_words=False))


# These change whitespace at most, or else characters one for one.
VARIANTS = {
    "curly quotes": with_quotes("“", "”"),
    "guillemets": with_quotes("«\u00a0", "\u00a0»"),
    "NFD": lambda text: unicodedata.normalize("NFD", text),
    "wrapped": wrapped("\n"),
    "wrapped, CRLF": wrapped("\r\n"),
    "no-break spaces": lambda text: re.sub(r"(?<=\b\w) |(?<=\d) | (?=[\d:;?!])", "\u00a0", text),
    "capitals": lambda text: "".join(c.upper() if len(c.upper()) == 1 else c for c in text),
    "lower case": lambda text: "".join(c.lower()[0] for c in text),
}


def respell(sentences, gold):
    """Give the tokens the gold characters, since the scorer needs both texts to be the same."""
    characters = iter("".join("".join(tree.text for tree in gold).split()))

    def take(text):
        return "".join(char if char == " " else next(characters) for char in text)

    for sentence in sentences:
        forms, rows = sentence.forms, dict(sentence.extra_rows)
        for token in list(sentence.tokens()):
            text, words = take(token.text), slice(token.start, token.end)
            if token.start in rows:
                rows[token.start][Column.FORM] = text
            if "".join(forms[words]) == token.text:
                letters = iter(text)
                forms[words] = ["".join(next(letters) for _ in form) for form in forms[words]]
        sentence[Column.FORM] = forms
    return sentences


def official_scores(gold, predicted):
    files = (io.StringIO("".join(s.to_conllu() for s in side)) for side in (gold, predicted))
    scores = udeval.evaluate(*(udeval.load_conllu(file, "", {}) for file in files))
    return [100 * scores[metric].f1 for metric in METRICS]


def score(arguments):
    import spacy_ensemble
    from spacy_ensemble.pipeline.docs.conll import sentences_of
    from spacy_ensemble.pipeline.docs.words import Words

    nlp, gold = spacy_ensemble.load(arguments.model), read_trees(arguments.gold)

    def parse(change):
        docs = list(nlp.pipe(map(change, paragraphs_of(gold))))
        return official_scores(gold, respell(sentences_of(Words(docs)), gold))

    plain = parse(str)
    rows = [["as in the treebank", *plain]]
    for name, change in VARIANTS.items() if arguments.variants else ():
        rows.append(
            [f"lost to {name}", *(a - b for a, b in zip(plain, parse(change), strict=True))]
        )
    print(tabulate(rows, ["", *METRICS], "github", floatfmt=".2f"))


def words(arguments):
    """Trains only the tokenizer and the splitter, which takes seconds."""
    import spacy

    from spacy_ensemble.experiments.training.text_components import learn_text_components
    from spacy_ensemble.pipeline.docs.conll import sentences_of
    from spacy_ensemble.pipeline.docs.sentences import Splitter
    from spacy_ensemble.pipeline.docs.words import Words

    train, gold = read_trees(arguments.train)[: arguments.trees], read_trees(arguments.gold)
    nlp = spacy.blank(arguments.lang)
    learn_text_components(nlp, train, [], tokenizer="learned")
    found = Words(list(nlp.pipe(paragraphs_of(gold))))
    Splitter().trained_on(train).settle(found)
    sentences = sentences_of(found)
    for sentence in sentences:  # the scorer wants trees
        sentence.set_tree(range(len(sentence)), ["dep"] * len(sentence))
    print(tabulate([official_scores(gold, sentences)[:2]], METRICS[:2], "github", floatfmt=".2f"))


def speed(arguments):
    gold = read_trees(arguments.gold)
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    # Idle threads of numpy's would spin after a large product, and count as time.
    options["env"] = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

    def ask(process, line):
        print(line, file=process.stdin)
        return process.stdout.readline()

    processes, kind, texts = [], "text", paragraphs_of(gold)
    if arguments.given_words:
        kind, texts = "words", ["\x1f".join(sentence.forms) for sentence in gold]
    for python, model in (system.split(":", 1) for system in arguments.systems):
        processes.append(subprocess.Popen([python, "-P", "-c", TIMER, model, kind], **options))
        ask(processes[-1], "\t".join(texts))
    rounds = [[float(ask(process, "")) for process in processes] for _ in range(arguments.rounds)]
    rows = []
    for place, (system, process) in enumerate(zip(arguments.systems, processes, strict=True)):
        process.communicate()
        ratios = [times[0] / times[place] for times in rounds]
        rate = sum(map(len, gold)) / statistics.median(times[place] for times in rounds)
        rows.append([system, round(rate), statistics.median(ratios), min(ratios), max(ratios)])
    print(tabulate(rows, ["", "Words/CPU-s", "Ratio", "Least", "Most"], "github", floatfmt=".2f"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    scoring, splitting, timing = (commands.add_parser(f.__name__) for f in (score, words, speed))
    scoring.add_argument("model")
    splitting.add_argument("train")
    for command, function in ((scoring, score), (splitting, words), (timing, speed)):
        command.add_argument("gold")
        command.set_defaults(function=function)
    scoring.add_argument("--variants", action="store_true", help="also in other typography")
    splitting.add_argument("--trees", type=int, help="train on the first so many")
    splitting.add_argument("--lang", default="xx", help="whose abbreviations to use")
    timing.add_argument("systems", nargs="+", help="the first is the baseline")
    timing.add_argument("--given-words", action="store_true", help="and sentences; no lemmas")
    timing.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
