"""The members under spaCy's own training loop."""

import pytest
import spacy
from spacy.cli.debug_data import debug_data
from spacy.cli.train import train
from spacy.training import Example
from toy import doc_parse, toy_treebank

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


def test_a_corrected_reference_is_learned_anew():
    nlp = spacy.blank("en")
    nlp.add_pipe("graph_parser")
    example = Example.from_dict(
        nlp.make_doc("a b c"), {"heads": [1] * 3, "deps": ["x", "ROOT", "y"]}
    )
    optimizer = nlp.initialize(lambda: [example])
    for label in ("x", "y"):
        example.reference[0].dep_ = label
        for _ in range(80):
            nlp.update([example], sgd=optimizer)
        assert nlp("a b c")[0].dep_ == label


@pytest.mark.parametrize("model", ["toy_model", "format_1_model"])
def test_an_ner_can_be_added_and_trained(model, request):
    nlp = spacy.load(request.getfixturevalue(model))
    text = "I saw the dog."
    example = Example.from_dict(nlp.make_doc(text), {"entities": [(10, 13, "PET")]})
    parse = doc_parse(nlp(text))
    nlp.add_pipe("ner").initialize(lambda: [example], nlp=nlp)
    with nlp.select_pipes(enable="ner"):
        assert nlp.resume_training().learn_rate == nlp.create_optimizer().learn_rate == 0.001
        for _ in range(30):
            nlp.update([example])
    doc = nlp(text)
    assert ([entity.text for entity in doc.ents], doc_parse(doc)) == (["dog"], parse)


@pytest.mark.parametrize("preset", ["ensemble", "fast"])
def test_debug_data_takes_a_preset(preset, toy_files, tmp_path, capsys):
    load_preset(preset).to_disk(tmp_path / "config.cfg", interpolate=False)
    paths = {"paths.train": str(toy_files.train), "paths.dev": str(toy_files.dev)}
    debug_data(tmp_path / "config.cfg", config_overrides=paths, silent=False)
    assert "150 training docs" in capsys.readouterr().out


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
