"""The `accurate` preset and fine-tuning, on a tiny transformer with random weights."""

import json
import pickle
import shutil
from importlib.resources import files

import numpy as np
import pytest
import spacy
import torch
from spacy.cli.package import get_meta
from spacy.cli.train import train as spacy_train
from toy import toy_treebank

from spacy_ensemble.experiments.training.presets import load_preset
from spacy_ensemble.models.encoding.pretrained import PretrainedVectors
from spacy_ensemble.models.encoding.tuning import Tuning
from spacy_ensemble.treebank import write_sentences

transformers = pytest.importorskip("transformers")


def test_the_transformer_runs_once_and_is_saved_inside(cli, tiny, toy_files, tmp_path, monkeypatch):
    sentences_seen, run = [], PretrainedVectors.__call__
    monkeypatch.setattr(
        PretrainedVectors,
        "__call__",
        lambda self, own, **k: sentences_seen.append(len(own)) or run(self, own),
    )
    options = "--preset", "accurate", "--transformer", tiny, "--epochs", 4, "--jobs", 1, "--json"
    command = "train", toy_files.train, "--dev", toy_files.dev, *options
    cli(*command, "--members-only", "-o", tmp_path / "members")
    assembled = cli(*command, "--members", tmp_path / "members", "-o", tmp_path / "model")
    result = json.loads(assembled.stdout)
    assert min(scores["las"] for scores in result["members"].values()) > 80
    shutil.rmtree(tiny)
    nlp = spacy.load(tmp_path / "model")
    packaged = get_meta(tmp_path / "model", nlp.meta)["requirements"]
    assert any(name.startswith("spacy-ensemble[transformers]") for name in packaged)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    docs = list(copy.pipe(["", "I saw  the man. The dog likes the cats.", " "]))
    assert [sent.root.text for sent in docs[1].sents] == ["saw", "likes"]
    assert sentences_seen == [150, 40, 2]


def test_long_sentences_and_odd_words_get_vectors_whatever_the_batch(tiny):
    vectors = PretrainedVectors(str(tiny), [], torch.device("cpu"))
    assert vectors.layers == [2] and vectors.model.config.num_hidden_layers == 2
    together = vectors([["telescope"] * 100, ["\u200b", "x" * 90, "dog"]])
    assert together.shape == (103, 16) and np.isfinite(together).all()
    assert np.allclose(together[100:], vectors([["\u200b", "x" * 90, "dog"]]), atol=1e-5)


def test_the_quick_copy_gives_nearly_the_same_vectors_and_leaves_the_original(tiny):
    vectors = PretrainedVectors(str(tiny), [], torch.device("cpu"))
    vectors.in_bfloat16 = False
    sample, other = ([s.forms for s in toy_treebank(20, seed)] for seed in (0, 1))
    exact, quick = vectors(other), vectors.quickened(sample)
    assert 0 < np.abs(quick(other) - exact).max() < 0.02
    assert np.array_equal(pickle.loads(pickle.dumps(quick))(other), quick(other))
    assert np.array_equal(vectors(other), exact)
    vectors.in_bfloat16 = True
    assert 0 < np.abs(vectors(other) - exact).max() < 0.05


def test_kept_members_are_not_reused_once_the_weights_change(cli, tiny, toy_files, tmp_path):
    options = "--preset", "teacher", "--transformer", tiny, "--epochs", 1, "--members-only"
    command = "train", toy_files.dev, *options, "-o", tmp_path / "members"
    assert ["Trained" in cli(*command).stderr for _ in range(2)] == [True, False]
    transformers.BertModel(transformers.BertConfig.from_pretrained(tiny)).save_pretrained(tiny)
    assert "Trained" in cli(*command).stderr


def test_an_encoder_decoder_is_refused(cli, toy_files, tmp_path):
    transformers.T5Config().save_pretrained(tmp_path / "t5")
    options = "--preset", "accurate", "--transformer", tmp_path / "t5", "-o", tmp_path / "model"
    assert "encoder-decoder" in cli("train", toy_files.dev, *options, status=1).stderr


def test_fine_tuning_changes_the_upper_layers_alone(cli, tiny, toy_files, tmp_path):
    settings = "--transformer", tiny, "--set", "components.frozen_transformer.trained_layers=1"
    command = "train", toy_files.train, "--dev", toy_files.dev, "-o", tmp_path / "model", *settings
    result = json.loads(cli(*command, "--preset", "fine-tuned", "--epochs", 4, "--json").stdout)
    assert result["members"]["graph_parser"]["las"] > 80
    original = transformers.BertModel.from_pretrained(tiny).state_dict()
    shutil.rmtree(tiny)
    nlp = spacy.load(tmp_path / "model")
    tuned = nlp.get_pipe("frozen_transformer").vectors.model.state_dict()
    changed = {name for name in tuned if not torch.equal(tuned[name], original[name])}
    assert changed == {name for name in tuned if name.startswith("encoder.layer.1.")}
    assert [len(doc) for doc in nlp.pipe(["", "I saw the dog."])] == [0, 5]
    cli("train", toy_files.test, "--from", tmp_path / "model", "-o", tmp_path / "adapted")
    adapted = spacy.load(tmp_path / "adapted").get_pipe("frozen_transformer")
    assert adapted.vectors.fingerprint == nlp.get_pipe("frozen_transformer").vectors.fingerprint


@pytest.mark.parametrize("kind", ["Bert", "DebertaV2", "MPNet", "ModernBert"])
@pytest.mark.parametrize("layers", [[3], [1, 2, 3]])
def test_kept_lower_layers_give_the_vectors_that_parsing_sees(tiny, kind, layers):
    sizes = transformers.BertConfig.from_pretrained(tiny).to_diff_dict()
    sizes = {key: value for key, value in sizes.items() if "size" in key or "num_" in key}
    config = getattr(transformers, f"{kind}Config")(**sizes, pad_token_id=0)
    transformers.AutoTokenizer.from_pretrained(tiny).save_pretrained(tiny)
    getattr(transformers, f"{kind}Model")(config).save_pretrained(tiny)
    vectors = PretrainedVectors(str(tiny), layers, torch.device("cpu"))
    vectors.in_bfloat16 = False
    sentences, tuning = [s.forms for s in toy_treebank(8)], Tuning(vectors, 1)
    before = vectors(sentences)
    tuning(sentences)[:, 0].sum().backward()
    tuning.step(rate=1.0)
    tuning._model.eval()  # no dropout
    recalled = tuning(sentences[::-1]).detach().numpy()
    assert tuning._recalled is not None
    assert np.allclose(recalled, vectors(sentences[::-1]), atol=0.03)
    assert np.abs(vectors(sentences) - before).max() > 0.05


@pytest.mark.parametrize("preset", ["teacher", "fine-tuned"])
def test_spacy_train_takes_the_presets_with_a_transformer(preset, tiny, toy_files, tmp_path):
    settings = {
        "components.frozen_transformer.model": str(tiny),
        "paths.train": str(toy_files.train),
        "paths.dev": str(toy_files.dev),
        "training.max_epochs": 0,
        "training.max_steps": 40,
        "training.eval_frequency": 39,
    }
    spacy_train(files("spacy_ensemble.configs") / f"{preset}.cfg", tmp_path, overrides=settings)
    assert spacy.load(tmp_path / "model-best").meta["performance"]["dep_las"] > 0.8


def test_members_train_a_transformer_of_spacy_transformers(cli, tiny, toy_files, tmp_path):
    pytest.importorskip("spacy_transformers")
    config = load_preset("teacher")
    config["nlp"]["pipeline"][0] = "transformer"
    del config["components"]["frozen_transformer"]
    config["components"]["transformer"] = {"factory": "transformer", "model": {}}
    config["components"]["graph_parser"]["model"]["tok2vec"] = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    config.to_disk(tmp_path / "own.cfg")
    options = "--preset", tmp_path / "own.cfg", "--transformer", tiny, "--epochs", 6, "--json"
    command = "train", toy_files.dev, "--dev", toy_files.test, "-o", tmp_path / "model", *options
    assert json.loads(cli(*command).stdout)["members"]["graph_parser"]["las"] > 40
    tuned = spacy.load(tmp_path / "model").get_pipe("transformer").model.transformer
    original = transformers.BertModel.from_pretrained(tiny)
    assert not torch.equal(
        *(model.embeddings.word_embeddings.weight for model in (tuned, original))
    )


def test_transfer_can_use_a_transformer(cli, tiny, toy_files, tmp_path):
    write_sentences(toy_treebank(40), tmp_path / "UD_Other/de_x-ud-train.conllu")
    options = (
        "--transformer",
        tiny,
        "--strategy",
        "rz15",
        "--cache",
        tmp_path / "cache",
        "--jobs",
        1,
    )
    cli(
        "transfer",
        "--source",
        tmp_path / "UD_Other",
        "--sample",
        toy_files.dev,
        "-o",
        tmp_path / "model",
        *options,
    )
    assert spacy.load(tmp_path / "model").pipe_names == [
        "frozen_transformer",
        "Other",
        "ensemble_blender",
    ]
    assert "\tobj\t" in cli("parse", tmp_path / "model", toy_files.test).stdout


def test_static_vectors_reach_the_encoder():
    nlp = spacy.blank("en")
    sentences, rng = toy_treebank(40), np.random.default_rng(0)
    for form in sorted({form for sentence in sentences for form in sentence.forms}):
        nlp.vocab.set_vector(form, rng.normal(size=16).astype("f"))
    encoder = {
        "@architectures": "spacy_ensemble.Encoder.v1",
        "word_width": 0,
        "char_width": 0,
        "vectors": "static",
        "dropout": 0.0,
    }
    nlp.add_pipe("graph_parser", config={"model": {"tok2vec": encoder}})
    from spacy_ensemble.pipeline.examples.corpus import TrainingData

    examples = TrainingData(sentences).examples(nlp.vocab)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(60):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["dep_las"] > 0.85
