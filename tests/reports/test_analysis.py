from itertools import permutations

import numpy as np
import pytest

from spacy_ensemble.evaluation import mistakes
from spacy_ensemble.evaluation.breakdown import by_arc_property, by_sentence_length
from spacy_ensemble.evaluation.comparison import compare
from spacy_ensemble.evaluation.correction import correction_curve, review_order
from spacy_ensemble.treebank import Column

WORDS = "I saw men with hats"


@pytest.fixture
def gold(parsed):
    return [parsed(WORDS, "2/nsubj 0/root 2/obj 5/case 3/nmod")]


@pytest.fixture
def attached_high(parsed, gold):
    return compare(gold, [parsed(WORDS, "2/nsubj:pass 0/root 2/obj 5/case 2/obl")])


@pytest.mark.parametrize(
    ("arc_property", "group", "expected"),
    [
        ("arc_length", "root", (1, 1, 100, 100)),
        ("arc_length", "2", (1, 0, None, 0)),
        ("arc_length", "3", (0, 1, 0, None)),
        ("head_position", "+1", (2, 2, 100, 100)),
        ("head_position", "-4…-3", (0, 1, 0, None)),
        ("depth", "2", (2, 3, 200 / 3, 100)),
        ("depth", "3", (1, 1, 100, 0)),
        ("label", "nsubj", (1, 1, 100, 100)),
        ("label", "obl", (0, 1, 0, None)),
    ],
)
def test_precision_groups_by_the_parse_and_recall_by_gold(
    gold, attached_high, arc_property, group, expected
):
    row = by_arc_property(gold, {"a": attached_high}, arc_property)["a"][group]
    assert (row["gold"], row["predicted"], row["precision"], row["recall"]) == expected


def test_non_projective_arcs_are_scored_apart(parsed, gold):
    crossing = compare(gold, [parsed(WORDS, "2/nsubj 0/root 2/obj 2/case 3/nmod")])
    rows = by_arc_property(gold, {"a": crossing}, "projectivity")["a"]
    keys = ("gold", "predicted", "precision", "recall")
    assert [rows["non-projective"][key] for key in keys] == [0, 1, 100, None]
    assert [rows["projective"][key] for key in keys] == [5, 4, 75, 80]


def test_f1_and_error_counts(parsed, gold):
    comparison = compare(gold, [parsed(WORDS, "2/nsubj 0/root 2/obj 5/case 2/obj")])
    rows = by_arc_property(gold, {"a": comparison}, "label")["a"]
    found = {label: (row["f1"], row["missed"], row["spurious"]) for label, row in rows.items()}
    assert (found["obj"], found["nmod"], found["root"]) == ((200 / 3, 0, 1), (0, 1, 0), (100, 0, 0))


def test_open_heads_cost_recall_but_not_precision(parsed, gold):
    partial = compare(gold, [parsed(WORDS, "_/_ 0/root 2/obj 5/case 3/nmod")])
    row = by_arc_property(gold, {"a": partial}, "arc_length")["a"]["1"]
    assert (row["precision"], row["recall"]) == (100, 200 / 3)
    assert mistakes.label_confusions(partial) == mistakes.head_confusions(partial) == []


def test_sentence_length_ranges_include_their_ends(parsed):
    gold = [parsed("w " * n, "0/root" + " 1/dep" * (n - 1)) for n in (10, 11, 41)]
    rows = by_sentence_length(gold, {"a": compare(gold, gold)})["a"]
    assert {group: row["gold"] for group, row in rows.items()} == {
        "1-10": 10,
        "11-20": 11,
        "41+": 41,
    }


def test_other_words_and_sentences_are_laid_over_the_gold_ones(parsed):
    gold = [parsed("Hi", "0/root"), parsed("send an e-mail", "0/root 3/det 1/obj")]
    predicted = parsed("Hi send an e - mail", "2/intj 0/root 2/det 6/dep 6/punct 2/obj")
    comparison = compare(gold, [predicted])
    assert comparison.heads == [[-1], [0, 1, -1]]
    assert comparison.labels == [["intj"], ["root", "det", "_"]]
    assert comparison.right_predictions.tolist() == [False, True, False, False, False, False]


def test_confusions_and_worst_sentences(gold, attached_high):
    gold[0][Column.UPOS] = ["PRON", "VERB", "NOUN", "ADP", "NOUN"]
    assert mistakes.label_confusions(attached_high) == [
        {"gold": "nmod", "predicted": "obl", "count": 1}
    ]
    assert mistakes.head_confusions(attached_high) == [
        {"label": "nmod", "gold_head": "NOUN", "predicted_head": "VERB", "count": 1}
    ]
    assert [row["errors"] for row in mistakes.worst_sentences(attached_high)] == [1]
    assert mistakes.worst_sentences(compare(gold, gold)) == []


def test_overlap_and_oracle(parsed, gold, attached_high):
    other = compare(gold, [parsed(WORDS, "3/nsubj 0/root 2/obj 5/case 3/obl")])
    overlap = mistakes.error_overlap({"a": attached_high.matches, "b": other.matches})
    assert overlap["oracle"] == {"uas": 100, "las": 80}
    assert overlap["right_in"] == [20, 20, 60]
    assert (overlap["shared"]["a"]["b"], overlap["shared"]["b"]["a"]) == (100, 50)


def test_open_heads_come_first_and_unrated_arcs_last(parsed):
    sentences = [parsed("a", "0/root"), parsed("b c d", "0/root 1/dep _/_", [0.9, 0.2, 0.5])]
    assert review_order(sentences).tolist() == [3, 2, 1, 0]


def test_checked_arcs_come_last(parsed):
    sentence = parsed("a b c", "0/root 1/dep 1/dep", [0.9, 0.2, 0.5])
    sentence.set_misc("Checked", [None, "Arc", "Upos"])
    assert review_order([sentence]).tolist() == [2, 0, 1]


def test_the_random_curve_is_the_mean_over_all_orders():
    right = np.array([True, False, True, False, True])
    curves = [correction_curve(np.array(order), right) for order in permutations(range(5))]
    mean = np.mean([[point["las"] for point in curve] for curve in curves], axis=0)
    assert mean == pytest.approx([point["random_las"] for point in curves[0]])
    errors_first = correction_curve(np.array([1, 3, 0, 2, 4]), right)
    las = {point["percent_checked"]: point["las"] for point in errors_first}
    assert (las[0], las[20], las[40], las[100]) == (60, 80, 100, 100)
