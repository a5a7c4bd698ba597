"""The English pipeline that ships with the package."""

import json
from pathlib import Path

import pytest
import spacy

import spacy_ensemble
from spacy_ensemble.experiments.training.scores import paragraphs_of
from spacy_ensemble.pipeline.loading import locate
from spacy_ensemble.treebank import read_trees

GOLD = Path(__file__).parent.parent / "assets/sample/en_sample-ud-test.conllu"


def test_it_holds_its_score_on_the_samples_raw_text(cli, validate, tmp_path):
    (tmp_path / "book.txt").write_text("\n\n".join(paragraphs_of(read_trees(GOLD))), "utf-8")
    cli("parse", "en", tmp_path / "book.txt", "-o", tmp_path / "book.conllu")
    validate(tmp_path / "book.conllu")
    (scores,) = json.loads(
        cli("evaluate", GOLD, tmp_path / "book.conllu", "--json").stdout
    ).values()
    assert scores["las"] > 95 and scores["words"] > 99 and scores["lemmas"] > 97


def test_it_parses_for_another_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("pipeline_parser", config={"model": "en"})
    doc = nlp("She gave the old man a book.")
    assert [t.dep_ for t in doc] == "nsubj ROOT det amod iobj det obj punct".split()
    assert all(0.5 < token._.arc_confidence <= 1 for token in doc)


def test_it_leaves_no_hyphen_on_one_half_of_a_word():
    tokenizer = spacy_ensemble.load("en").tokenizer
    words = "semi-precious cross-border iron-clad HIV-positive co-starred 1990-ish I/O".split()
    pieces = [token.text for word in words for token in tokenizer(f"It is {word} now.")]
    assert [p for p in pieces if len(p) > 1 and p != p.strip("-/")] == []


def test_it_cuts_no_plural_for_a_slip_in_its_treebank():
    tokenizer = spacy_ensemble.load("en").tokenizer
    texts = ["Dogs bark, but cats sleep.", "Kids play.", "The teams name players."]
    assert [len(tokenizer(text)) for text in texts] == [7, 3, 5]
    assert [token.text for token in tokenizer("I cannot go")] == ["I", "can", "not", "go"]


def test_it_takes_no_sound_word_for_a_typo():
    tokenizer = spacy_ensemble.load("en").tokenizer
    for text in (
        "Its roots lie in everyday life",
        "Its capital won in overtime",
        "The setup of Ares",
    ):
        assert [token.text for token in tokenizer(text)] == text.split()
    assert [token.text for token in tokenizer("its a shame")] == ["it", "s", "a", "shame"]


@pytest.mark.parametrize(
    "text",
    [
        "We met at 5 p.m. |Can you send the slides?",
        "She moved to the U.S. |The band stayed here. |It joined the U.S. Open tour.",
        "He saw Dr. Who and Tom vs. The world last night.",
        "Read a paper (e.g. The times) on it.",
        "Heat the oven to 350°F. |Add the sugar. |Ask F. Smith.",
        "They reached Serie A. |However, gene B. |The work of J. R. Smith",
        "The bound in Eq. (3) holds, as Fig. (2) shows.",
    ],
)
def test_a_short_form_ends_a_sentence_only_before_a_word_that_opens_one(text):
    doc = spacy_ensemble.load("en")(text.replace("|", ""))
    assert [sentence.text for sentence in doc.sents] == text.split(" |")


def test_its_lemmas_of_words_outside_its_treebank_are_words():
    doc = spacy_ensemble.load("en")("The heroes encoded the crises and inhaled potatoes.")
    assert [token.lemma_ for token in doc if token.pos_ in ("NOUN", "VERB")] == (
        "hero encode crisis inhale potato".split()
    )


def test_it_is_small_and_credits_its_sources():
    folder = Path(locate("en"))
    assert sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) < 12_000_000
    meta, card = spacy_ensemble.load("en").meta, (folder / "README.md").read_text("utf-8")
    assert meta["license"] == "CC BY-SA 4.0"
    assert all(name in card for name in ("UD_English-EWT", "Wikipedia", "roberta-base"))
