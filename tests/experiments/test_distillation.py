import conllu
import pytest
import spacy
from toy import text_of, toy_treebank

import spacy_ensemble
from spacy_ensemble.experiments.training import distillation, student, teaching
from spacy_ensemble.experiments.training.options import TrainingOptions
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.treebank import write_sentences


@pytest.fixture
def short(tmp_path):
    """Trees that show no prepositional phrase."""
    write_sentences([s for s in toy_treebank(80) if len(s) < 7], tmp_path / "short.conllu")
    return tmp_path / "short.conllu"


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "raw.txt").write_text(text_of(toy_treebank(150, 9)), "utf-8")
    return tmp_path / "raw.txt"


def weights(folder):
    return (folder / "graph_parser/model.safetensors").read_bytes()


def test_a_student_learns_from_raw_text_what_its_treebank_lacks(
    cli, toy_model, toy_files, short, raw, tmp_path
):
    scores = {}
    for name, options in (("with", ["--raw", raw]), ("without", [])):
        command = "distill", toy_model, short, "--test", toy_files.test, "--epochs", 10
        cli(*command, *options, "-o", tmp_path / name)
        scores[name] = spacy.load(tmp_path / name).meta["scores"][0]["las"]
    assert scores["with"] > 95 > 80 > scores["without"]
    nlp = spacy.load(tmp_path / "with")
    doc = nlp("I saw the man. The dog likes the cats.")
    assert [sent.root.pos_ for sent in doc.sents] == ["VERB", "VERB"]
    assert list(doc._.arcs) == ["graph_parser"]
    assert nlp.get_pipe("treebank_lemmatizer").lemmas.base_forms
    assert not spacy.load(tmp_path / "without").get_pipe("treebank_lemmatizer").lemmas.base_forms
    assert nlp.meta["teacher"] == "en_ensemble"
    assert "raw.txt" in (tmp_path / "with/README.md").read_text()
    assert nlp.get_pipe("graph_parser").to_bytes() == weights(tmp_path / "with")


def test_a_killed_run_goes_on_to_the_same_student(nlp, toy_files, raw, tmp_path, monkeypatch):
    monkeypatch.setattr(student, "_STEPS_PER_CHECKPOINT", 5)
    trees = conllu.parse(toy_files.dev.read_text("utf-8"))
    options = {"raw": raw, "epochs": 2, "jobs": 1}
    spacy_ensemble.distill(nlp, trees, output=tmp_path / "whole", **options)
    batches, read = [], student._inputs

    def failing_once(text, sentences=None):
        batches.append(sentences)
        if len(batches) == 14:
            raise OSError("power cut")
        return read(text, sentences)

    monkeypatch.setattr(student, "_inputs", failing_once)
    monkeypatch.setattr(teaching, "_label", lambda *_: pytest.fail("labelled twice"))
    options |= {"labelled": tmp_path / "whole-labelled", "output": tmp_path / "killed"}
    with pytest.raises(OSError, match="power cut"):
        spacy_ensemble.distill(nlp, trees, **options)
    spacy_ensemble.distill(nlp, trees, **options)
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")
    assert len(batches) - 14 < 14


def test_the_fast_config_distils_under_any_name(toy_files, tmp_path):
    from spacy_ensemble.experiments.training.presets import load_preset

    load_preset("fast").to_disk(tmp_path / "mine.cfg", interpolate=False)
    options = {"preset": tmp_path / "mine.cfg", "epochs": 1, "jobs": 1}
    spacy_ensemble.train(toy_files.dev, output=tmp_path / "out", **options)
    assert spacy.load(tmp_path / "out").meta["teacher"] == "en_ensemble"


@pytest.mark.parametrize(
    ("settings", "steps"),
    [({}, 102), ({"training.max_steps": 7}, 7), ({"student.full_size": 0}, 40000)],
)
def test_a_short_text_gets_fewer_steps_unless_they_are_set(settings, steps, tmp_path):
    workshop = Workshop("en", TrainingOptions("fast", overrides=settings), tmp_path)
    found = distillation._with_steps_for(26, workshop)["training"]["max_steps"]
    assert found == pytest.approx(steps, rel=0.02)
