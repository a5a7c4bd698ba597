import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from toy import QUICK, toy_treebank
from typer.testing import CliRunner

from spacy_ensemble.treebank import write_sentences

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real treebanks that SPACY_ENSEMBLE_DATA names."""
    folder = os.environ.get("SPACY_ENSEMBLE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SPACY_ENSEMBLE_DATA does not name a folder of treebanks")
    return Path(folder)


@pytest.fixture(scope="session")
def cli():
    """Run a command in this process; it must exit with `status`."""
    from spacy_ensemble.cli import app

    def run(*arguments, status=0, stdin=None):
        arguments = list(map(str, arguments))
        result = CliRunner().invoke(app, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def toy_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("UD_Toy")
    files = {part: folder / f"en_toy-ud-{part}.conllu" for part in ("train", "dev", "test")}
    for seed, (path, size) in enumerate(zip(files.values(), (150, 40, 40), strict=True)):
        write_sentences(toy_treebank(size, seed), path)
    return SimpleNamespace(folder=folder, **files)


@pytest.fixture(scope="session")
def toy_model(cli, toy_files, tmp_path_factory):
    """The default preset, trained on the toy language."""
    folder = tmp_path_factory.mktemp("model") / "toy"
    cli("train", toy_files.train, "--dev", toy_files.dev, "-o", folder, *QUICK)
    return folder


@pytest.fixture(scope="session")
def format_1_model(tmp_path_factory):
    """A small `ensemble` for the toy language, as release 0.1.0 saved it."""
    folder = tmp_path_factory.mktemp("format-1")
    shutil.unpack_archive(Path(__file__).parent / "formats/1/pipeline.tar.xz", folder)
    return folder / "pipeline"


@pytest.fixture(scope="session")
def nlp(toy_model):
    """Shared by all tests, so they must not change it."""
    import spacy

    return spacy.load(toy_model)


@pytest.fixture(scope="session")
def las(cli):
    def score(gold, predicted):
        (scores,) = json.loads(cli("evaluate", gold, predicted, "--json").stdout).values()
        return scores["las"]

    return score


@pytest.fixture(scope="session")
def validate():
    """The official validator, at level 2."""

    def run(path, lang="en"):
        command = [Path(sys.executable).with_name("udvalidate"), "--lang", lang, "--level", "2"]
        result = subprocess.run([*command, path], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    return run


@pytest.fixture
def tiny(tmp_path):
    """A folder with a tiny transformer of random weights."""
    transformers = pytest.importorskip("transformers")
    import torch

    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_attention_heads": 2,
        "max_position_embeddings": 128,
    }
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=3, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "tiny")
    (tmp_path / "tiny/vocab.txt").write_text("\n".join(pieces))
    return tmp_path / "tiny"
