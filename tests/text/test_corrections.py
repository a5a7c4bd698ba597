"""What users can say about segmentation, and what training keeps."""

import logging
import pickle

import pytest
import spacy
from spacy.attrs import NORM, ORTH
from toy import toy_treebank

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.pipeline.components.tokenizer import TreebankTokenizer
from spacy_ensemble.pipeline.docs.conll import sentence_of_tokens


@pytest.mark.parametrize("model", ["relearned_model", "format_1_model"])
def test_special_cases_and_abbreviations_hold_and_are_saved(model, request, tmp_path):
    nlp = spacy.load(request.getfixturevalue(model))
    nlp.tokenizer.add_special_case("gimme", [{ORTH: "gim", NORM: "give"}, {"ORTH": "me"}])
    nlp.tokenizer.add_special_case("ov", [{ORTH: "ov"}])
    nlp.tokenizer.add_special_case("Yahoo! 'n", [{ORTH: "Yahoo! 'n"}])
    nlp.tokenizer.add_abbreviations(["dog"])
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = copy("I saw the dog. The cat (gimme) gimmes ov Yahoo! ’n dog.\n\nThe cat.")
        expected = "I|saw|the|dog.|The|cat|(|gim|me|)|gimmes|ov|Yahoo! ’n|dog.|\n\n|The|cat|."
        assert [token.text for token in doc] == expected.split("|")
        assert doc[7].norm_ == "give" and doc[11]._.ud_form is None
        assert not doc[4].is_sent_start and doc[15].is_sent_start


@pytest.mark.parametrize(
    "tokens", [[{ORTH: "a"}], [{ORTH: "a "}, {ORTH: "b"}], [{ORTH: "a b", "LEMMA": "x"}], [{}]]
)
def test_a_faulty_special_case_is_refused(tokens):
    with pytest.raises(InputError, match="special case 'a b'"):
        TreebankTokenizer(spacy.blank("xx").vocab).add_special_case("a b", tokens)


def test_given_tokens_get_their_words(relearned):
    sentence = sentence_of_tokens(relearned, ["don't", "a,b", "12", "500", "ov"])
    assert sentence.forms == ["do", "n't", "a,b", "12", "500", "of", "the"]
    assert [(token.text, token.space_after) for token in sentence.tokens()] == [
        (text, True) for text in ("don't", "a,b", "12", "500", "ov")
    ]


def test_training_says_which_tokenizer_it_kept(treebank, caplog):
    caplog.set_level(logging.INFO, "spacy_ensemble")
    unseen = treebank("I do|n't think it|'s gon|na work|.", times=5)
    for train, dev, kept in [
        (toy_treebank(40), toy_treebank(10, 1), "learned from the treebank"),
        (toy_treebank(40), [], "learned from the treebank"),
        (treebank("Hello"), [], "learned from the treebank"),
        (toy_treebank(40), unseen, "spaCy's rules for 'en'"),
    ]:
        nlp = spacy.blank("en")
        learn_text_components(nlp, train, dev)
        assert kept in caplog.messages[-1]
        assert isinstance(nlp.tokenizer, TreebankTokenizer) == kept.startswith("learned")


@pytest.mark.parametrize("model", ["relearned_model", "format_1_model"])
def test_adapting_keeps_tokens_sentences_lemmas_and_corrections(model, request, treebank):
    nlp = spacy.load(request.getfixturevalue(model))
    nlp.tokenizer.add_abbreviations("approx.")

    def analysis():
        doc = nlp("I saw the dog ov man. The cats walked approx. à park.")
        return [(t.text, t._.ud_form, t.lemma_, t.is_sent_start) for t in doc]

    before = analysis()
    learn_text_components(nlp, treebank("Other words here|!", times=20), [], adapting=True)
    assert analysis() == before
