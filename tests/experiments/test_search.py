import json

import pytest
from toy import toy_treebank, with_errors

from spacy_ensemble.blending.reading import ballot_of
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.experiments.search import search
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.treebank import write_sentences

GOLD = toy_treebank(40)


def run(members, **options):
    parses = [with_errors(GOLD, 0.45 + 0.05 * (seed % 10), seed) for seed in range(members)]
    ballot = ballot_of(list(zip(*parses, strict=True)), list(map(str, range(members))))
    return search(
        ballot, Vote.from_sentences(GOLD), decoders=["cle"], workers=Workers(1), **options
    )


@pytest.mark.parametrize("weighting", ["count", "sum"])
def test_screening_finds_the_winner_of_brute_force(weighting):
    screened, complete = (
        run(10, weightings=[weighting]),
        run(10, weightings=[weighting], decode_all=True),
    )
    assert len(screened.ranking) < len(complete.ranking) == 1023
    assert screened.ranking[0] == complete.ranking[0]
    assert screened.held_out_las <= screened.ranking[0].las


def test_many_members_are_selected_one_by_one():
    result = run(25, weightings=["sum"])
    best_single = max(found.las for found in result.ranking if len(found.members) == 1)
    assert result.method == "forward selection" and result.held_out_las > best_single + 10


def test_the_winner_scores_the_same_in_blend(cli, las, tmp_path):
    write_sentences(GOLD, tmp_path / "gold")
    for seed, name in enumerate("abcd"):
        write_sentences(with_errors(GOLD, 0.3, seed), tmp_path / name)
    found = json.loads(
        cli(
            "search",
            *(tmp_path / name for name in ["gold", *"abcd"]),
            "--weights",
            "count",
            "--json",
        ).stdout
    )
    best = found["best"][0]
    cli(
        "blend",
        *(tmp_path / name for name in best["members"]),
        "--decoder",
        best["decoder"],
        "-o",
        tmp_path / "out",
    )
    assert las(tmp_path / "gold", tmp_path / "out") == pytest.approx(best["las"])
    assert found["subsets"] == 15 and found["worst"][0]["las"] < best["las"]
