"""A setting takes effect or is an error."""

import shutil

import pytest
import spacy
from toy import toy_treebank

import spacy_ensemble
from spacy_ensemble import InputError
from spacy_ensemble.experiments.training.presets import load_preset, restricted
from spacy_ensemble.treebank import Column, write_sentences


@pytest.fixture
def one_parser(tmp_path):
    """Writes a config with one member, after `change`."""

    def write(change=lambda config: None):
        config = restricted(load_preset("ensemble"), ["graph_parser", "ensemble_blender"])
        change(config)
        config.to_disk(tmp_path / "mine.cfg", interpolate=False)
        return tmp_path / "mine.cfg"

    return write


def weights(folder):
    return (folder / "graph_parser/model.safetensors").read_bytes()


@pytest.mark.parametrize(
    "setting",
    [
        "training.max_epoch=1",
        "training.patience=5",
        "training.dropout=0.3",
        "training.max_epochs=many",
        "training.optimizer.learn_rate.pek=1",
        "training.batcher.wrds=5",
        "components.graph_parser.model.arc_widht=8",
        "components.graph_parser.set_tag=false",
        "components.grph_parser.set_tags=false",
        "nlp.lng=tr",
        "paths.train=other.conllu",
        "system.seed=4",
        "seed=4",
    ],
)
def test_a_setting_that_nothing_reads_is_refused(toy_files, tmp_path, setting):
    name = setting.partition("=")[0].rpartition(".")[2]
    with pytest.raises(InputError, match=name):
        spacy_ensemble.train(toy_files.dev, output=tmp_path / "out", settings=[setting], jobs=1)
    assert not (tmp_path / "out").exists()


def test_a_config_file_is_checked_too(one_parser, toy_files, tmp_path):
    preset = one_parser(lambda config: config["training"].update(max_epoch=1))
    with pytest.raises(InputError, match="no setting max_epoch"):
        spacy_ensemble.train(toy_files.dev, output=tmp_path / "out", preset=preset)


def test_a_configs_seed_and_language_hold(cli, one_parser, toy_files, tmp_path):
    def change(config):
        config["training"]["seed"], config["nlp"]["lang"] = 5, "de"

    command = "train", toy_files.dev, "--preset", one_parser(change), "--epochs", 1
    for name, options in (("a", []), ("b", ["--seed", 5]), ("c", ["--seed", 0])):
        cli(*command, "-o", tmp_path / name, *options)
    assert weights(tmp_path / "a") == weights(tmp_path / "b") != weights(tmp_path / "c")
    assert spacy.load(tmp_path / "a").lang == "de"


def test_epochs_count_with_any_batcher(one_parser, toy_files, tmp_path):
    batcher = {
        "@batchers": "spacy.batch_by_words.v1",
        "size": 100,
        "tolerance": 0.2,
        "discard_oversize": False,
    }
    preset = one_parser(lambda config: config["training"].update(batcher=batcher))
    spacy_ensemble.train(toy_files.train, toy_files.dev, tmp_path / "out", preset=preset, epochs=10)
    assert spacy.load(tmp_path / "out").meta["performance"]["dep_las"] > 0.85


def test_components_can_be_changed_when_adapting(toy_model, toy_files, tmp_path):
    options = {"output": tmp_path / "out", "start_from": toy_model, "epochs": 1, "jobs": 1}
    spacy_ensemble.train(
        toy_files.dev, settings={"components.graph_parser.model.decoder": "eisner"}, **options
    )
    config = spacy.load(tmp_path / "out").config
    assert config["components"]["graph_parser"]["model"]["decoder"] == "eisner"
    with pytest.raises(InputError, match="do not fit"):
        wider = {"components.graph_parser.model.arc_width": 80}
        spacy_ensemble.train(toy_files.dev, settings=wider, **options)


def test_a_treebank_with_nothing_to_learn_says_why(cli, toy_files, tmp_path):
    sentences = toy_treebank(5)
    for sentence in sentences:
        sentence[Column.FORM] = ["_"] * len(sentence)
    write_sentences(sentences, blank := tmp_path / "blank.conllu")
    assert "every word is _" in cli("train", blank, "-o", tmp_path / "out", status=1).stderr
    (single := tmp_path / "single.conllu").write_text("1\tYes\t_\t_\t_\t_\t0\troot\t_\t_\n\n" * 5)
    assert "no arc to learn" in cli("train", single, "-o", tmp_path / "out", status=1).stderr
    (folder := tmp_path / "UD_Test").mkdir()
    shutil.copy(toy_files.test, folder)
    error = cli("fetch", folder, "--for-training", "-o", tmp_path / "corpus", status=1).stderr
    assert "has no training file" in error


def test_the_tokenizer_and_the_cards_meta_can_be_chosen(cli, one_parser, toy_files, tmp_path):
    (meta := tmp_path / "meta.json").write_text(
        '{"license": "CC0", "sources": [{"name": "Tales"}]}'
    )
    command = "train", toy_files.dev, "--preset", one_parser(), "--epochs", 1, "--meta", meta
    cli(*command, "--tokenizer", "spacy", "-o", tmp_path / "out")
    nlp = spacy.load(tmp_path / "out")
    assert isinstance(nlp.tokenizer, spacy.tokenizer.Tokenizer)
    assert (nlp.meta["license"], nlp.meta["sources"][-1]["name"]) == ("CC0", "Tales")
    meta.write_text("{")
    assert "not the JSON" in cli(*command, "-o", tmp_path / "other", status=1).stderr
