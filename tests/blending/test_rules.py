import random

import numpy as np
import pytest

from spacy_ensemble.blending.candidates import Candidates
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings.rules import Rules, register_rule_function
from spacy_ensemble.errors import InputError

# The candidates are: word 1 as root; word 2 under 1; word 3 under 1; word 3 under 2.
CANDIDATES = Candidates.of(
    Ballot(
        np.array([3]),
        {
            "a": Vote.from_tree([0, 1, 1], ["root", "obj", "obl"]),
            "b": Vote.from_tree([0, 1, 2], ["root", "obj", "nmod:poss"]),
        },
        ["VERB", "NOUN", "NOUN"],
        ["see", "then", "it"],
    )
)


def ranks(text, name=None):
    return Rules.from_text(text, name).score(CANDIDATES).tolist()


def test_the_first_rule_that_applies_gives_the_rank():
    text = """
        # a remark
        list near
        if head_pos == "NOUN" and label in ("nmod", "acl") then 10 / distance
        if form == "a then b" or not voted("b") then -1   # another remark
        else votes * 2
        list far
        if 1 < distance <= 2 then max(votes, 3)
    """
    assert ranks(text, "near") == [4, 4, -1, 10]
    assert ranks(text, "far") == [0, 0, 3, 0]
    with pytest.raises(InputError, match="choose a list.*near, far"):
        ranks(text)


def test_no_break_spaces_are_spaces():
    assert ranks('if form == "it" then votes + 1'.replace(" ", "\xa0")) == [0, 0, 2, 2]


def test_rules_call_registered_functions():
    register_rule_function("letters")(lambda forms: np.array([len(form) for form in forms]))
    assert ranks("else letters(form)") == [3, 4, 2, 2]


def test_a_fitted_blender_carries_its_rules_and_accuracies(cli, las, bank, tmp_path):
    rules = tmp_path / "my.rules"
    rules.write_text("else " + " + ".join(f'voted("{m}") * accuracy("{m}")' for m in "abc"))
    cli(
        "fit",
        bank.dev.gold,
        *bank.dev.members,
        "-o",
        tmp_path / "fit",
        "--weights",
        f"rules:{rules}",
    )
    rules.unlink()
    cli("blend", *bank.test.members, "--blender", tmp_path / "fit", "-o", tmp_path / "out")
    assert las(bank.test.gold, tmp_path / "out") > las(bank.test.gold, bank.test.members[2])


@pytest.mark.parametrize(
    "rank",
    [
        "open('x')",
        "label.upper()",
        "[1][0]",
        "lambda: 1",
        "label * 99",
        "9**9**9",
        "1 / 0",
        "NOUN",
        "votes = 1",
        "label == 1",
    ],
)
def test_anything_else_is_an_error_with_its_line(rank):
    with pytest.raises(InputError, match="<rules>:2: "):
        ranks(f"\nelse {rank}")


def test_random_rules_give_finite_ranks_or_an_input_error():
    rng = random.Random(0)
    parts = """votes label pos distance 1 0 2.5 1e999 "obj" ( ) ( ) , + - * / ** == < in not and or
        min( log( voted( prob("a") accuracy("a") if then else . [ ] \0 \\""".split()
    accepted = 0
    for _ in range(4000):
        context, rank = (" ".join(rng.choices(parts, k=rng.choice([1, 1, 3, 5]))) for _ in "cr")
        try:
            assert np.isfinite(ranks(f"if {context} then {rank}")).all()
            accepted += 1
        except InputError:
            pass
    assert accepted > 20
