"""Putting pipelines together, and taking them apart."""

import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc
from toy import doc_parse, toy_treebank, with_errors

from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.arcs import add_vote, reopen_votes
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import read_trees, write_sentences

TEXT = "I saw the man with the telescope. The dog likes the cats."


@pytest.fixture(scope="module")
def stock_model(tmp_path_factory):
    """spaCy's own parser, with the labels of its English pipelines."""
    sentences = toy_treebank(30)
    for sentence in sentences:
        sentence.set_tree(sentence.heads, [{"obj": "dobj"}.get(x, x) for x in sentence.labels])
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    examples = TrainingData(sentences).examples(nlp.vocab)
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)
    nlp.to_disk(folder := tmp_path_factory.mktemp("stock"))
    return folder


def test_the_factories_need_no_import_and_load_nothing_heavy():
    script = (
        "import spacy, sys; nlp = spacy.blank('en')\n"
        "assert not {'numba', 'onnxruntime'} & set(sys.modules)\n"
        "nlp.add_pipe('ensemble_blender'); nlp('Hello')"
    )
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert 'nlp.add_pipe("pipeline_parser"' in error


@pytest.mark.parametrize("name", ["graph_parser", "transition_parser"])
def test_a_sourced_parser_works_alone_under_any_name(nlp, toy_model, name):
    alone = spacy.blank("en")
    alone.add_pipe(name, name="mine", source=(source := spacy.load(toy_model)))
    doc = alone(TEXT)
    assert doc_parse(doc) == doc_parse(nlp(TEXT)) and source.pipe_names
    assert list(doc._.arcs) == ["mine"] and doc[0]._.arc_confidence > 0.5
    assert "the cats" in [chunk.text for chunk in doc.noun_chunks]


def test_a_parser_after_a_stock_one_keeps_entities_and_sentences(stock_model, toy_model):
    nlp = spacy.load(stock_model)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PET", "pattern": "the cats"}])
    before = nlp(TEXT)
    nlp.add_pipe("pipeline_parser", config={"model": str(toy_model)})
    doc = nlp(TEXT)
    assert [entity.text for entity in doc.ents] == ["the cats"] and doc[-2].dep_ == "obj"
    assert [sent.text for sent in doc.sents] == [sent.text for sent in before.sents]


def test_a_blend_of_pipelines_outlives_them(nlp, toy_model, tmp_path):
    shutil.copytree(toy_model, tmp_path / "member")
    blend = spacy.blank("en")
    for name in "ab":
        blend.add_pipe("pipeline_parser", name=name, config={"model": str(tmp_path / "member")})
    blend.add_pipe("ensemble_blender", config={"weights": {"a": 2, "b": 1}})
    blend.to_disk(tmp_path / "blend")
    data = blend.to_bytes()
    shutil.rmtree(tmp_path / "member")
    for loaded in (
        spacy.load(tmp_path / "blend"),
        spacy.util.load_model_from_config(blend.config).from_bytes(data),
    ):
        doc = loaded(TEXT)
        assert doc_parse(doc) == doc_parse(nlp(TEXT)) and list(doc._.arcs) == ["a", "b"]


def test_recorded_stock_parsers_vote_and_keep_their_noun_chunks(stock_model):
    stock, blend = spacy.load(stock_model), spacy.blank("en")
    blend.add_pipe("sentencizer")
    for name in "ab":
        blend.add_pipe("parser", name=f"parser_{name}", source=spacy.load(stock_model))
        blend.add_pipe("arc_recorder", name=name)
    blend.add_pipe("ensemble_blender")
    text = "The dog likes the cats."
    doc = blend(text)
    assert doc_parse(doc) == doc_parse(stock(text))
    assert doc._.arcs["a"].candidates == doc._.arcs["b"].candidates and doc[0]._.arc_confidence == 1
    doc[1].pos_ = doc[4].pos_ = "NOUN"
    assert [chunk.text for chunk in doc.noun_chunks] == ["The dog", "the cats"]


def test_members_of_different_schemes_are_refused(stock_model, toy_model):
    blend = spacy.blank("en")
    for name, model in (("stock", stock_model), ("ud", toy_model)):
        blend.add_pipe("pipeline_parser", name=name, config={"model": str(model)})
    blend.add_pipe("ensemble_blender")
    with pytest.raises(InputError, match="stock uses 'dobj' and ud uses 'obj'"):
        blend("The dog likes the cats.")


def test_a_new_round_starts_after_a_blend_unless_it_is_reopened():
    blend = spacy.blank("en")
    blend.add_pipe("ensemble_blender")
    doc = Doc(blend.vocab, ["a", "b"])
    add_vote(doc, "first", [1, 1], ["nsubj", "ROOT"], [0.6, 1])
    reopen_votes(blend(doc))
    add_vote(doc, "second", [0, 0], ["ROOT", "obj"], [0.2, 0.2])
    assert doc_parse(blend(doc)) == [(1, "nsubj"), (1, "ROOT")] and len(doc._.arcs) == 2
    add_vote(doc, "second", [0, 0], ["ROOT", "obj"])
    assert doc_parse(blend(doc)) == [(0, "ROOT"), (0, "obj")] and len(doc._.arcs) == 1
    with pytest.raises(InputError, match="token indices"):
        add_vote(doc, "bad", [2, 0], ["a", "b"])


def test_the_component_loads_what_fit_wrote(cli, toy_files, tmp_path):
    write_sentences(with_errors(read_trees(toy_files.dev), 0, 0), tmp_path / "mine.conllu")
    cli(
        "fit",
        toy_files.dev,
        tmp_path / "mine.conllu",
        "-o",
        tmp_path / "fitted",
        "--weights",
        "sum",
    )
    blend = spacy.blank("en")
    blend.add_pipe("ensemble_blender", config={"blender": str(tmp_path / "fitted")})
    blend.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "fitted")
    doc = Doc(blend.vocab, ["a", "b"])
    add_vote(doc, "mine", [1, 1], ["nsubj", "ROOT"])
    assert (
        0.9
        < spacy.load(tmp_path / "saved").get_pipe("ensemble_blender")(doc)[0]._.arc_confidence
        < 1
    )


@pytest.mark.parametrize(
    "part", ["graph_parser/model.safetensors", "tokenizer/model.safetensors", "config.cfg"]
)
def test_a_damaged_folder_is_one_clear_line(cli, toy_model, toy_files, tmp_path, part):
    shutil.copytree(toy_model, tmp_path / "model")
    file = tmp_path / "model" / part
    file.write_bytes(file.read_bytes()[:300])
    error = cli("parse", tmp_path / "model", toy_files.test, status=1).stderr
    assert error.count("\n") == 1 and ("damaged" in error or "cannot load" in error)
