"""These run only where torch and CuPy see a GPU."""

import json
import subprocess
import sys

import pytest
import torch
from toy import toy_treebank

from spacy_ensemble.treebank import read_sentences

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def command(*arguments):
    """In a process of its own, since choosing the GPU cannot be undone."""
    line = [sys.executable, "-m", "spacy_ensemble", *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("preset", ["ensemble", "fast", "accurate", "fine-tuned"])
def test_a_pipeline_from_the_gpu_parses_alike_on_both(preset, tiny, toy_files, tmp_path, las):
    options = {
        "ensemble": ["--jobs", 2],
        "fast": [],
        "accurate": ["--transformer", tiny],
        "fine-tuned": ["--transformer", tiny],
    }[preset]
    model = tmp_path / "model"
    data = toy_files.train, "--dev", toy_files.dev, "-o", model
    command("train", *data, "--preset", preset, *options, "--epochs", 12, "--gpu-id", 0)
    scores = []
    for gpu_id in (0, -1):
        command("parse", model, toy_files.test, "-o", tmp_path / "out.conllu", "--gpu-id", gpu_id)
        scores.append(las(toy_files.test, tmp_path / "out.conllu"))
    assert min(scores) > 60 and max(scores) - min(scores) < 2
    (tmp_path / "in.txt").write_text("I saw the dog.")
    command("parse", model, tmp_path / "in.txt", "-o", tmp_path / "out.conllu", "--gpu-id", 0)
    assert [len(sentence) for sentence in read_sentences(tmp_path / "out.conllu")] == [5]


@pytest.mark.parametrize(("name", "only"), [("families", ""), ("multi-task", "graph, shared")])
def test_every_family_learns_on_the_gpu(name, only, toy_files, tmp_path):
    options = "--only", only, "--seeds", 1, "--epochs", 8, "--members", tmp_path, "--gpu-id", 0
    rows = json.loads(command("study", name, toy_files.dev, toy_files.test, *options, "--json"))
    assert min(row.get("las", 100) for row in rows[name].values()) > 80


def test_several_processes_label_and_parse_on_the_gpu(tiny, toy_files, tmp_path, las):
    data = toy_files.train, "--dev", toy_files.dev, "--gpu-id", 0, "--epochs", 6
    command(
        "train", *data, "--preset", "teacher", "--transformer", tiny, "-o", tmp_path / "teacher"
    )
    texts = [" ".join(sentence.forms) for sentence in toy_treebank(6000)]
    (tmp_path / "raw.txt").write_text("\n\n".join(texts))
    raw = "--raw", tmp_path / "raw.txt", "--jobs", 2
    command("distill", tmp_path / "teacher", *data, *raw, "-o", tmp_path / "student")
    assert len(list((tmp_path / "student-labelled").iterdir())) > 2
    command("parse", tmp_path / "student", toy_files.test, "-o", tmp_path / "out.conllu")
    assert las(toy_files.test, tmp_path / "out.conllu") > 60
