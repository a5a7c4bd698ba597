import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc
from toy import toy_treebank

from spacy_ensemble.blending.blender import FILE_NAME, Blender
from spacy_ensemble.blending.files import fit_files
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.assembly import fit_pipeline_blender
from spacy_ensemble.pipeline.arcs import add_vote
from spacy_ensemble.pipeline.examples.corpus import TrainingData

NAME = "ensemble_blender"


def loaded(folder, **settings):
    return spacy.load(folder, config={"components": {NAME: settings}})


def blender_in(nlp):
    return nlp.get_pipe(NAME).blender


@pytest.fixture(scope="module")
def fitted(bank, tmp_path_factory):
    """A folder from `fit`, and a pipeline that was given its blender."""
    folder = tmp_path_factory.mktemp("fitted")
    fit = fit_files(bank.dev.gold, bank.dev.members, "loglinear", "eisner", output=folder / "fit")
    nlp = spacy.blank("en")
    nlp.add_pipe(NAME).blender = fit.blender
    nlp.to_disk(folder / "pipeline")
    return folder


def test_settings_given_at_loading_take_effect(fitted, tmp_path):
    saved = blender_in(spacy.load(fitted / "pipeline"))
    assert (saved.weighting.name, saved.decoder) == ("loglinear", "eisner")
    other = blender_in(loaded(fitted / "pipeline", decoder="cle"))
    assert (other.weighting.name, other.decoder) == ("loglinear", "cle") and other.calibration
    equal = blender_in(loaded(fitted / "pipeline", weights="count"))
    assert (equal.weighting.name, equal.decoder, equal.calibration) == ("count", "eisner", None)
    loaded(fitted / "pipeline", weights="a=2,b=1").to_disk(tmp_path / "again")
    again = blender_in(spacy.load(tmp_path / "again"))
    assert again.weighting.shares("ab") == pytest.approx({"a": 2 / 3, "b": 1 / 3})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"decoder": "eisnr"}, "eisnr"),
        ({"weights": "sum"}, "run `fit` first"),
        ({"blender": "nowhere"}, "not a blender"),
        ({"blender": "nowhere", "weights": "1,1"}, "has its weights already"),
    ],
)
def test_settings_that_cannot_take_effect_are_errors(fitted, settings, message):
    with pytest.raises(InputError, match=message):
        loaded(fitted / "pipeline", **settings)


def test_a_pipeline_in_format_1_takes_settings_too(format_1_model, fitted):
    nlp = spacy.load(format_1_model, config={"components.ensemble_blender.decoder": "eisner"})
    assert blender_in(nlp).decoder == "eisner" and blender_in(nlp).calibration
    assert not blender_in(nlp).plain
    assert blender_in(loaded(format_1_model, blender=str(fitted / "fit"))).members == tuple("abc")


def test_a_blender_fitted_on_files_ignores_probabilities(fitted):
    nlp = spacy.load(fitted / "pipeline")

    def confidences(probabilities):
        doc = Doc(nlp.vocab, ["a", "b"])
        for name in "abc":
            add_vote(doc, name, [1, 1], ["nsubj", "ROOT"], probabilities)
        return [token._.arc_confidence for token in nlp(doc)]

    assert confidences([0.4, 0.7]) == confidences(None)


def test_a_blender_that_release_0_1_fitted_on_files_knows_it():
    blender = Blender.load(Path(__file__).parents[1] / "formats/1/blender")
    assert blender.plain == blender.members


def test_what_is_no_blender_for_files_is_named(cli, bank, format_1_model, tmp_path):
    shutil.copy(format_1_model / "graph_parser/model.safetensors", tmp_path / FILE_NAME)
    for folder, message in (
        (tmp_path, "another component's file"),
        (format_1_model / NAME, "run `fit` on the files"),
    ):
        assert message in cli("blend", *bank.dev.members, "--blender", folder, status=1).stderr


def test_a_member_with_no_weight_is_not_run_unless_it_tags(format_1_model, tmp_path):
    nlp = loaded(format_1_model, weights="1,0,0,1")
    fit = fit_pipeline_blender(nlp, TrainingData(toy_treebank(20, 5)))
    assert fit.blender.idle == ("graph_parser", "transition_parser")
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)("The dog likes the cats.")
    assert list(doc._.arcs) == ["supertagger", "graph_parser", "second_graph_parser"]
    assert (doc[1].dep_, doc[1].pos_) == ("nsubj", "NOUN") and doc[1]._.arc_confidence > 0.5


def test_fitting_tries_only_the_decoder_that_is_set(format_1_model):
    nlp = loaded(format_1_model, decoder="eisner")
    fit = fit_pipeline_blender(nlp, TrainingData(toy_treebank(10, 5)))
    assert list(fit.blends) == ["trust + eisner", "count + eisner", "loglinear + eisner"]


def test_fitting_a_pipeline_keeps_its_members_and_needs_trees(format_1_model):
    nlp = spacy.load(format_1_model)
    before = blender_in(nlp)
    assert fit_pipeline_blender(nlp, TrainingData([])) is None and blender_in(nlp) is before
    fit = fit_pipeline_blender(nlp, TrainingData(toy_treebank(20, 5)))
    assert blender_in(nlp) is fit.blender and len(fit.blends) > 1
    assert fit.blender.members == before.members and not nlp.disabled
