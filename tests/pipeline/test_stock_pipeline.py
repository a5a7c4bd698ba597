"""The manual's first example, on a stock pipeline that has all that it promises to keep."""

import re
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example
from toy import doc_parse, toy_treebank

from spacy_ensemble import from_conllu

MANUAL = Path(__file__).parents[2] / "docs/pipelines.md"
TEXT = "I saw the old man with the telescope. The dog likes the cats."
STOCK_LABELS = {"obj": "dobj", "obl": "pobj", "case": "prep"}


def train_stock():
    """Its tags, lemmas and labels are not ours, so whatever we overwrite will show."""
    sentences = toy_treebank(45)
    for sentence in sentences:
        sentence.set_tree(sentence.heads, [STOCK_LABELS.get(x, x) for x in sentence.labels])
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("tagger")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    nlp.add_pipe("ner")
    docs = from_conllu(sentences, nlp, sentences_per_doc=3)
    for doc in docs:
        doc.ents = [Span(doc, t.i - 1, t.i + 1, "PET") for t in doc if t.lemma_ in ("cat", "dog")]
        for token in doc:
            token.tag_ = f"stock-{token.pos_}"
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in docs]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    nlp.add_pipe("attribute_ruler").add([[{"TAG": "stock-NOUN"}]], {"POS": "PROPN", "LEMMA": "it"})
    return nlp


def all_but_the_tree(doc):
    return [
        (
            t.text_with_ws,
            t.is_sent_start,
            t.tag_,
            t.pos_,
            str(t.morph),
            t.lemma_,
            t.ent_iob_,
            t.ent_type_,
        )
        for t in doc
    ]


@pytest.fixture
def stock(toy_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy_model, "training/pipeline")
    if not spacy.util.is_package("en_core_web_sm"):
        train_stock().to_disk("en_core_web_sm")
    return spacy.load("en_core_web_sm")


def test_the_trees_become_uds_and_all_else_stays(stock, nlp):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    names = {}
    exec(next(example for example in examples if "en_core_web_sm" in example), names)
    before, after = stock(TEXT), names["nlp"](TEXT)
    assert "dobj" in {token.dep_ for token in before} and len(list(before.sents)) > 1
    assert before.ents or spacy.util.is_package("en_core_web_sm")
    assert all_but_the_tree(after) == all_but_the_tree(before)
    assert [token.dep_ for token in after if token.text in ("man", "cats")] == ["obj", "obj"]
    assert doc_parse(after)[:9] == doc_parse(nlp(TEXT))[:9]
    assert all(token._.arc_confidence > 0 for token in after if not token.is_space)
    assert "the cats" in [chunk.text for chunk in after.noun_chunks]
