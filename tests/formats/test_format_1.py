"""What release 0.1.0 stored still opens whole. It made the files in `1/`: never redo them."""

import json
import pickle
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from toy import text_of

from spacy_ensemble.treebank import Column, read_trees
from spacy_ensemble.treebank.annotations import arc_confidences

STORED = Path(__file__).parent / "1"
PARSEBANK = sorted((STORED / "parsebank").glob("*.conllu"))
COLUMNS = (Column.FORM, Column.LEMMA, Column.UPOS, Column.FEATS, Column.HEAD, Column.DEPREL)


def assert_same_parses(found, stored):
    for one, other in zip(read_trees(found), read_trees(stored), strict=True):
        assert [one[column] for column in COLUMNS] == [other[column] for column in COLUMNS]
        assert arc_confidences(one) == pytest.approx(arc_confidences(other), abs=0.02)


def test_a_pipeline_parses_words_and_text_as_it_did(cli, format_1_model, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text(text_of(read_trees(STORED / "gold.conllu")), "utf-8")
    for source in (STORED / "gold.conllu", text):
        output = tmp_path / f"{source.stem}.parsed.conllu"
        cli("parse", format_1_model, source, "-o", output)
        assert_same_parses(output, STORED / "parsed.conllu")


def test_a_blender_blends_a_parsebank_as_it_did(cli, tmp_path):
    cli("blend", *PARSEBANK, "--blender", STORED / "blender", "-o", tmp_path / "blended.conllu")
    assert_same_parses(tmp_path / "blended.conllu", STORED / "blended.conllu")


def test_a_doc_keeps_its_words_confidences_and_votes():
    (doc,) = DocBin().from_disk(STORED / "votes.spacy").get_docs(spacy.blank("en").vocab)
    found = [
        [
            *(token.text, token._.ud_form, token.head.i, token.dep_, token._.arc_confidence),
            {name: [arc.head, arc.label] for name, arc in token._.arc_votes.items()},
        ]
        for token in doc
    ]
    assert found == json.loads((STORED / "votes.json").read_bytes())


def test_the_class_that_pickled_docs_name_is_where_it_was():
    assert callable(pickle.loads(b"cspacy_ensemble.pipeline.noun_chunks\nUDNounChunks\n."))
