import pickle

import pytest
import spacy
from spacy.tokens import Doc

from spacy_ensemble.pipeline.lexemes import use_quicker_getters

WORDS = "The ten US ǅx ʼ ª 3rd 1,000 ½ ² ( « '' `` ... € $5 a@b.org x.com www.a été 我们 🙂".split()


@pytest.mark.parametrize("language", ["en", "tr", "xx"])
def test_lexemes_are_as_spacy_makes_them(language):
    usual, quick = spacy.blank(language).vocab, spacy.blank(language).vocab
    use_quicker_getters(quick)
    assert quick.lex_attr_getters != usual.lex_attr_getters
    longer = ["little", "Istanbul", "iPhones", "ǅungla", "abc我们def", "x" * 99, "x" * 100]
    words = [*WORDS, *longer, "\n", *map(chr, range(0x21, 0x3000))]
    names = list(usual.lex_attr_getters)
    expected = Doc(usual, words).to_array(names)
    for vocab in (quick, pickle.loads(pickle.dumps(quick))):
        assert (Doc(vocab, words).to_array(names) == expected).all()
