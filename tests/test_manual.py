"""The manual's examples run, with the toy language standing in for their files."""

import re
import shlex
import shutil
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import spacy
import srsly
import typer.main
from toy import text_of, toy_treebank, with_errors

from spacy_ensemble.cli import app
from spacy_ensemble.treebank import write_sentences

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = typer.main.get_command(app).commands
BRIEFLY = {"--epochs": 1, "--seeds": 1, "--folds": 2, "--jobs": 1, "--sentences": 5, "--words": 99}


def command_lines(text):
    pattern = r"^(?:python -m spacy_ensemble|spacy-ensemble) ([a-z].*)"
    lines = re.findall(pattern, text.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def python_examples(text):
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


def pages_with(find):
    pages = [page for page in PAGES if find(page.read_text())]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


def options_of(command):
    return {option for parameter in COMMANDS[command].params for option in parameter.opts}


def provide(argument, seed=0):
    """Make the file that an argument names, and expand a pattern as a shell would."""
    if "*" in argument:
        found = sorted(map(str, Path().glob(argument)))
        return found or [
            provide(argument.replace("*", name), seed)[0] for seed, name in enumerate("abc", 1)
        ]
    path, trees = Path(argument), toy_treebank(20)
    if path.suffix == ".conllu" and not path.exists():
        write_sentences(with_errors(trees, 0.2, seed) if seed else trees, path)
    elif path.suffix == ".jsonl":
        srsly.write_jsonl(path, [{"id": "a1", "text": text_of(trees)}])
    elif path.suffix == ".txt":
        path.parent.mkdir(exist_ok=True)
        path.write_text(text_of(trees), "utf-8")
    return [argument]


@pytest.fixture
def readers_folder(toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("MODEL", "training/pipeline"):
        shutil.copytree(toy_model, name)
    spacy.blank("en").to_disk("en_core_web_sm")  # the real one comes first where it is installed
    provide("treebanks/UD_Other/de_x-ud-train.conllu")


@pytest.mark.slow
@pages_with(command_lines)
def test_the_command_lines_run(page, cli, readers_folder):
    for name, *words in command_lines(page.read_text()):
        arguments = []
        for before, word in pairwise(["", *words]):
            arguments += [word] if before == "-o" else provide(word)
        brief = [item for pair in BRIEFLY.items() if pair[0] in options_of(name) for item in pair]
        result = cli(name, *arguments, *brief)
        assert Path(words[words.index("-o") + 1]).exists() if "-o" in words else result.stdout


@pages_with(python_examples)
def test_the_python_examples_run(page, readers_folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["example", *provide("gold.conllu")])
    names = {}
    for example in python_examples(page.read_text()):
        for file in re.findall(r'"(\S+\.conllu)"', example):
            provide(file)
        exec(example, names)
    assert len(names) > 1


def test_the_projects_steps_have_real_options():
    steps = srsly.read_yaml(ROOT / "project.yml")["commands"]
    lines = command_lines("\n".join(line for step in steps for line in step["script"]))
    assert len(lines) > 15
    for name, *words in lines:
        assert {word for word in words if word.startswith("--")} <= options_of(name), name
