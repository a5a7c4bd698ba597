"""Time and peak memory of whole commands on large inputs.

python benchmarks/scale.py blend GOLD PARSE...     four files of a million words
python benchmarks/scale.py search GOLD PARSE...    21 members
python benchmarks/scale.py memory GOLD MODEL       one million words against ten million
python benchmarks/scale.py cores GOLD MODEL        two processes against one
python benchmarks/scale.py linear GOLD MODEL       text without punctuation, and a long sentence
python benchmarks/scale.py commands GOLD MODEL PARSE...   each command, on small and large inputs
python benchmarks/scale.py import                  what the plugin adds to spacy.blank
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from itertools import count, cycle, islice
from pathlib import Path

from spacy_ensemble.tables import table
from spacy_ensemble.treebank import Sentence, read_sentences, write_sentences


def python(*arguments, cpu_time=False):
    """Seconds, or CPU-seconds for one process on a busy machine, and peak megabytes."""
    started = time.perf_counter()
    environment = {**os.environ, "OMP_NUM_THREADS": "1"}
    process = subprocess.Popen(
        [sys.executable, *map(str, arguments)], stdout=sys.stderr, env=environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    seconds = usage.ru_utime + usage.ru_stime if cpu_time else time.perf_counter() - started
    return seconds, usage.ru_maxrss / 1024


def command(*arguments, cpu_time=False):
    return python("-m", "spacy_ensemble", *arguments, cpu_time=cpu_time)


def up_to(words, sentences):
    for sentence in sentences:
        if (words := words - len(sentence)) < 0:
            return
        yield sentence


def ever_new(gold):
    """The sentences over and over, with a word never seen before in place of every tenth."""
    numbers, to_letters = count(), str.maketrans("0123456789", "etaoinshrd")
    for sentence in cycle(read_sentences(gold)):
        pairs = zip(sentence.forms, numbers, strict=False)
        yield Sentence.from_forms(
            [form if n % 10 else str(n).translate(to_letters) for form, n in pairs]
        )


def blend(folder, gold, *parses):
    files = [folder / f"{number}.conllu" for number in range(len(parses))]
    for file, parse in zip(files, parses, strict=True):
        write_sentences(up_to(10**6, cycle(read_sentences(parse))), file)
    small, _ = command("blend", *parses, "-o", folder / "out", cpu_time=True)
    scoring, _ = command("evaluate", gold, folder / "out", cpu_time=True)
    reading, _ = python(
        "-c",
        f"import conllu\nfor _ in conllu.parse_incr(open({str(files[0])!r})): pass",
        cpu_time=True,
    )
    seconds, megabytes = command("blend", *files, "-o", folder / "out", cpu_time=True)
    print(f"blend: {seconds:.1f} s, {megabytes:.0f} MB, {reading / seconds:.2f}x conllu's speed")
    print(f"on the files as given: blend {small:.1f} s, evaluate {scoring:.1f} s")


def search(folder, gold, *parses):
    """Each member takes each of its sentences from one of three of the real parsers."""
    rng, real = random.Random(0), [list(read_sentences(parse)) for parse in parses]
    files = [folder / f"{number}.conllu" for number in range(21)]
    for file in files:
        write_sentences(map(rng.choice, zip(*rng.sample(real, 3), strict=True)), file)
    print("search: {:.1f} s, {:.0f} MB".format(*command("search", gold, *files)))


def parse(folder, model, sentences, jobs):
    write_sentences(sentences, folder / "in.conllu")
    return command("parse", model, folder / "in.conllu", "-o", os.devnull, "--jobs", jobs)


def memory(folder, gold, model):
    (_, small), (seconds, large) = (
        parse(folder, model, up_to(n, ever_new(gold)), 2) for n in (10**6, 10**7)
    )
    print(f"peak {small:.0f} MB, then {large:.0f} MB ({large / small:.2f}x) in {seconds:.0f} s")


def cores(folder, gold, model):
    start_up, _ = parse(folder, model, islice(ever_new(gold), 1), 1)
    one, two = (parse(folder, model, up_to(10**6, ever_new(gold)), jobs)[0] for jobs in (1, 2))
    print(f"a million words: {one:.1f} s against {two:.1f} s, {one / two:.2f}x")
    print(f"without {start_up:.1f} s of start-up: {(one - start_up) / (two - start_up):.2f}x")


def linear(folder, gold, model):
    words = [form for sentence in read_sentences(gold) for form in sentence.forms if form.isalpha()]
    for size in (20, 50_000, 200_000):
        (folder / "in.txt").write_text(" ".join(islice(cycle(words), size)).lower(), "utf-8")
        found = command(
            "parse", model, folder / "in.txt", "-o", os.devnull, "--jobs", 1, cpu_time=True
        )
        print(f"{size:,} words without punctuation: {found[0]:.1f} s, {found[1]:.0f} MB")
    short = list(islice(read_sentences(gold), 50))
    for title, extra in (
        ("50 sentences", []),
        ("with one of 1,200 words", [Sentence.from_forms(words[:1200])]),
    ):
        print("{}: {:.1f} s, {:.0f} MB".format(title, *parse(folder, model, short + extra, 1)))


def commands(folder, gold, model, *parses):
    """On 2,000 words, and on ten times a test set. Training takes one pass, on one core."""
    rows = defaultdict(dict)
    for words in (2_000, 250_000):
        trees, *files = (folder / f"{number}.conllu" for number in range(1 + len(parses)))
        for file, source in zip([trees, *files], [gold, *parses], strict=True):
            write_sentences(up_to(words, cycle(read_sentences(source))), file)
        parsed, out = folder / "parsed.conllu", folder / "out"
        # The same trees stand in for another language's, and a hundredth of them is the sample.
        source, sample = folder / "source/de_x-ud-train.conllu", folder / "en_x-ud-sample.conllu"
        write_sentences(read_sentences(trees), source)
        write_sentences(up_to(max(200, words // 100), read_sentences(trees)), sample)
        once, trained = ("--epochs", 1, "--jobs", 1), ("-o", folder / "model")
        library = "--source", source.parent, "--cache", folder / "cache", "--jobs", 1
        one_variant = "--only", "biaffine", "--seeds", 1, "--members", folder / "members"
        lines = [
            ("parse", model, trees, "--votes", "--jobs", 1, "-o", parsed),
            ("evaluate", trees, parsed),
            ("convert", trees, "-o", out.with_suffix(".spacy")),
            ("scheme", trees, "--to", "prague-punct-aux", "-o", out),
            ("blend", *files, "-o", out),
            ("fit", trees, *files, "-o", folder / "blender"),
            ("search", trees, *files, "--jobs", 1),
            ("report", trees, *files, "-o", out),
            ("review", parsed, "-o", out),
            ("impact", model, trees, "-o", out),
            ("train", trees, *once, *trained),
            ("distill", model, trees, "--epochs", 1, *trained),
            ("jackknife", trees, "--member", "graph_parser", "--folds", 2, *once, *trained),
            ("study", "families", trees, trees, *one_variant, *once),
            ("transfer", "--sample", sample, *library, *trained),
        ]
        for line in lines:
            seconds, megabytes = command(*line, cpu_time=True)
            rows[line[0]] |= {
                f"{words:,} words, s": seconds,
                f"{words:,} words, MB": round(megabytes),
            }
    print(table(rows))


def import_time(folder):
    timing = "import spacy, time; t = time.process_time(); import spacy_ensemble.pipeline.factories"
    python("-c", timing + "; print(f'the plugin adds {time.process_time() - t:.3f} s')")


if __name__ == "__main__":
    benchmarks = {f.__name__: f for f in (blend, search, memory, cores, linear, commands)} | {
        "import": import_time
    }
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[sys.argv[1]](Path(scratch), *sys.argv[2:])
