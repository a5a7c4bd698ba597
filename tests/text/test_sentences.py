import textwrap

import numpy as np
import pytest
import spacy
from toy import text_of, toy_treebank

from spacy_ensemble.pipeline.components.tokenizer import TreebankTokenizer
from spacy_ensemble.pipeline.docs.sentences import Splitter
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import LONGEST_FOUND

TOKENIZER = TreebankTokenizer(spacy.blank("xx").vocab)


@pytest.fixture(scope="module")
def splitter():
    return Splitter.from_arrays(Splitter().trained_on(toy_treebank(100)).to_arrays())


def split(splitter, doc):
    words = Words([TOKENIZER(doc) if isinstance(doc, str) else doc])
    splitter.settle(words)
    words.write_sentences()
    return [sent.text.strip() for sent in words.docs[0].sents]


@pytest.mark.parametrize(
    "text",
    [
        "Annual report\n\n|Sales rose.",
        "Annual report\r\n \r\n|sales rose\u2029|again",
        "We need:\n|1. The dog\n|2. The cat.\n|3. A bird",
        "Animals:\n|- the dog\nand more\n|- the cat",
        "Animals\n|• the dog\n|• the cat",
        "|a) the dog\n|b) the cat",
        "The dog saw\nThe Man on page\n12) and\n- as he said - the cat.",
        "Annual report\n|The big dog saw the old cat on the road.",
        "Part 2\r\n|Dogs\r\n|The big dog saw the old cat on\r\nThe Road.\n|Cats\n|The cat walked.",
        "The dog\nsaw the old cat and the big man on the road.",
        "The dog saw\nhttps://example.org/the/old/cat/and/the/big/man/on/the/road",
        "The big dog saw the old cat and the\nman on\nThe Road that the old cat walked on.",
        "The 20. dog saw E. coli. |The cat saw Sultan II. Mehmed (d. 1481).",
        "The dog saw chap. 3 and var. alba 25 km. on the road. |The cat walked.",
        "The man (d. Paris 1962) saw Op. 8 in MÖ. 255. |The dog saw Roux. |20 cats walked.",
        "정말 좋다. |2편도 본다.",
        "The dog saw the cat. |3. Mai was the day.",
        "The dog saw 20. |The cat saw Part II. |The man walked.",
        "The Dr. Roux saw the dog. |The cat walked.",
        'I saw "the dog." |"The cat" saw (the man.) |The end',
        "I saw « the dog. » |The cat walked ! |« The end »",
        "The dog saw it.[4] |The cat walked.[5][see note] |The man saw[6] it.¹ ² |The end",
        "**The dog saw it.** |_The cat walked._ |*The* end! 😂 :-) |The dog.\n|👍 The cat",
        "> The dog saw the old\n> cat. |The man walked.\n|> > The dog\n|> >\n> sat.",
        "The dog saw it. |© The cat",
        "Sgt. Roux saw the Ave. and 3 oz. of it. |Capt. Roux saw the dog. |The cat walked.",
        "I saw the dog? |The cat walked！|The end",
    ],
)
def test_layout_quotes_and_stops_that_the_treebank_lacks(splitter, text):
    expected = [part.strip() for part in text.split("|") if part]
    assert split(splitter, text.replace("|", "")) == expected


@pytest.mark.parametrize(
    ("plain", "others", "count"),
    [
        (100, [], 4),
        (100, ["The 2. dog walked ."] * 2, 3),
        (1100, [], 3),
        (1100, ["The dog saw 2 ."], 4),
    ],
)
def test_the_treebank_shows_whether_a_numbers_stop_is_its_own(treebank, plain, others, count):
    trained = Splitter().trained_on([*toy_treebank(plain), *treebank(*others)])
    adapted = Splitter.from_arrays(trained.trained_on(toy_treebank(3)).to_arrays())
    text = "The dog saw the 3. Regiment on the road. The cat saw 20. The man walked."
    assert len(split(adapted, text)) == count


@pytest.mark.parametrize("width", [1, 10, 25, 60])
def test_wrapping_makes_no_line_a_heading(splitter, width):
    text = text_of(toy_treebank(60, 3)).title()
    wrapped = textwrap.fill(text, width, break_long_words=False)
    assert [s.split() for s in split(splitter, wrapped)] == [
        s.split() for s in split(splitter, text)
    ]


def test_a_closing_quote_stays_with_its_sentence_without_spaces(treebank):
    splitter = Splitter().trained_on(treebank("我|来|了|。|", "他|走|了|。|", times=20))
    assert split(splitter, "他说：“我来了。”他走了。") == ["他说：“我来了。”", "他走了。"]


@pytest.mark.parametrize("case", [str, str.upper, str.lower])
def test_text_in_one_case_is_split_too(splitter, case):
    texts = [case(tree.text) for tree in toy_treebank(20, 3)]
    assert split(splitter, " ".join(texts)) == texts


def test_a_treebanks_own_convention_is_learned_and_survives_adapting(treebank):
    splitter = Splitter().trained_on(treebank("The dog saw it|;", "the cat walked|.", times=40))
    for model in (splitter, splitter.trained_on(toy_treebank(20))):
        assert len(split(model, "The dog saw it; the cat walked.")) == 2


def test_an_endless_stretch_is_cut_unless_that_is_forbidden(splitter):
    doc = TOKENIZER("a " * 1000)
    for token in doc[500:]:
        token.is_sent_start = False
    lengths = np.array([len(text.split()) for text in split(splitter, doc)])
    assert lengths[:-1].max() <= LONGEST_FOUND and lengths[-1] >= 500


def test_a_doc_is_split_the_same_in_any_batch(splitter):
    texts = [text_of(toy_treebank(3, seed)) for seed in range(3)] + ["", ' "\n', "the dog. the"]
    words = Words([TOKENIZER(text) for text in texts])
    splitter.settle(words)
    alone = [Words([TOKENIZER(text)]) for text in texts if text]
    for one in alone:
        splitter.settle(one)
    assert words.lengths.tolist() == [length for one in alone for length in one.lengths]
