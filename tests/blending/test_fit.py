import json

import numpy as np
import pytest
from toy import toy_treebank, with_errors

from spacy_ensemble.blending.candidates import ARC
from spacy_ensemble.blending.fitting import fit_blender
from spacy_ensemble.blending.reading import ballot_of
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings import Weighting, register_weighting

WEIGHTINGS = """count 1,1,2 sum average pos label loglinear contextual mixture forest
    pairwise-min pairwise-max pairwise-product"""


@pytest.mark.parametrize("weights", WEIGHTINGS.split())
def test_every_weighting_fits_saves_and_blends(cli, las, bank, tmp_path, weights):
    cli(
        "fit",
        bank.dev.gold,
        *bank.dev.members,
        "-o",
        tmp_path,
        "--weights",
        weights,
        "--decoder",
        "cle",
    )
    cli("blend", *bank.test.members, "--blender", tmp_path, "-o", tmp_path / "out")
    (scores,) = json.loads(
        cli("evaluate", bank.test.gold, tmp_path / "out", "--json").stdout
    ).values()
    # These two do not count votes, so they can only be asked to beat the worst member.
    rival = bank.test.members[0 if weights in ("average", "1,1,2") else 2]
    assert scores["las"] > las(bank.test.gold, rival)
    assert scores["calibration_error"] < 0.05


def test_members_are_matched_by_name_in_any_order(cli, bank, tmp_path):
    cli("fit", bank.dev.gold, *bank.dev.members, "-o", tmp_path, "--weights", "loglinear")

    def arcs(members):
        output = cli("blend", *members, "--blender", tmp_path).stdout
        return [line.split("\t")[6:] for line in output.splitlines()]

    assert arcs(bank.test.members) == arcs(bank.test.members[::-1])
    assert (
        "fitted on a, b, c"
        in cli("blend", *bank.test.members[:2], "--blender", tmp_path, status=1).stderr
    )


def test_the_best_member_is_kept_when_no_blend_beats_it():
    gold = toy_treebank(40)
    weak = with_errors(gold, 0.4, 1)
    ballot = ballot_of(list(zip(weak, weak, gold, strict=True)), ["a", "b", "best"])
    fit = fit_blender(ballot, Vote.from_sentences(gold), ["count", "sum"])
    assert fit.choice == "best"
    assert fit.blender.blend(ballot).tree_heads == ballot.votes["best"].tree_heads


def test_gold_tags_are_never_used_and_learned_weights_need_fit(cli, bank, tmp_path):
    error = cli(
        "fit", bank.dev.gold, *bank.dev.members[:2], "-o", tmp_path, "--weights", "pos", status=1
    )
    assert "needs predicted UPOS tags" in error.stderr
    assert "run `fit` first" in cli("blend", *bank.dev.members, "--weights", "sum", status=1).stderr


def test_users_can_register_a_weighting(cli, las, bank, tmp_path):
    @register_weighting("last-member")
    class LastMember(Weighting):
        def score(self, candidates):
            return np.array(candidates.support[:, -1, ARC])

    cli(
        "blend",
        bank.test.members[0],
        bank.test.gold,
        "--weights",
        "last-member",
        "-o",
        tmp_path / "out",
    )
    assert las(bank.test.gold, tmp_path / "out") == 100


def test_the_real_turkish_parsebank_loses_nothing_to_its_weak_members(
    cli, las, shared_data, tmp_path
):
    gold = str(shared_data / "ud/UD_Turkish-IMST/tr_imst-ud-{}.conllu")
    dev, test = (sorted(shared_data.glob(f"parsebank/tr/{part}/*")) for part in ("dev", "test"))
    cli(
        "fit",
        gold.format("dev"),
        *dev,
        "-o",
        tmp_path,
    )
    cli("blend", *test, "--blender", tmp_path, "-o", tmp_path / "out")
    assert las(gold.format("test"), tmp_path / "out") >= 70.0


def test_a_large_parsebank_is_compared_on_a_sample_and_fitted_on_all(monkeypatch):
    gold = toy_treebank(40)
    odd_ones_wrong = [*gold]
    odd_ones_wrong[1::2] = with_errors(gold[1::2], 0.5, 1)
    ballot = ballot_of([[sentence] for sentence in odd_ones_wrong], ["a"])
    monkeypatch.setattr("spacy_ensemble.blending.fitting._MOST_COMPARED", ballot.lengths.sum() - 1)
    fit = fit_blender(ballot, Vote.from_sentences(gold), ["sum"])
    assert fit.members["a"]["las"] == 100 and fit.blender.weighting.state["accuracy"][0] < 0.9
