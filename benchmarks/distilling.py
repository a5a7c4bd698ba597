"""How fast `distill` labels running text, and how much memory the whole command takes. Linux only.

python benchmarks/distilling.py speed TEACHER TREEBANK TEXT PYTHON...   the first is the baseline
python benchmarks/distilling.py memory TEACHER TREEBANK TEXT

Each PYTHON is an interpreter with a release of this package. The student takes only a few steps.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from spacy_ensemble.tables import table


def start(python, arguments, text, folder):
    command = [python, "-P", "-m", "spacy_ensemble", "distill", arguments.teacher]
    command += [arguments.treebank, "--raw", text, "--set", "training.max_steps=20"]
    return psutil.Popen([*command, "-o", f"{folder}/student"], stdout=sys.stderr)


def finish(process):
    if process.wait():
        raise subprocess.CalledProcessError(process.returncode, process.args)


def seconds(python, arguments, text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "text.txt").write_text(text, "utf-8")
        started = time.perf_counter()
        finish(start(python, arguments, f"{folder}/text.txt", folder))
        return time.perf_counter() - started


def speed(arguments):
    """From the extra time that the whole text takes against its first paragraph."""
    text = Path(arguments.text).read_text("utf-8")
    first, _, rest = text.partition("\n\n")

    def rate(python):
        short = seconds(python, arguments, first)
        return len(rest.split()) / (seconds(python, arguments, text) - short)

    rounds = [list(map(rate, arguments.pythons)) for _ in range(arguments.rounds)]
    rows = {}
    for place, python in enumerate(arguments.pythons):
        ratios = [rates[place] / rates[0] for rates in rounds]
        rows[python] = {
            "words a second": statistics.median(rates[place] for rates in rounds),
            "ratio": statistics.median(ratios),
            "least": min(ratios),
            "most": max(ratios),
        }
    print(table(rows))


def memory(arguments):
    """Of all processes together, with each page that they share counted once."""
    peak = 0
    with tempfile.TemporaryDirectory() as folder:
        process = start(sys.executable, arguments, arguments.text, folder)
        while process.poll() is None:
            try:
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_full_info().pss for each in family))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.5)
        finish(process)
    print(f"Peak: {peak / 1e9:.2f} GB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    timing, weighing = (commands.add_parser(function.__name__) for function in (speed, memory))
    for command, function in ((timing, speed), (weighing, memory)):
        for name in ("teacher", "treebank", "text"):
            command.add_argument(name)
        command.set_defaults(function=function)
    timing.add_argument("pythons", nargs="+")
    timing.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    arguments.function(arguments)


if __name__ == "__main__":
    main()
