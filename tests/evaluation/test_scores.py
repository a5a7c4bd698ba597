import random

import conllu
import numpy as np
import pytest
from toy import random_heads, toy_treebank, with_errors
from udtools import udeval

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.calibration import calibration_error, errors_among_least_confident
from spacy_ensemble.evaluation.files import evaluate
from spacy_ensemble.evaluation.significance import paired_p_value
from spacy_ensemble.treebank import Sentence, write_sentences

OFFICIAL = {"uas": "UAS", "las": "LAS", "words": "Words", "sentences": "Sentences", "upos": "UPOS"}


def assert_official(gold, predicted):
    with open(gold, encoding="utf-8") as one, open(predicted, encoding="utf-8") as other:
        official = udeval.evaluate(
            udeval.load_conllu(one, "", {}), udeval.load_conllu(other, "", {})
        )
    (ours,) = evaluate(gold, [predicted]).values()
    for key, name in OFFICIAL.items():
        assert ours[key] == 100 * official[name].f1, key


def retokenized(sentences, rng):
    """The same text, cut at other places, with some tokens made multiword."""
    tokens = []
    for token in (token.text for sentence in sentences for token in sentence.tokens()):
        cut = rng.randrange(len(token) * 8)
        tokens += [token[:cut], token[cut:]] if 0 < cut < len(token) else [token]
    while tokens:
        forms, ranges = [], []
        for token in tokens[: (size := rng.randint(3, 12))]:
            if token in ("ov", "à") or rng.random() < 0.05:
                ranges.append((len(forms), [f"{len(forms) + 1}-{len(forms) + 2}", token, *"_" * 8]))
                forms += [rng.choice(["of", token]), "the"]
            else:
                forms.append(token)
        tokens = tokens[size:]
        sentence = Sentence.from_forms(forms)
        sentence.extra_rows = ranges
        sentence.set_tree(random_heads(rng, len(forms)), rng.choices(["det", "nmod"], k=len(forms)))
        yield sentence


@pytest.mark.parametrize("seed", range(5))
def test_scores_equal_the_official_ones_when_tokens_differ(tmp_path, seed):
    gold = toy_treebank(80, seed)
    write_sentences(gold, tmp_path / "gold")
    write_sentences(retokenized(gold, random.Random(seed)), tmp_path / "other")
    assert_official(tmp_path / "gold", tmp_path / "other")


def test_scores_equal_the_official_ones_on_a_real_parser(shared_data, tmp_path):
    from spacy_ensemble.treebank import read_sentences

    write_sentences(
        read_sentences(shared_data / "parsebank/tr/test/udpipe-swap.conllu.gz"), tmp_path / "udpipe"
    )
    assert_official(shared_data / "ud/UD_Turkish-IMST/tr_imst-ud-test.conllu", tmp_path / "udpipe")


def test_other_text_is_an_error_that_names_both_lines(tmp_path):
    gold = toy_treebank(3)
    other = with_errors(gold, 0, 0)
    other[0].cells[11] = "zebra"
    write_sentences(gold, tmp_path / "gold")
    write_sentences(other, tmp_path / "other")
    with pytest.raises(InputError, match=r"gold:4 has .*other:4 has 'zebra'"):
        evaluate(tmp_path / "gold", [tmp_path / "other"])


def test_significance_agrees_with_the_sign_test():
    right = np.array([True] * 8 + [False] * 2)
    assert paired_p_value(right, ~right, [1] * 10) == pytest.approx(0.109, abs=0.01)
    assert paired_p_value(right, right, [1] * 10) == 1


def test_calibration_figures():
    confidence, right = np.array([0.25] * 4 + [0.95] * 6), np.array([1, 0, 0, 0] + [1] * 6, bool)
    assert calibration_error(confidence, right) == pytest.approx(0.03)
    assert errors_among_least_confident(confidence, right) == pytest.approx(100 / 3)


def test_token_lists_score_like_their_files(tmp_path):
    gold = toy_treebank(10)
    lists = {}
    for name, sentences in (("gold", gold), ("a", with_errors(gold, 0.3, 0))):
        write_sentences(sentences, tmp_path / name)
        lists[name] = conllu.parse((tmp_path / name).read_text())
    expected = evaluate(tmp_path / "gold", tmp_path / "a")["a"]
    assert expected["las"] < 100
    assert evaluate(lists["gold"], lists["a"]) == {"parser": expected}
    assert evaluate([tmp_path / "gold"], {"mine": iter(lists["a"])}) == {"mine": expected}
    assert list(evaluate(lists["gold"], [lists["a"], lists["gold"]])) == ["parser", "parser-2"]


def test_open_heads_do_not_count_in_calibration():
    gold = Sentence.from_forms("abcd")
    gold.set_tree([0, 1, 1, 1], ["root", "obj", "obj", "obj"])
    parse = gold.copy()
    parse.set_tree([0, 1, -1, -1], ["root", "obj", "_", "_"])
    parse.set_misc("ArcConf", ["0.9", "0.9", "0.6", None])
    scores = evaluate(gold, parse)["parser"]
    assert scores["las"] == 50 and scores["calibration_error"] == pytest.approx(0.1)
