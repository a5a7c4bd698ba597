"""What must hold for every scheme, on random trees and on real ones."""

import random
import time
from itertools import islice

import pytest
from toy import is_projective, is_tree

from spacy_ensemble.errors import InputError
from spacy_ensemble.schemes import SCHEME_NAMES, from_scheme, to_scheme
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS, read_sentences

UD_LABELS = [
    *["conj", "cc", "punct"] * 3,
    *["conj:and", "cc:preconj", "mark", "aux", "aux:pass", "cop"],
    *["fixed", "goeswith", "nsubj", "amod", "dep"],
]
NEW_LABELS = {
    "prague": ["first_cc", "first_cc:preconj", "first_punct"]
    + ["link_cc", "link_cc:preconj", "link_punct"],
    "row": ["inner_conj", "inner_conj:and", "link_cc", "link_cc:preconj", "link_punct"],
    "row_no_conj": ["inner_conj", "inner_conj:and"],
    "punct": ["base_mark", "base_punct"],
    "aux": ["main_aux", "main_aux:pass", "main_cop"],
}
every_scheme = pytest.mark.parametrize("name", SCHEME_NAMES)


def new_labels(name):
    return [label for choice in name.split("-") for label in NEW_LABELS.get(choice, [])]


def random_heads(rng):
    words = list(range(1, rng.randint(1, 16) + 1))
    rng.shuffle(words)
    heads = [0] * len(words)
    for position, word in enumerate(words[1:], 1):
        heads[word - 1] = rng.choice(words[:position])
    return heads


def random_projective_heads(rng):
    heads = [0] * rng.randint(1, 16)
    spans = [(1, len(heads), 0)]
    while spans:
        first, last, head = spans.pop()
        word = rng.randint(first, last)
        heads[word - 1] = head
        for start, end in ((first, word - 1), (word + 1, last)):
            while start <= end:
                cut = rng.choice([start, rng.randint(start, end)])
                spans.append((start, cut, word))
                start = cut + 1
    return heads


def random_labels(rng, heads, choices):
    return [rng.choice(choices) if head else "root" for head in heads]


def assert_well_formed(heads, labels, allowed):
    assert is_tree(heads)
    assert [label == "root" for label in labels] == [head == 0 for head in heads]
    assert set(labels) <= {"root", *allowed}


@every_scheme
def test_any_ud_tree_comes_back_exactly(name):
    rng = random.Random(name)
    for make_heads in (random_heads, random_projective_heads) * 250:
        heads = make_heads(rng)
        labels = random_labels(rng, heads, UD_LABELS)
        converted = to_scheme(name, heads, labels)
        assert_well_formed(*converted, UD_LABELS + new_labels(name))
        assert from_scheme(name, *converted) == (heads, labels)


@every_scheme
def test_any_predicted_tree_becomes_a_ud_tree(name):
    rng = random.Random(name)
    choices = ["root", *UD_LABELS, *new_labels(name) * 3]
    for _ in range(500):
        heads = random_heads(rng)
        labels = [rng.choice(choices) for _ in heads]
        assert_well_formed(*from_scheme(name, heads, labels), UD_LABELS)


@pytest.mark.parametrize("name", [name for name in SCHEME_NAMES if name.startswith("3_level")])
def test_function_word_heads_keep_a_tree_projective(name):
    rng = random.Random(name)
    choices = [label for label in UD_LABELS if label not in ("fixed", "goeswith")]
    for _ in range(300):
        heads = random_projective_heads(rng)
        assert is_projective(to_scheme(name, heads, random_labels(rng, heads, choices))[0])


@pytest.mark.parametrize("name", ["prague-punct-aux", "row-punct-aux"])
@pytest.mark.parametrize("shape", ["chain", "star"])
def test_the_longest_sentences_convert_quickly(name, shape):
    others = MAX_SENTENCE_WORDS - 1
    heads = [0, *(range(1, others + 1) if shape == "chain" else [1] * others)]
    start = time.process_time()
    for label in ["conj", "punct", "aux"]:
        labels = ["root"] + [label] * others
        assert from_scheme(name, *to_scheme(name, heads, labels)) == (heads, labels)
    for label in new_labels(name):
        assert_well_formed(*from_scheme(name, heads, [label] * len(heads)), UD_LABELS)
    assert time.process_time() - start < 2


def test_real_treebanks_come_back_exactly(shared_data):
    paths = sorted(shared_data.glob("ud/*/*-test.conllu"))
    assert paths
    for path in paths:
        for sentence in islice(read_sentences(path), 60):
            for name in SCHEME_NAMES:
                heads, labels = to_scheme(name, sentence.heads, sentence.labels)
                assert is_tree(heads)
                assert from_scheme(name, heads, labels) == (sentence.heads, sentence.labels)


def test_the_arguments_are_left_alone():
    heads, labels = [2, 0], ["aux", "root"]
    assert to_scheme("row-punct-aux", heads, labels) == ([0, 1], ["root", "main_aux"])
    assert (heads, labels) == ([2, 0], ["aux", "root"])


@pytest.mark.parametrize("convert", [to_scheme, from_scheme])
@pytest.mark.parametrize(
    ("name", "heads", "labels", "message"),
    [
        ("moscow", [0], ["root"], "unknown scheme 'moscow'.*ud, .*row_no_conj-punct-aux"),
        ("ud", [0, 1], ["root"], "2 heads but 1 labels"),
        ("ud", [0, 3], ["root", "dep"], "word 2: head 3 is out of range"),
        ("ud", [0, 0], ["root", "root"], "word 2: a second root"),
        ("ud", [2, 1], ["dep", "dep"], "cycle"),
        ("row-punct-main", [0, 1], ["root", "main_aux:pass"], "word 2: the label 'main_aux:pass'"),
    ],
)
def test_bad_input_is_refused(convert, name, heads, labels, message):
    with pytest.raises(InputError, match=message):
        convert(name, heads, labels)
