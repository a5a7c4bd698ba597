"""`nlp.pipe` hands our tokenizer batches, and is otherwise spaCy's own."""

import itertools

import pytest
import spacy
from spacy.tokens import Doc

from spacy_ensemble.pipeline.components.tokenizer import TreebankTokenizer

TEXTS = ["I met Acme", "Sgt. Roux ov the park", "", " etc. ", "It's 12", "500 well-", "known."]


def test_pipe_keeps_the_order_of_texts_docs_and_contexts(relearned):
    given = Doc(relearned.vocab, ["A", "dog"])
    items = [*TEXTS[:2], given, given.to_bytes(), *TEXTS[2:]]
    expected = [*TEXTS[:2], "A dog ", "A dog ", *TEXTS[2:]]
    assert [doc.text for doc in relearned.pipe(items, batch_size=3)] == expected
    pairs = relearned.pipe(zip(items, itertools.count()), as_tuples=True)
    assert [(number, doc.text) for doc, number in pairs] == list(enumerate(expected))


def test_pipe_reads_no_further_than_its_batch(relearned):
    texts = iter(["A dog."] * 10)
    next(relearned.pipe(texts, batch_size=4))
    assert len(list(texts)) == 6


def test_pipe_refuses_what_spacy_refuses(relearned):
    relearned.max_length = 10
    for bad, code in (("The dog saw the cat.", "E088"), (None, "E1041")):
        with pytest.raises(ValueError, match=code):
            list(relearned.pipe(["A dog.", bad]))


def test_pipe_uses_a_users_own_way_to_a_doc(relearned_model):
    class Lowering(TreebankTokenizer):
        def __call__(self, text):
            return super().__call__(text.lower())

    subclassed, wrapped = spacy.load(relearned_model), spacy.load(relearned_model)
    subclassed.tokenizer = Lowering(subclassed.vocab)
    wrapped.make_doc = lambda text: wrapped.tokenizer(text.lower())
    for nlp in (subclassed, wrapped):
        assert [doc.text for doc in nlp.pipe(["A Dog", "A Cat"])] == ["a dog", "a cat"]
