import importlib
import pickle
import pkgutil

import pytest
import spacy
from spacy.attrs import LIKE_NUM
from spacy.tokens import Doc
from spacy.vocab import Vocab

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


def test_numbers_are_those_of_each_language():
    names = (module.name for module in pkgutil.walk_packages(spacy.lang.__path__, "spacy.lang."))
    for module in map(importlib.import_module, (n for n in names if n.endswith(".lex_attrs"))):
        usual = module.LEX_ATTRS.get(LIKE_NUM, bool)
        vocab = Vocab(lex_attr_getters={LIKE_NUM: usual})
        use_quicker_getters(vocab)
        lists = [value for value in vars(module).values() if isinstance(value, list | set)]
        listed = [word for words in lists for word in words if word and isinstance(word, str)]
        words = [*WORDS, "XIV", *listed, *map(str.title, listed), *map(str.upper, listed)]
        words += [word + ending for word in listed for ending in ("а", "º", "th", listed[-1])]
        quick = vocab.lex_attr_getters[LIKE_NUM]
        assert list(map(quick, words)) == list(map(usual, words)), module.__name__


def test_a_stop_word_that_is_added_later_counts(monkeypatch):
    monkeypatch.setattr(spacy.util.get_lang_class("en").Defaults, "stop_words", set())
    nlp = spacy.blank("en")
    use_quicker_getters(nlp.vocab)
    nlp.Defaults.stop_words.add("btw")
    assert [token.is_stop for token in nlp("BTW hello")] == [True, False]
    assert nlp.vocab.lang == "en"
