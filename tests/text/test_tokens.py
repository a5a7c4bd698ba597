import random
import unicodedata

import pytest
from toy import text_of, toy_treebank

from spacy_ensemble.text.folding import fold, written_form
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.token_training import train_tokenizer
from spacy_ensemble.text.tokens import TokenModel
from spacy_ensemble.treebank import Column


def words_of(model, text, **options):
    (tokens,) = model.split([text], **options)
    spans = enumerate(zip(tokens.starts, tokens.ends, strict=True))
    return [w for n, (a, b) in spans for w in tokens.words.get(n, [written_form(text[a:b])])]


def trained_on(sentences, abbreviations=(), start_from=None):
    return train_tokenizer(RunningText.of(sentences), abbreviations, start_from)


@pytest.fixture(scope="module")
def model(treebank):
    lines = (
        "L'|homme n'|est pas là|.",
        "Il parle du=de+le prix de 50_000 euros|, en 2019|.",
        "I don't=do+n't know|.",
        "We can't=ca+n't go at sept|.",
    )
    return trained_on(treebank(*lines, times=10), ["janv.", "sept."])


def test_the_tokenizer_gives_the_treebanks_words():
    model, unseen = trained_on(toy_treebank(100)), toy_treebank(30, 5)
    assert words_of(model, text_of(unseen)) == [form for tree in unseen for form in tree.forms]


@pytest.mark.parametrize(
    "tokens",
    [
        "Il dit « non »|.",
        "Attends|—|quoi|?|!",
        "(|5|€|)|.",
        "¿|Qué|?",
        "Écris à anne.roux+x@example.org|.",
        "Vois (|https://example.org/a_(b)?c=d&e-f#g|)|, www.a-b.fr/x|.",
        "@anne_r|: #sujet le 2024-05-17 à 12:30|, 17/05/2024|.",
        "3,5 ou 1,000.25|%",
        "Great|!|👍🏿|❤️|👨‍👩‍👧|🇫🇷|🇩🇪 1️⃣",
        "Le Dr. Roux|, J. Martin et la S.N.C.F. en janv. 2020",
        "Ils sont sept|. Bien|.",
        "en sept. ou bien à Paris|, etc. et au C.N.R.S. aussi",
        "Roux et al. (|2019|) citent Roe v. Wade et J.K. Rowling",
        "c.-à-d. un fichier .csv de .5 Mo|, en .NET|.",
        "Vois /etc/a/b.conf|, ~/.config|, C:\\Users\\jo\\a.txt",
        "Vois (|./run.sh|) et `|/usr/bin|` ou /a/b.c|.",
        "Lis src/main.py|, docs/a-b/index.html|.",
        "Lis Photo2.jpg|, os.path.join et a_b.cd|(|) en C++ ou C#|.",
        "Il dit|;|--|et part :-( ou :'(",
        "Connu|.|¹ Il monte|.|12 Il baisse|,|³⁴ à 5 m²|.",
        "Il dit|: Foch|. L'|homme part|.",
        "Il parle Sgt. Roux avec 2 tbsp. sucre|.",
        "हिन्दी भाषा|।",
        "un mot|中文|mot",
    ],
)
def test_what_is_true_of_all_writing_needs_no_treebank(model, tokens):
    assert words_of(model, tokens.replace("|", "")) == tokens.replace("|", " ").split()


@pytest.mark.parametrize(
    "vary",
    [
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("'", "ʼ"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: text.replace(" ", " \r\n\t"),
        lambda text: "\ufeff" + text.replace("om", "o\u00adm").replace("-", "-\n"),
        str.upper,
        str.lower,
    ],
)
def test_typography_and_case_change_no_boundary(model, vary):
    text = "L'homme n'est pas là, peut-être. I don't know du prix de 12 500 euros."
    expected = "l' homme n' est pas là , peut-être . i do n't know de le prix de|12 500|euros ."
    before, number, after = expected.split("|")
    found = [fold(word).lower() for word in words_of(model, vary(text))]
    assert found == [*before.split(), number, *after.split()]


@pytest.mark.parametrize("line_break", ["\n", " \r\n  "])
@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("hom-|me", "homme"),
        ("PAR-|LE", "PARLE"),
        ("l'in-|connu", "l' inconnu"),
        ("incon-|nue", "inconnue"),
        ("jar\u00ad|din", "jardin"),
        ("e\u0301te\u0301-|rnel", "étérnel"),
        ("prix-|choc", "prix-choc"),
        ("Jean-|Paul", "Jean-Paul"),
        ("arc-en-|ciel", "arc-en-ciel"),
        ("incon-|nu prix-|choc re-|tenu", "inconnu prix-choc retenu"),
    ],
)
def test_a_word_that_a_line_end_broke_is_read_whole(model, written, read, line_break):
    text = written.replace("|", line_break)
    (tokens,) = model.split([text])
    spans = enumerate(zip(tokens.starts, tokens.ends, strict=True))
    assert [fold(tokens.words.get(n, [text[a:b]])[0]) for n, (a, b) in spans] == read.split()
    assert "".join(words_of(model, text)) == written_form(written.replace("|", "")).replace(" ", "")


def test_only_grouped_digits_are_joined_and_only_if_the_treebank_does(model):
    assert words_of(model, "En 2019 300 personnes") == ["En", "2019", "300", "personnes"]
    assert words_of(model, "de 1 200\n000,5 euros") == ["de", "1 200 000,5", "euros"]
    assert words_of(model, "de 12\n\n500") == ["de", "12", "500"]
    assert words_of(TokenModel(), "de 12 500") == ["de", "12", "500"]


def test_a_treebank_overrules_a_rule(treebank):
    days = [f"le 2024|-|05|-|{day} est là" for day in range(10, 20)]
    assert words_of(trained_on(treebank(*days)), "le 1999-01-02") == "le 1999 - 01 - 02".split()


def test_a_stop_that_ends_sentences_too_stays_on_its_word_in_mid_sentence(treebank):
    lines = ["Chats|, etc. et chiens", "Chats|, etc|.", "En janv|. et mars"]
    model = train_tokenizer(RunningText.of(treebank(*lines, times=3)), ["janv.", "sept."])
    assert words_of(model, "rats, etc. ou non") == ["rats", ",", "etc.", "ou", "non"]
    assert words_of(model, "en janv. et mai") == ["en", "janv", ".", "et", "mai"]


def test_a_cut_that_is_seen_once_counts_only_if_other_words_lose_that_part(treebank):
    nouns = (
        "cat dog bird cow pig hen fox owl bee ant rat eel elk ape bat cod emu gnu yak ram".split()
    )
    lines = [f"The {noun} saw {noun}s|." for noun in [*nouns, "visitor"]]
    lines += ["The visitors=visitor+s car|.", "They do|.", "It is|.", "We did|."]
    lines += ["They dont=do+nt|.", "It isnt=is+nt|.", "We didnt=did+nt|."]
    model = trained_on(treebank(*lines))
    assert words_of(model, "The visitors car isnt") == ["The", "visitors", "car", "is", "nt"]


def test_a_missing_space_teaches_no_cut_in_what_is_also_a_word(treebank):
    typos = treebank("We walk every|day in|fact|.", times=10)
    for sentence in typos:
        slip = "CorrectSpaceAfter=Yes|SpaceAfter=No"
        sentence[Column.MISC] = ["_", "_", slip, "_", slip, "SpaceAfter=No", "_"]
    model = trained_on([*typos, *treebank("It is everyday life|.")])
    assert words_of(model, "We walk everyday infact.") == "We walk everyday in fact .".split()


def test_a_name_with_digits_is_cut_only_after_a_front_that_the_treebank_cuts_off(treebank):
    model = trained_on(treebank("Call x|3456 at 10|am", "Use x|12 for 32|MB", times=10))
    assert words_of(model, "Call x99 at 11am") == ["Call", "x", "99", "at", "11", "am"]
    assert words_of(model, "Use Win32 for P2P") == ["Use", "Win32", "for", "P2P"]


def test_a_treebank_without_spacing_still_teaches_punctuation_and_clitics(treebank):
    model = trained_on(
        treebank("Dogs bark , but they do n't bite .", "It 's ( not ) so .", times=9)
    )
    assert words_of(model, "Cats sleep, but don't.") == "Cats sleep , but do n't .".split()


def test_a_script_without_spaces_is_learned_from_few_trees_and_may_be_wrapped(treebank):
    rng, words = random.Random(0), "我们 喜欢 学习 中文 的 老师 在 北京 大学 工作 是 朋友".split()
    lines = ["|".join([*rng.choices(words, k=8), "。"]) for _ in range(30)]
    model, expected = (
        trained_on(treebank(*lines)),
        "朋友 在 大学 学习 中文 ， 老师 喜欢 北京 ！".split(),
    )
    assert words_of(model, "".join(expected)) == expected
    assert words_of(model, "\n".join("".join(expected))) == expected


def test_an_ambiguous_contraction_is_split_only_in_its_context(treebank):
    model = trained_on(treebank("parle des=de+les amis", "mange des pommes", times=20))
    assert words_of(model, "parle des amis") == ["parle", "de", "les", "amis"]
    assert words_of(model, "mange des pommes") == ["mange", "des", "pommes"]


def test_a_contraction_is_read_like_the_first_of_its_conjuncts(treebank):
    model = trained_on(treebank("parle des=de+les amis|, oui", "mange des amis|, oui", times=20))
    assert words_of(model, "parle des amis, des amis").count("les") == 2
    assert words_of(model, "mange des amis, des amis").count("des") == 2


def test_unseen_multiword_tokens_are_split_by_their_endings(treebank):
    joined = [f"bu {stem}dir={stem}+dir" for stem in ("güzel", "evde", "hasta", "burada")]
    assert words_of(trained_on(treebank(*joined * 5)), "bu zengindir") == ["bu", "zengin", "dir"]
    stems = "hac com beb ten pon ley sab corr".split()
    respelled = [f"va {stem}iéndolo={stem}iendo+lo" for stem in stems]
    assert words_of(trained_on(treebank(*respelled)), "va Viviéndolo") == ["va", "Viviendo", "lo"]


def test_given_tokens_are_only_divided_into_words(model):
    found = words_of(model, "du a,b don't 12 500", at_spaces=True)
    assert found == ["de", "le", "a,b", "do", "n't", "12", "500"]


def test_adapting_adds_to_what_the_tokenizer_knew(model, treebank):
    adapted = trained_on(treebank("Il va au=à+le parc|.", times=5), start_from=model)
    assert words_of(adapted, "L'ami du roi don't au") == "L' ami de le roi do n't à le".split()
