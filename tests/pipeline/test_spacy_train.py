"""The members under spaCy's own training loop."""

import pytest
import spacy
from spacy.cli.train import train
from spacy.training import Example
from toy import toy_treebank

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.presets import load_preset
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.corpus import TrainingData

CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 2,
    "embed_size": 200,
    "window_size": 2,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
SHARED = {"@architectures": "spacy_ensemble.Encoder.v1", "width": 16}


def members(tok2vec):
    kinds = {
        "supertagger": "Supertagger",
        "graph_parser": "Graph",
        "transition_parser": "Transition",
    }
    return {
        name: {
            "factory": name,
            "model": {"@architectures": f"spacy_ensemble.{kind}.v1", "tok2vec": tok2vec},
        }
        for name, kind in kinds.items()
    } | {"ensemble_blender": {"factory": "ensemble_blender"}}


@pytest.mark.parametrize(
    "components",
    [
        members(SHARED),
        members(CNN),
        {"tok2vec": {"factory": "tok2vec", "model": CNN}} | members(LISTENER),
        {"encoder": {"factory": "shared_encoder", "model": SHARED}} | members(LISTENER),
    ],
    ids=["own encoder", "spaCy's encoder", "listener", "multi-task"],
)
def test_plain_spacy_train(cli, toy_files, tmp_path, components):
    settings = {
        "training.max_steps": 120,
        "training.batcher.words": 100,
    }
    config = load_preset(
        "ensemble", {"components": components, "nlp.pipeline": list(components), **settings}
    )
    config.to_disk(tmp_path / "config.cfg", interpolate=False)
    cli("convert", toy_files.train, "-o", tmp_path / "train.spacy")
    train(
        tmp_path / "config.cfg",
        tmp_path,
        overrides={
            "training.eval_frequency": 120,
            "paths.train": str(tmp_path / "train.spacy"),
            "paths.dev": str(toy_files.dev),
        },
    )
    nlp = spacy.load(tmp_path / "model-best")
    scores = nlp.meta["performance"]
    assert (
        min(
            scores[key]
            for key in ("dep_las", "graph_parser_las", "transition_parser_las", "pos_acc")
        )
        > 0.85
    )
    assert [doc[1].dep_ for doc in nlp.pipe(["", "I saw the dog."]) if len(doc)] == ["ROOT"]


def test_spacys_own_corpus_reader_works_where_tokens_disagree(cli, toy_files, tmp_path):
    cli("convert", toy_files.train, "-o", tmp_path / "train.spacy", "-n", 2)
    nlp = spacy.blank("en")
    nlp.add_pipe("graph_parser")
    examples = list(spacy.training.Corpus(tmp_path / "train.spacy")(nlp))
    assert any(Words([eg.predicted]).forms != Words([eg.reference]).forms for eg in examples)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(8):
        for batch in spacy.util.minibatch(examples, 5):
            nlp.update(batch, sgd=optimizer)
    assert nlp.evaluate(examples)["dep_las"] > 0.7


def test_a_label_seen_once_is_kept_and_an_unknown_one_is_an_error():
    sentences = toy_treebank(20)
    sentences[0].cells[7] = "rare"
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("transition_parser")
    with pytest.raises(InputError, match="not trained yet"):
        nlp("a b")
    nlp.initialize(lambda: TrainingData(sentences).examples(nlp.vocab))
    assert "rare" in parser.labels
    with pytest.raises(InputError, match="does not know the label 'new'"):
        nlp.update(
            [Example.from_dict(nlp.make_doc("a b"), {"heads": [1, 1], "deps": ["new", "ROOT"]})]
        )
