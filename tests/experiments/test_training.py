import json
import shutil

import pytest
import spacy
from toy import QUICK, text_of, toy_treebank

from spacy_ensemble.experiments.training import trainer
from spacy_ensemble.experiments.training.presets import language_of
from spacy_ensemble.treebank import NO_HEAD, Column, read_sentences, write_sentences

BRIEF = ["--epochs", "1", "--jobs", "1"]


@pytest.fixture
def las_of(cli, las, toy_files, tmp_path):
    def score(model, gold=toy_files.test):
        cli("parse", model, gold, "-o", tmp_path / "parsed.conllu")
        return las(gold, tmp_path / "parsed.conllu")

    return score


def weights(folder):
    return {path.parent.name: path.read_bytes() for path in folder.glob("*/*.safetensors")}


def test_the_same_seed_gives_the_same_model_on_any_number_of_cores(cli, toy_files, tmp_path):
    for name, options in (("a", ["--jobs", 1]), ("b", ["--jobs", 2]), ("c", ["--seed", 1])):
        cli(
            "train",
            toy_files.train,
            "--dev",
            toy_files.dev,
            "-o",
            tmp_path / name,
            "--epochs",
            1,
            *options,
        )
    one = weights(tmp_path / "a")
    assert one == weights(tmp_path / "b") != weights(tmp_path / "c")
    assert one["graph_parser"] != one["second_graph_parser"]


def test_an_interrupted_run_keeps_its_finished_members(cli, toy_files, tmp_path, monkeypatch):
    titles, run_job = [], trainer.run_job

    def failing_third(shared, job):
        titles.append(job.title)
        if len(titles) == 3:
            raise OSError("power cut")
        return run_job(shared, job)

    monkeypatch.setattr(trainer, "run_job", failing_third)
    cli("train", toy_files.train, "-o", tmp_path / "model", *BRIEF, status=1)
    assert not (tmp_path / "model").exists()
    cli("train", toy_files.train, "-o", tmp_path / "model", *BRIEF)
    assert len(titles) == 5 and titles[2] == titles[3]
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_an_earlier_result_is_replaced_but_no_file_of_the_users(
    cli, toy_model, toy_files, tmp_path
):
    shutil.copytree(toy_model, tmp_path, dirs_exist_ok=True)
    cli("train", toy_files.dev, "-o", tmp_path, *BRIEF)
    (tmp_path / "vocab/thesis.tex").write_text("mine")
    assert "holds other files" in cli("train", toy_files.train, "-o", tmp_path, status=1).stderr


def test_partial_trees_teach_every_member(cli, toy_files, tmp_path):
    sentences = toy_treebank(150)
    for number, sentence in enumerate(sentences):
        kept = [(number + word) % 4 > 0 for word in range(len(sentence))]
        arcs = [
            arc if keep else (NO_HEAD, "_")
            for *arc, keep in zip(sentence.heads, sentence.labels, kept, strict=True)
        ]
        sentence.set_tree(*zip(*arcs, strict=True))
    write_sentences(sentences, tmp_path / "partial.conllu")
    command = (
        "train",
        tmp_path / "partial.conllu",
        "--dev",
        toy_files.dev,
        "-o",
        tmp_path / "model",
        *QUICK,
        "--json",
    )
    assert "partial.conllu:3: the head is missing" in cli(*command, status=1).stderr
    members = json.loads(cli(*command, "--partial").stdout)["members"]
    assert min(scores["las"] for scores in members.values()) > 85


def test_a_trained_pipeline_learns_a_new_label_and_keeps_the_rest(cli, toy_model, las_of, tmp_path):
    sentences = toy_treebank(60, 7)
    for sentence in sentences:
        sentence[Column.DEPREL] = [{"obl": "iobj"}.get(label, label) for label in sentence.labels]
    for name, part in (("a", sentences[:20]), ("b", sentences[20:40]), ("test", sentences[40:])):
        write_sentences(part, tmp_path / f"{name}.conllu")
    cli(
        "train",
        tmp_path / "a.conllu",
        tmp_path / "b.conllu",
        "--from",
        toy_model,
        "-o",
        tmp_path / "new",
        "--epochs",
        5,
    )
    assert {"obl", "iobj"} <= set(spacy.load(tmp_path / "new").get_pipe("graph_parser").labels)
    assert (
        las_of(tmp_path / "new", tmp_path / "test.conllu")
        > 98
        > las_of(toy_model, tmp_path / "test.conllu")
    )


def test_a_student_learns_from_raw_text_what_its_treebank_lacks(
    cli, toy_model, toy_files, las_of, tmp_path
):
    write_sentences([s for s in toy_treebank(60) if len(s) < 7], tmp_path / "short.conllu")
    (tmp_path / "raw.txt").write_text(text_of(toy_treebank(150, 9)))
    cli(
        "distill",
        toy_model,
        tmp_path / "short.conllu",
        "--dev",
        toy_files.dev,
        "--raw",
        tmp_path / "raw.txt",
        "-o",
        tmp_path / "fast",
        "--epochs",
        10,
    )
    assert las_of(tmp_path / "fast") > 95
    doc = spacy.load(tmp_path / "fast")("I saw the man. The dog likes the cats.")
    assert (
        len(list(doc.sents)) == 2 and doc[1].pos_ == "VERB" and list(doc._.arcs) == ["graph_parser"]
    )


@pytest.mark.parametrize(
    ("preset", "message"),
    [("ensemble", "sentences that the others agree on"), ("fast", "The teacher is parsing")],
)
def test_train_uses_raw_text(cli, toy_files, las_of, tmp_path, preset, message):
    (tmp_path / "raw.txt").write_text("\n".join(" ".join(s.forms) for s in toy_treebank(40, 9)))
    options = (
        "--raw",
        tmp_path / "raw.txt",
        "--raw-format",
        "tokens",
        "--preset",
        preset,
        "--epochs",
        4,
        "--jobs",
        1,
    )
    assert message in cli("train", toy_files.dev, "-o", tmp_path / "model", *options).stderr
    assert las_of(tmp_path / "model") > 70


def test_jackknife_writes_a_parsebank_with_predicted_tags_and_no_gold(cli, tmp_path):
    sentences = toy_treebank(60)
    sentences[0].cells[3], sentences[0].cells[7] = "INTJ", "vocative"
    write_sentences(sentences, gold := tmp_path / "gold.conllu")
    options = (
        "--member",
        "graph_parser",
        "--member",
        "supertagger",
        "--folds",
        2,
        "--partition",
        "contiguous",
    )
    scores = json.loads(
        cli("jackknife", gold, "-o", tmp_path / "bank", *options, *QUICK, "--json").stdout
    )
    assert scores["graph_parser"]["las"] > 85 and scores["graph_parser"]["upos"] > 85
    assert scores == json.loads((tmp_path / "bank/scores.json").read_text())
    parsed = (tmp_path / "bank/graph_parser.conllu").read_text().split("\n\n")[0]
    assert "INTJ" not in parsed and "vocative" not in parsed
    assert all(next(read_sentences(tmp_path / "bank/tags/supertagger.conllu")).misc("Supertag"))


def test_the_language_comes_from_the_file_name_where_spacy_has_it():
    names = [
        "tr_imst-ud-train.conllu",
        "lv-ud-train.conllu",
        "sme-ud-sample.conllu",
        "train.conllu",
    ]
    assert [language_of(name) for name in names] == ["tr", "lv", "xx", "xx"]
