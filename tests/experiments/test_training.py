import json
import shutil

import pytest
import spacy
from toy import QUICK, toy_treebank

import spacy_ensemble
from spacy_ensemble.experiments.training import trainer
from spacy_ensemble.experiments.training.corpus import read_training_trees
from spacy_ensemble.experiments.training.presets import language_of
from spacy_ensemble.treebank import NO_HEAD, Column, read_sentences, write_sentences

BRIEF = ["--epochs", "1", "--jobs", "1"]


@pytest.fixture
def las_of(cli, las, toy_files, tmp_path):
    def score(model, gold=toy_files.test):
        cli("parse", model, gold, "-o", tmp_path / "parsed.conllu", "--jobs", 1)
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
    tmp_path = shutil.copytree(toy_model, tmp_path / "model")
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


def test_tri_training_adds_the_raw_sentences_that_the_others_agree_on(
    cli, toy_files, tmp_path, monkeypatch
):
    jobs, run_job = [], trainer.run_job
    monkeypatch.setattr(trainer, "run_job", lambda _, job: jobs.append(job) or run_job(_, job))
    text = "\n".join(" ".join(s.forms).replace("dog", "yak") for s in toy_treebank(40, 9))
    (tmp_path / "raw.txt").write_text(text)
    options = "--raw", tmp_path / "raw.txt", "--raw-format", "tokens", "--epochs", 5, "--jobs", 1
    cli("train", toy_files.dev, "-o", tmp_path / "model", *options)
    has_raw = [any("yak" in s.forms for s in job.data.sentences) for job in jobs]
    assert has_raw == [False] * 4 + [True] * 3
    saved = weights(tmp_path / "model")
    assert (
        saved["graph_parser"]
        != trainer.unpack(run_job(None, jobs[0])[1], "")[1]["graph_parser"].tobytes()
    )


def test_a_few_trees_change_a_pipeline_little_and_leave_no_stale_score(nlp, las_of, tmp_path):
    write_sentences(toy_treebank(20, 5), tmp_path / "few.conllu")
    before = nlp.to_bytes(exclude=["vocab"])
    spacy_ensemble.train(tmp_path / "few.conllu", output=tmp_path / "new", start_from=nlp, jobs=1)
    adapted = spacy.load(tmp_path / "new")
    assert nlp.to_bytes(exclude=["vocab"]) == before
    gold = tmp_path / "gold.conllu"
    write_sentences(toy_treebank(400, 2), gold)  # enough words to tell 0.3 from a slip or two
    assert las_of(tmp_path / "new", gold) >= las_of(nlp.path, gold) - 0.3
    assert adapted.get_pipe("ensemble_blender").dump() == nlp.get_pipe("ensemble_blender").dump()
    assert nlp.meta["performance"] and not (adapted.meta["performance"] or adapted.meta["scores"])
    text = "I walked the dogs ov house."
    assert [t.lemma_ for t in adapted(text)] == [t.lemma_ for t in nlp(text)]


def test_of_a_reviewed_file_only_the_checked_arcs_are_learned(toy_files, tmp_path):
    sentences = toy_treebank(3)
    sentences[1].set_misc("Checked", ["Arc", *[None] * (len(sentences[1]) - 1)])
    write_sentences(sentences, tmp_path / "reviewed.conllu")
    first, *rest = read_training_trees([tmp_path / "reviewed.conllu", toy_files.dev], partial=True)
    assert first.heads == [sentences[1].heads[0], *[NO_HEAD] * (len(first) - 1)]
    assert len(rest) == 40


def test_the_card_credits_the_treebank_and_names_each_scores_set(cli, toy_files, tmp_path):
    folder = shutil.copytree(toy_files.folder, tmp_path / "UD_English-Toy")
    (folder / "README.md").write_text("Toy\n\nLicense: CC BY 4.0\nContributors: The toy grammar\n")
    cli("fetch", folder, "-o", corpus := tmp_path / "corpus")
    sets = "--dev", corpus / "dev.conllu", "--test", corpus / "test.conllu"
    cli("train", corpus / "train.conllu", *sets, "-o", tmp_path / "model", *BRIEF)
    meta, card = spacy.load(tmp_path / "model").meta, (tmp_path / "model/README.md").read_text()
    assert (meta["sources"][0]["name"], meta["license"]) == ("UD_English-Toy", "CC BY 4.0")
    assert [(row["set"], row["input"]) for row in meta["scores"]] == [
        (name, kind)
        for name in ("dev.conllu", "test.conllu")
        for kind in ("gold words", "raw text")
    ]
    assert all(f"{row['las']:.2f}" in card for row in meta["scores"]) and "toy grammar" in card
    assert "ROOT" in meta["labels"]["graph_parser"] and str(tmp_path) not in card


def test_jackknife_replaces_no_pipeline_no_edit_and_no_other_member(
    cli, toy_model, toy_files, tmp_path
):
    command = "jackknife", toy_files.dev, "--folds", 2, *BRIEF, "-o"
    model = shutil.copytree(toy_model, tmp_path / "model")
    assert "not a parsebank" in cli(*command, model, status=1).stderr
    for member in ("graph_parser", "transition_parser"):
        cli(*command, bank := tmp_path / "bank", "--member", member)
    assert list(json.loads((bank / "scores.json").read_text())) == [
        "graph_parser",
        "transition_parser",
    ]
    with (bank / "graph_parser.conllu").open("a") as stream:
        stream.write("\n")
    assert "graph_parser.conllu was edited" in cli(*command, bank, status=1).stderr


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
