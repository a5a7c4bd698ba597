"""Correct, retrain, parse again and go on, all from one download."""

import pytest
from toy import text_of, toy_treebank

from spacy_ensemble.treebank import Column, read_trees
from spacy_ensemble.treebank.checked import checked


def persons_work(path):
    return [
        (number, word, column, sentence[column][word])
        for number, sentence in enumerate(read_trees(path))
        for column in (Column.HEAD, Column.DEPREL, Column.UPOS, Column.LEMMA)
        for word, is_checked in enumerate(checked(sentence, column))
        if is_checked
    ]


@pytest.mark.slow
def test_the_loop_keeps_a_persons_work(cli, format_1_model, toy_files, review, validate, tmp_path):
    text, first, second = (tmp_path / name for name in ("text.txt", "1.conllu", "2.conllu"))
    text.write_text(text_of(toy_treebank(8, 5)), "utf-8")
    cli("parse", format_1_model, text, "--votes", "-o", first)
    page = review(first)
    page.page.select_option("#order", "text")
    page.enter("upos", "INTJ")
    page.enter("lemma", "mine")
    page.press("0 Enter ArrowDown PageDown")
    page.type("vocative\n\n")
    download = page.save_as(tmp_path / "1.reviewed.conllu")
    assert len(persons_work(download)) == 6

    options = ["--partial", "--epochs", 1, "--jobs", 1, "-o", tmp_path / "next"]
    assert "its 2 checked arcs" in cli("train", toy_files.dev, download, *options).stderr
    cli("parse", tmp_path / "next", download, "--votes", "-o", second)
    validate(second)
    assert persons_work(second) == persons_work(download)
    again = review(second)
    assert again["progress"].startswith("2 of")
    assert not again.page.is_checked('[data-mark="Arc"]')
