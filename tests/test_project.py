"""`project.yml`, from a git URL to an installed wheel."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import srsly
from toy import text_of, toy_treebank

from spacy_ensemble.treebank import read_trees, write_sentences

ROOT = Path(__file__).parent.parent
GIT = "git", "-c", "user.name=test", "-c", "user.email=test@example.com"
RESULTS = {
    "fast": "packages/en_fast-*/dist/*.whl",
    "ready-made": "training/ready-made/README.md",
    "transfer": "training/transfer/meta.json",
    "cutting-point": "metrics/cutting-point.html",
    "studies": "metrics/feature-sets.md",
    "out-of-domain": "metrics/other-domain.md",
    "schemes": "metrics/schemes.md",
}


def run(*command, cwd):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, env={**os.environ, "PATH": path}
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def release(folder, tag):
    for step in (["init"], ["add", "."], ["commit", "-m", "release"], ["tag", tag]):
        run(*GIT, *step, cwd=folder)


@pytest.fixture
def repositories(toy_files, tmp_path):
    """A treebank with no dev file at the tag, and a broken one after it."""
    folder = tmp_path / "remote/UD_English-Toy"
    folder.mkdir(parents=True)
    shutil.copy(toy_files.train, folder)
    shutil.copy(toy_files.test, folder)
    release(folder, "r2.15")
    (folder / toy_files.train.name).write_text("broken")
    run(*GIT, "commit", "-am", "later", cwd=folder)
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


def test_no_workflow_goes_untested():
    assert set(srsly.read_yaml(ROOT / "project.yml")["workflows"]) == {"all", *RESULTS}


@pytest.mark.slow
@pytest.mark.parametrize("workflow", RESULTS)
def test_the_other_workflows_run_in_a_fresh_folder(
    workflow, repositories, toy_files, tiny, tmp_path
):
    (wals := tmp_path / "wals/cldf").mkdir(parents=True)
    (wals / "languages.csv").write_text("ID,ISO_codes\neng,eng\nger,deu\n")
    (wals / "values.csv").write_text("Language_ID,Parameter_ID,Value\neng,81A,2\nger,81A,7\n")
    release(wals.parent, "v2020")
    (project := tmp_path / "project").mkdir()
    text = (ROOT / "project.yml").read_text()
    (project / "project.yml").write_text(
        text.replace("https://github.com/cldf-datasets/wals", wals.parent.as_uri())
    )
    write_sentences(toy_treebank(20), tmp_path / "sources/UD_Other/de_x-ud-train.conllu")
    (tmp_path / "raw.txt").write_text(text_of(toy_treebank(20, 3)), "utf-8")
    variables = {
        "treebank": "UD_English-Toy",
        "other_domain": "UD_English-Toy",
        "repositories": repositories,
        "raw": tmp_path / "raw.txt",
        "transformer": tiny,
        "sources": tmp_path / "sources",
        "sample": toy_files.dev,
        "seeds": 1,
        "setting": "training.max_steps=2",
    }
    overrides = [f"--vars.{name}={value}" for name, value in variables.items()]
    run(sys.executable, "-m", "spacy", "project", "run", workflow, ".", *overrides, cwd=project)
    assert next(project.glob(RESULTS[workflow])).stat().st_size


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    files = [file for file in ROOT.glob("spacy_ensemble/**/*.*") if file.suffix in (".py", ".js")]
    assert {".".join(file.parent.relative_to(ROOT).parts) for file in files} <= set(listed)


def test_the_sample_is_valid(validate):
    files = sorted(ROOT.glob("assets/sample/*.conllu"))
    assert sum(len(read_trees(file)) for file in files) > 1000
    for file in files:
        validate(file)
