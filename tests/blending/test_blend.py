import random
import subprocess
import sys

import numpy as np
import pytest
from toy import is_tree, rows, toy_treebank

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.votes import SOMEWHERE_LEFT, Ballot, Vote
from spacy_ensemble.decoding import DECODERS
from spacy_ensemble.treebank import Sentence, read_sentences, write_sentences
from spacy_ensemble.treebank.annotations import arc_confidences, arc_votes
from spacy_ensemble.treebank.conll import sentences_in


def blended(*votes, weights="count", decoder="cle"):
    ballot = Ballot(np.array([len(votes[0])]), dict(zip("abcdefg", votes, strict=False)))
    return Blender.unfitted(weights, decoder).blend(ballot)


def third_word(head, label, prob=1.0):
    return Vote.from_tree([0, 1, head], ["root", "obj", label], [1, 1, prob])


def test_the_majority_wins_with_its_share_as_confidence():
    tree = blended(third_word(1, "obl"), third_word(2, "nmod"), third_word(2, "nmod"))
    assert (tree.tree_heads[2], tree.tree_labels[2]) == (2, "nmod")
    assert tree.probs[:, 0] == pytest.approx([1, 1, 2 / 3])


def test_weights_probabilities_and_order_decide_otherwise():
    one, other = third_word(1, "obl"), third_word(2, "nmod")
    assert blended(one, other, other, weights="3,1,1").tree_heads[2] == 1
    assert blended(third_word(1, "obl", 0.9), *[third_word(2, "nmod", 0.4)] * 2).tree_heads[2] == 1
    assert blended(one, other).tree_heads[2] == 1 and blended(other, one).tree_heads[2] == 2


def test_beside_a_vote_with_no_probabilities_all_count_alike():
    plain, unsure = third_word(1, "obl"), third_word(2, "nmod", 0.4)
    assert blended(plain, unsure, unsure).tree_heads[2] == 2
    assert blended(unsure, plain).tree_heads[2] == 2
    # The next sentence is judged by itself.
    votes = [Vote.concatenate([plain, third_word(1, "obl", 0.9)])]
    votes += [Vote.concatenate([unsure, unsure])] * 2
    tree = Blender().blend(Ballot(np.array([3, 3]), dict(zip("abc", votes, strict=True))))
    assert tree.tree_heads[2::3] == [2, 1]


def test_empty_files_blend_to_nothing_but_cannot_be_scored(cli, bank, tmp_path):
    (empty := tmp_path / "empty.conllu").touch()
    assert cli("blend", empty, empty).stdout == ""
    for arguments in (("search", empty, empty), ("evaluate", bank.dev.gold, empty)):
        assert "empty.conllu: empty" in cli(*arguments, status=1).stderr


def test_subtypes_stand_together():
    labels = ["obl", "obl", "nmod", "nmod:poss", "nmod:tmod"]
    assert blended(*(third_word(2, label) for label in labels)).tree_labels[2] == "nmod"


def test_a_supertagger_breaks_a_tie_by_label_and_direction():
    hint = Vote.from_tree([SOMEWHERE_LEFT] * 3, ["root", "obj", "nmod"])
    assert blended(third_word(1, "obl"), third_word(2, "nmod"), hint).tree_heads[2] == 2


@pytest.mark.parametrize("decoder", DECODERS)
def test_cycles_extra_roots_and_open_heads_still_give_a_tree(decoder):
    rng = random.Random(0)
    for _ in range(200):
        n = rng.randint(1, 8)
        heads = [rng.choices(range(-1, n + 1), k=n) for _ in range(rng.randint(1, 3))]
        votes = [
            Vote.from_tree(
                parse, ["root" if h == 0 else rng.choice(["obj", "root"]) for h in parse]
            )
            for parse in heads
        ]
        tree = blended(*votes, decoder=decoder)
        assert is_tree(tree.tree_heads)
        assert [label == "root" for label in tree.tree_labels] == [h == 0 for h in tree.tree_heads]


RICH = rows(
    "# a remark",
    "1-2 du _ _ _ _ _ _ _ Seen=1",
    "1 de de ADP P _ 2 case 2:case _",
    "2 le le PRON D A=B 0 root 0:root Gloss=it",
    "2.1 x _ _ _ _ _ _ 2:conj _",
    "",
)


def test_all_but_the_enhanced_graph_is_kept(cli, tmp_path):
    (tmp_path / "a").write_text(RICH)
    result = cli("blend", tmp_path / "a", tmp_path / "a")
    assert result.stdout == rows(
        "# a remark",
        "# tree_confidence = 1.000",
        "1-2 du _ _ _ _ _ _ _ Seen=1",
        "1 de de ADP P _ 2 case _ ArcConf=1.000",
        "2 le le PRON D A=B 0 root _ Gloss=it|ArcConf=1.000",
        "",
    )
    assert "1 empty nodes dropped" in result.stderr and "`fit`" in result.stderr
    kept = cli("blend", tmp_path / "a", "--keep-enhanced").stdout
    assert "2:case" in kept and "2.1\tx" in kept


def test_votes_and_thresholds(cli, bank):
    def run(*options):
        return list(sentences_in(cli("blend", *bank.test.members, *options).stdout, ""))

    whole, first = run("--votes"), next(read_sentences(bank.test.members[1]))
    assert [votes["b"] for votes in arc_votes(whole[0])] == list(
        zip(first.heads, first.labels, strict=True)
    )
    for sentence in run("--min-arc-confidence", 0.9):
        assert [head < 0 for head in sentence.heads] == [c < 0.9 for c in arc_confidences(sentence)]
    sure = run("--min-tree-confidence", 0.8)
    assert 0 < len(sure) < len(whole)
    assert all(float(sentence.comment("tree_confidence")) >= 0.8 for sentence in sure)


def other_word(sentences):
    sentences[0].cells[11] = "zebra"


def other_split(sentences):
    sentences[:2] = [Sentence.from_forms(sentences[0].forms + sentences[1].forms)]


def other_scheme(sentences):
    for sentence in sentences:
        sentence.set_tree(sentence.heads, [{"obj": "dobj"}.get(x, x) for x in sentence.labels])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (other_word, "other words"),
        (other_split, "other sentence splits"),
        (list.pop, "ends before"),
        (other_scheme, "different schemes"),
    ],
)
def test_mismatches_name_both_files_and_write_nothing(cli, tmp_path, change, message):
    sentences = toy_treebank(4)
    write_sentences(sentences, tmp_path / "one")
    change(sentences)
    write_sentences(sentences, tmp_path / "two")
    error = cli(
        "blend", tmp_path / "one", tmp_path / "two", "-o", tmp_path / "out", status=1
    ).stderr
    assert message in error and "one:" in error and "two" in error and error.count("\n") == 1
    assert not (tmp_path / "out").exists()


def test_a_sentence_over_the_limit_is_refused_or_copied(cli, tmp_path):
    long = Sentence.from_forms(["a"] * 2001)
    write_sentences([*toy_treebank(1), long, *toy_treebank(1)], tmp_path / "a")
    assert "2001 words is over the limit" in cli("blend", tmp_path / "a", status=1).stderr
    output = cli("blend", tmp_path / "a", "--skip-long").stdout
    assert long.to_conllu() in output and output.count("tree_confidence") == 2


def test_blend_and_evaluate_import_neither_torch_nor_spacy(bank):
    script = (
        "import sys; from spacy_ensemble.cli import app\n"
        "for command in 'blend', 'evaluate': app([command, *sys.argv[1:]], standalone_mode=False)\n"
        "sys.exit(' '.join({'torch', 'spacy', 'sklearn'} & set(sys.modules)) or None)"
    )
    result = subprocess.run(
        [sys.executable, "-c", script, bank.test.gold, bank.test.members[0]], capture_output=True
    )
    assert result.returncode == 0, result.stderr
