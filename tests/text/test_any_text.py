"""Whatever the text, `parse` writes valid CoNLL-U that points at the right characters."""

import random
import unicodedata

import pytest
import spacy

import spacy_ensemble
from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.treebank import Column, read_trees

BITS = [
    *"The dog saw the man ov à don't OV New York 12 500 1. a) - • Dr. x@y.org http://a.b/(c".split(),
    *"我们 在 北京 。 ” “ « » ’ … _ # | = . . ! < 👍 🏿 🇫 ❤️".split(),
    *"ﬁ İ ß \u212b 한 \u1112 \u1161 \u11ab क ् ि א".split(),
    *"\u0301\u0338\u200d\u200b\u00ad\ufeff\ufe0f\u0600\u202e\x01\x7f",
    *"\t\n\n\v\f\x1c\x85\u00a0\u202f\u2028\u2029\u3000",
    *["12\n500", "New\nYork", "New\u00a0York ov", "well-\nknown", "\n\n", "北\n京"],
    *["do-\ng", "wal- \nked", "ca\u00ad\nt", "-\n", "\n> ", ".[4]", ".¹", "/a/b", "Sgt. "],
    *" " * 25,
]


def random_text(seed):
    rng = random.Random(seed)

    def bit():
        if rng.random() < 0.9:
            return rng.choice(BITS)
        return chr(rng.choice([rng.randrange(32, 0x3400), rng.randrange(0xE000, 0x1FB00)]))

    return "\n\n".join("".join(bit() for _ in range(rng.randint(1, 40))) for _ in range(250))


def squeezed(text):
    return unicodedata.normalize("NFD", "".join(text.split()))


@pytest.fixture(scope="module")
def with_spacys_rules(format_1_model, treebank, tmp_path_factory):
    nlp, folder = spacy.load(format_1_model), tmp_path_factory.mktemp("rules")
    learn_text_components(nlp, treebank("A dog|."), [], adapting=True, tokenizer="spacy")
    nlp.to_disk(folder)
    assert type(spacy.load(folder).tokenizer) is spacy.tokenizer.Tokenizer
    return folder


@pytest.mark.parametrize("model", ["relearned_model", "format_1_model", "with_spacys_rules"])
def test_any_text_gives_valid_rows_with_right_offsets(model, request, cli, validate, tmp_path):
    text, position = "Start " + random_text(model), 0
    source, output = tmp_path / "in.txt", tmp_path / "out.conllu"
    source.write_text(text, "utf-8", newline="")
    cli("parse", request.getfixturevalue(model), source, "-o", output, "--jobs", 1)
    validate(output)
    for sentence in read_trees(output):
        multiword_rows = dict(sentence.extra_rows)
        for token in sentence.tokens():
            row = multiword_rows.get(token.start)
            misc = row[Column.MISC] if row else sentence[Column.MISC][token.start]
            start, end = map(int, misc.split("TokenRange=")[1].split("|")[0].split(":"))
            assert start >= position and not text[position:start].strip()
            assert squeezed(text[start:end]) == squeezed(token.text)
            position = end
    assert not text[position:].strip()


def test_a_doc_keeps_any_text(relearned):
    texts = [*random_text(0).split("\n\n"), "", " ", " a", "\r\n\r"]
    assert [doc.text for doc in relearned.tokenizer.pipe(texts)] == texts


@pytest.mark.parametrize("model", ["relearned_model", "format_1_model", "en"])
def test_neighbours_in_a_batch_change_no_token(model, request):
    def described(doc):
        return [(t.text_with_ws, t.is_sent_start, t.norm_) for t in doc], doc.user_data

    nlp = spacy_ensemble.load("en" if model == "en" else request.getfixturevalue(model))
    nlp.tokenizer.add_special_case("dog", [{"ORTH": "do", "NORM": "x"}, {"ORTH": "g"}])
    nlp.tokenizer.add_abbreviations("ov.")
    texts = ["I met Acme", "Sgt. Roux ov it", "", " etc. ", "It's 12", "500 well-", "known."]
    texts += random_text(model).split("\n\n")
    alone = [described(nlp.tokenizer(text)) for text in texts]
    assert list(map(described, nlp.tokenizer.pipe(texts))) == alone
