import json
import shutil

import numpy as np
import pytest
from toy import toy_treebank, with_errors

from spacy_ensemble.blending.candidates import ARC
from spacy_ensemble.blending.files import blend_files, fit_files
from spacy_ensemble.blending.fitting import fit_blender
from spacy_ensemble.blending.reading import ballot_of
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings import Weighting, register_weighting
from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank import NO_HEAD, Column, read_trees, write_sentences

WEIGHTINGS = """trust count 1,1,2 sum average pos label loglinear contextual mixture forest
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


def ballot_with_errors(gold, rates, seed=0):
    parses = [with_errors(gold, rate, 10 * seed + number) for number, rate in enumerate(rates)]
    return ballot_of(list(zip(*parses, strict=True)), "abcdefg"[: len(rates)])


def test_luck_leaves_the_weights_near_equal():
    for seed in range(10):
        gold = toy_treebank(15, seed)
        ballot = ballot_with_errors(gold, [0.2] * 3, seed)
        fit = fit_blender(ballot, Vote.from_sentences(gold), ["trust"], ["cle"])
        assert 0.28 < min(fit.weights.values()) <= max(fit.weights.values()) < 0.4


def test_evidence_lets_one_member_outvote_two_that_err_together():
    gold = toy_treebank(40)
    weak = with_errors(gold, 0.4, 1)
    ballot = ballot_of(list(zip(weak, weak, gold, strict=True)), ["a", "b", "best"])
    fit = fit_blender(ballot, Vote.from_sentences(gold), ["trust", "count"])
    assert fit.choice == "trust + cle" and fit.weights["best"] > 0.5 and fit.scores["las"] == 100
    assert fit.blender.blend(ballot).tree_heads == ballot.votes["best"].tree_heads


def test_a_member_with_no_weight_need_not_vote(bank, tmp_path):
    fit = fit_files(bank.dev.gold, bank.dev.members, weights="a=0,b=1,c=2", output=tmp_path / "fit")
    assert (fit.blender.members, fit.blender.idle) == (("b", "c"), ("a",))
    trees = []
    renamed = [shutil.copy(path, tmp_path / f"new-{path.name}") for path in bank.test.members]
    for members in (bank.test.members, bank.test.members[1:], renamed):
        blend_files(members, output=tmp_path / "out", blender=tmp_path / "fit")
        trees.append([(s.heads, s.misc("ArcConf")) for s in read_trees(tmp_path / "out")])
    assert trees[0] == trees[1] == trees[2]
    with pytest.raises(InputError, match="fitted on b, c"):
        blend_files(bank.test.members[::2], blender=tmp_path / "fit")


@pytest.mark.parametrize("weights", ["trust", "sum", "label", "mixture", "pairwise-min"])
def test_open_gold_heads_teach_nothing(weights):
    gold = toy_treebank(60)
    ballot, whole = ballot_with_errors(gold, [0.3, 0.2, 0.1]), Vote.from_sentences(gold)
    partial = Vote.from_sentences(gold)
    partial.heads[::2] = partial.heads[: len(gold[0])] = NO_HEAD
    fits = [fit_blender(ballot, trees, [weights], ["cle"]) for trees in (whole, partial)]
    assert fits[1].scores["las"] == pytest.approx(fits[0].scores["las"], abs=5)
    assert fits[1].members["c"]["las"] > 85
    confidences = [fit.blender.blend(ballot).probs.mean() for fit in fits]
    assert confidences[1] == pytest.approx(confidences[0], abs=0.05)


def test_the_gold_file_is_no_member(cli, bank, tmp_path):
    copy = shutil.copy(bank.dev.gold, tmp_path / "copy.conllu")
    for member in (bank.dev.gold, copy):
        arguments = bank.dev.gold, *bank.dev.members, member
        for command in (["fit", "-o", tmp_path / "fit"], ["search"]):
            assert "is the gold file" in cli(*command, *arguments, status=1).stderr


@pytest.mark.parametrize("weights", ["pos", "mixture"])
def test_nothing_but_the_gold_trees_reaches_the_blender(bank, tmp_path, weights):
    """Member `c` has tags, so a fit that took the gold ones instead would run, and differ."""
    gold = read_trees(bank.dev.gold)
    for sentence in gold:
        for column in (Column.LEMMA, Column.UPOS, Column.XPOS, Column.FEATS):
            sentence[column] = sentence.labels
    write_sentences(gold, tmp_path / "telling.conllu")
    plain, telling = (
        fit_files(path, bank.dev.members, weights=weights, decoder="cle").blender
        for path in (bank.dev.gold, tmp_path / "telling.conllu")
    )
    assert plain.to_bytes() == telling.to_bytes()


def test_results_replace_only_their_own_kind(cli, bank, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    fit = "fit", bank.dev.gold, *bank.dev.members, "--weights", "count", "-o"
    blend = "blend", *bank.dev.members, "-o"
    assert "--force" in cli(*fit, tmp_path, status=1).stderr
    assert "--force" in cli(*blend, tmp_path / "notes.txt", status=1).stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"
    for _ in range(2):
        cli(*fit, tmp_path / "fit")
        cli(*blend, tmp_path / "out.conllu")
    cli(*blend, tmp_path / "notes.txt", "--force")


def test_weightings_say_what_they_lack(cli, bank, tmp_path):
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
    assert las(gold.format("test"), tmp_path / "out") >= 69.8


def test_a_large_parsebank_is_compared_on_a_sample_and_fitted_on_all(monkeypatch):
    gold = toy_treebank(40)
    odd_ones_wrong = [*gold]
    odd_ones_wrong[1::2] = with_errors(gold[1::2], 0.5, 1)
    ballot = ballot_of([[sentence] for sentence in odd_ones_wrong], ["a"])
    monkeypatch.setattr("spacy_ensemble.blending.fitting._MOST_COMPARED", ballot.lengths.sum() - 1)
    fit = fit_blender(ballot, Vote.from_sentences(gold), ["sum"])
    assert fit.members["a"]["las"] == 100 and fit.blender.weighting.state["accuracy"][0] < 0.9
