import pytest

from spacy_ensemble.pipeline.components.lemmatizer import TreebankLemmatizer
from spacy_ensemble.text.lemma_endings import EndingTables
from spacy_ensemble.text.lemmas import LemmaModel, Tag
from spacy_ensemble.treebank import Column

VERB, NOUN, NAME = (Tag(upos, "_", "_") for upos in ("VERB", "NOUN", "PROPN"))
STEMS = "walk play jump talk call look work want open help start turn".split()
WORDS = [
    *((stem + ending, VERB, stem) for stem in STEMS for ending in ("ed", "ing")),
    *((stem + "ed", VERB, stem + "e") for stem in ("lik", "mov", "hop")),
    *((stem + "es", VERB, stem + "e") for stem in ("lik", "mov", "hop", "bak")),
    *(("ge" + stem + "t", VERB, stem) for stem in STEMS),
    *((name, NAME, name) for name in ("Anna", "Jones", "Paris")),
    ("saw", VERB, "see"),
    ("saw", NOUN, "saw"),
    ("l’", NOUN, "le"),
    ("était", VERB, "être"),
]


@pytest.fixture(scope="module")
def model():
    return LemmaModel.from_arrays(LemmaModel().trained_on(WORDS).to_arrays())


@pytest.mark.parametrize(
    ("form", "tag", "lemma"),
    [
        ("saw", VERB, "see"),
        ("SAW", VERB, "see"),
        ("saw", NOUN, "saw"),
        ("cleaned", VERB, "clean"),
        ("gecleant", VERB, "clean"),
        ("baked", VERB, "bake"),  # by a lemma that it knows
        ("Smith", NAME, "Smith"),
        ("L'", NOUN, "le"),
        ("e\u0301tait", VERB, "être"),
        ("#walked", VERB, "#walked"),
        ("https://example.org/talked", VERB, "https://example.org/talked"),
        ("clea-\nned", VERB, "clean"),
        ("~/a/talked", VERB, "~/a/talked"),
        ("list.sorted", VERB, "list.sorted"),
        ("12\n500", Tag("NUM", "_", "_"), "12 500"),
    ],
)
def test_lemmas_come_from_the_list_or_from_edits(model, form, tag, lemma):
    assert model.lemmatize([(form, tag)]) == [lemma]


def test_a_number_does_not_lose_just_one_of_its_commas():
    number = Tag("NUM", "_", "_")
    model = LemmaModel().trained_on([(f"{n},000", number, f"{n}000") for n in range(1, 40)])
    assert model.lemmatize([("77,000", number), ("1,200,000", number)]) == ["77000", "1,200,000"]


def test_an_apostrophe_that_sets_off_an_ending_goes_with_it():
    model = LemmaModel().trained_on([(stem + "lerde", NOUN, stem) for stem in STEMS])
    assert model.lemmatize([("1850'lerde", NOUN)]) == ["1850"]


def test_a_piece_of_a_split_word_teaches_no_lemma(treebank):
    (sentence,) = treebank("Daniel Smith@work left")
    sentence[Column.LEMMA] = ["DanielSmith@work", "_", "leave"]
    sentence.set_tree([3, 1, 0], ["nsubj", "goeswith", "root"])
    lemmatizer = TreebankLemmatizer("lemmas")
    lemmatizer.learn([sentence])
    assert list(lemmatizer.lemmas.words) == ["left"]


def test_an_edit_that_no_word_shows_leads_to_no_lemma():
    names = [(f"Name{number}", NAME, f"Name{number}") for number in range(200)]
    words = [*WORDS, *names, ("gee", NOUN, "gee"), ("defense", NOUN, "defence")]
    model = LemmaModel().trained_on(words)
    assert not model.edits.is_agglutinating
    assert model.lemmatize([("geese", NOUN)]) != ["gee"]


def test_a_lemma_does_not_depend_on_the_other_words(model):
    forms = ["Gecleant", "straße", "İİ", "ge x", "Saw", "12ed", "\ud800", "ﬁxed", "x" * 300, "ge"]
    words = [(form, tag) for form in forms for tag in (VERB, NAME, Tag("SYM", "_", "_"))]
    lemmas = model.lemmatize(words)
    assert all(lemmas)
    assert lemmas == [model.lemmatize([word])[0] for word in words]


def test_raw_text_vouches_for_a_lemma_with_a_base_form_of_the_same_part_of_speech():
    plain, past = Tag("VERB", "_", "Inf"), Tag("VERB", "_", "Past")
    words = [(stem, plain, stem) for stem in STEMS]
    words += [(f"{stem}ted", past, f"{stem}t{'e' * (n % 2)}") for n, stem in enumerate(STEMS)]
    model = LemmaModel().trained_on([*words, ("dog", NOUN, "dog")])

    def lemma_with(*raw):
        vouched = model.vouched_by(raw).trained_on([("cat", NOUN, "cat")])
        return LemmaModel.from_arrays(vouched.to_arrays()).lemmatize([("quoted", past)])[0]

    for lemma in ("quot", "quote"):
        assert lemma_with((lemma.title(), "VERB\t_\tInf", 1)) == lemma
        assert lemma_with((lemma, "VERB\t_\tPast", 9), (lemma, "NOUN\t_\t_", 9)) == lemma_with()


def test_further_training_keeps_the_old_words(model):
    old = EndingTables({"VERB _\tsaw": "see"}, {})
    for start in (model, old):
        adapted = start.trained_on([("went", VERB, "go")])
        assert adapted.lemmatize([("saw", VERB), ("went", VERB)]) == ["see", "go"]


def test_only_a_checked_lemma_overturns_a_known_one(model):
    new = [("saw", VERB, "saw")] * 3
    assert model.trained_on(new).lemmatize([("saw", VERB)]) == ["see"]
    assert model.trained_on(new, checked=new).lemmatize([("saw", VERB)]) == ["saw"]


def test_a_language_with_a_dotless_i_has_its_own_capitals():
    model = LemmaModel().trained_on([("ışıklar", NOUN, "ışık"), ("işler", NOUN, "iş")])
    assert model.lemmatize([("IŞIKLAR", NOUN), ("İşler", NOUN)]) == ["ışık", "iş"]
    assert model.lemmatize([("XIII", NOUN)]) == ["XIII"]


def test_format_1_gains_folding_and_known_lemmas():
    endings = {"VERB _\ted": (True, 2, ""), "VERB _\td": (True, 1, "")}
    old = EndingTables({"VERB _\tbakes": "bake", "NOUN _\tl'": "le"}, endings)
    words = [("baked", VERB), ("walked", VERB), ("L’", NOUN)]
    assert old.lemmatize(words) == ["bake", "walk", "le"]
