"""`project.yml`, from a git URL to an installed wheel."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_ensemble.treebank import read_trees

ROOT = Path(__file__).parent.parent


def run(*command, cwd):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, env={**os.environ, "PATH": path}
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture
def repositories(toy_files, tmp_path):
    """A treebank with no dev file at the tag, and a broken one after it."""
    folder = tmp_path / "remote/UD_English-Toy"
    folder.mkdir(parents=True)
    shutil.copy(toy_files.train, folder)
    shutil.copy(toy_files.test, folder)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
    for step in (["init"], ["add", "."], ["commit", "-m", "release"], ["tag", "r2.15"]):
        run(*git, *step, cwd=folder)
    (folder / toy_files.train.name).write_text("broken")
    run(*git, "commit", "-am", "later", cwd=folder)
    return folder.parent.as_uri()


def test_fetch_takes_the_pinned_tag_and_cuts_a_dev_set(cli, repositories, tmp_path):
    cli("fetch", "UD_English-Toy", "--repositories", repositories, "-o", tmp_path / "corpus")
    sizes = [
        len(read_trees(tmp_path / f"corpus/{part}.conllu")) for part in ("train", "dev", "test")
    ]
    assert sizes == [137, 13, 40]
    error = cli(
        "fetch", "UD_Missing", "--repositories", repositories, "-o", tmp_path / "x", status=1
    )
    assert "cannot fetch" in error.stderr


@pytest.mark.slow
def test_the_workflow_ends_in_a_wheel_that_parses_elsewhere(repositories, tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    variables = "--vars.treebank", "UD_English-Toy", "--vars.repositories", repositories
    output = run(
        sys.executable, "-m", "spacy", "project", "run", "all", ".", *variables, cwd=tmp_path
    )
    assert re.search(r"transition_parser.*\| blend .*spacy\.load", output[-3000:], re.DOTALL)
    assert (tmp_path / "metrics/report.html").exists()
    (wheel,) = tmp_path.glob("packages/*/dist/en_ensemble-*.whl")
    assert "spacy-ensemble" in next(tmp_path.glob("packages/*/meta.json")).read_text().replace(
        "_", "-"
    )
    run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", wheel, cwd=tmp_path
    )
    shutil.rmtree(tmp_path / "training")
    script = (
        "import spacy\n"
        "nlp = spacy.load('en_ensemble')\n"
        "for doc in nlp.pipe(['I saw the man with the telescope'], n_process=2):\n"
        "    print(*doc.noun_chunks, sep='/')"
    )
    assert run(sys.executable, "-c", script, cwd=tmp_path / "site") == "I/the man/the telescope\n"


def test_the_sample_is_valid(validate):
    files = sorted(ROOT.glob("assets/sample/*.conllu"))
    assert sum(len(read_trees(file)) for file in files) > 1000
    for file in files:
        validate(file)
