"""The paper's rules, on sentences small enough to check by hand.

A tree is written as `word>head:label` for each word; the words of a sentence all differ.
"""

import pytest

from spacy_ensemble.schemes import SCHEME_NAMES, construction_words, from_scheme, to_scheme

THREE = "ham>^:root ,>eggs:punct eggs>ham:conj and>tea:cc tea>ham:conj"
TWO_SEPARATORS = "ham>^:root ,>tea:punct and>tea:cc tea>ham:conj"
PAIRED = "both>ham:cc:preconj ham>^:root and>tea:cc tea>ham:conj"
NESTED = "ham>^:root and>tea:cc tea>ham:conj or>milk:cc milk>tea:conj"
FLAT = "ham>^:root and>tea:cc tea>ham:conj or>milk:cc milk>ham:conj"
SHARED = "old>men:amod men>^:root and>boys:cc boys>men:conj there>men:advmod"
CHAIN = "it>seen:nsubj may>seen:aux have>seen:aux been>seen:aux:pass well>seen:advmod seen>^:root"
COPULA = "she>cook:nsubj is>cook:cop a>cook:det cook>^:root"
CLAUSE = "go>^:root ,>rains:punct if>rains:mark it>rains:nsubj rains>go:advcl .>go:punct"
ALL_THREE = (
    "we>won:nsubj have>won:aux won>^:root ,>left:punct and>left:cc "
    "they>left:nsubj had>left:aux left>won:conj .>won:punct"
)


def forms_of(text):
    return [item.partition(">")[0] for item in text.split()]


def tree(text):
    numbers = {form: number for number, form in enumerate(["^", *forms_of(text)])}
    arcs = [item.partition(">")[2].split(":", 1) for item in text.split()]
    return [numbers[head] for head, _ in arcs], [label for _, label in arcs]


SHAPES = {
    "three conjuncts, Prague: the first separator is the head": (
        "prague-content-main",
        THREE,
        "ham>,:first_punct ,>^:root eggs>,:conj and>,:link_cc tea>,:conj",
    ),
    "three conjuncts, ROW": (
        "row-content-main",
        THREE,
        "ham>^:root ,>ham:link_punct eggs>,:conj and>eggs:link_cc tea>and:conj",
    ),
    "three conjuncts, ROW_NO_CONJ": (
        "row_no_conj-content-main",
        THREE,
        "ham>^:root ,>eggs:punct eggs>ham:conj and>tea:cc tea>eggs:conj",
    ),
    "separators are no punctuation phrase": ("3_level-punct-main", THREE, THREE),
    "Prague prefers the conjunction to the comma": (
        "prague-content-main",
        TWO_SEPARATORS,
        "ham>and:first_cc ,>and:link_punct and>^:root tea>and:conj",
    ),
    "ROW chains both separators": (
        "row-content-main",
        TWO_SEPARATORS,
        "ham>^:root ,>ham:link_punct and>,:link_cc tea>and:conj",
    ),
    "a leading conjunction, Prague": (
        "prague-content-main",
        PAIRED,
        "both>and:cc:preconj ham>and:first_cc and>^:root tea>and:conj",
    ),
    "a leading conjunction, ROW": (
        "row-content-main",
        PAIRED,
        "both>ham:cc:preconj ham>^:root and>ham:link_cc tea>and:conj",
    ),
    "nested, Prague": (
        "prague-content-main",
        NESTED,
        "ham>and:first_cc and>^:root tea>or:first_cc or>and:conj milk>or:conj",
    ),
    "nested, ROW": (
        "row-content-main",
        NESTED,
        "ham>^:root and>ham:link_cc tea>and:conj or>tea:link_cc milk>or:inner_conj",
    ),
    "nested, ROW_NO_CONJ": (
        "row_no_conj-content-main",
        NESTED,
        "ham>^:root and>tea:cc tea>ham:conj or>milk:cc milk>tea:inner_conj",
    ),
    "flat, ROW_NO_CONJ": ("row_no_conj-content-main", FLAT, NESTED),
    "Prague gives the head what follows the coordination": (
        "prague-content-main",
        SHARED,
        "old>men:amod men>and:first_cc and>^:root boys>and:conj there>and:advmod",
    ),
    "Prague with no separator": (
        "prague-content-main",
        "ham>^:root tea>ham:conj",
        "ham>^:root tea>ham:conj",
    ),
    "a fixed expression moves as one word": (
        "prague-content-main",
        "ham>^:root rather>tea:cc than>rather:fixed tea>ham:conj",
        "ham>rather:first_cc rather>^:root than>rather:fixed tea>rather:conj",
    ),
    "the first auxiliary heads the chain": (
        "3_level-content-aux",
        CHAIN,
        "it>may:nsubj may>^:root have>may:aux been>may:aux:pass well>seen:advmod seen>may:main_aux",
    ),
    "a nominal keeps its own modifiers": (
        "3_level-content-aux",
        COPULA,
        "she>is:nsubj is>^:root a>cook:det cook>is:main_cop",
    ),
    "an auxiliary with dependents is passed over": (
        "3_level-content-aux",
        "can>go:aux and>will:cc will>can:conj go>^:root",
        "can>go:aux and>will:cc will>can:conj go>^:root",
    ),
    "the subordinator, or else the first punctuation mark, is the head": (
        "3_level-punct-main",
        CLAUSE,
        "go>.:base_punct ,>if:punct if>go:advcl it>rains:nsubj rains>if:base_mark .>^:root",
    ),
    "a quote opens the conjunct, not the coordination": (
        "row-punct-main",
        "ham>^:root and>tea:cc «>tea:punct tea>ham:conj »>tea:punct",
        "ham>^:root and>ham:link_cc «>and:conj tea>«:base_punct »>«:punct",
    ),
    "all three rewrites": (
        "prague-punct-aux",
        ALL_THREE,
        "we>have:nsubj have>and:first_cc won>have:main_aux ,>and:link_punct and>.:base_punct "
        "they>had:nsubj had>and:conj left>had:main_aux .>^:root",
    ),
}


@pytest.mark.parametrize(("name", "ud", "expected"), SHAPES.values(), ids=SHAPES)
def test_shape(name, ud, expected):
    assert to_scheme(name, *tree(ud)) == tree(expected)
    assert from_scheme(name, *tree(expected)) == tree(ud)


def test_the_sixteen_schemes_differ_and_the_first_is_ud():
    ud = tree(ALL_THREE.replace(" .>", " or>quit:cc quit>won:conj .>"))
    converted = [to_scheme(name, *ud) for name in SCHEME_NAMES]
    assert len(set(map(repr, converted))) == 16
    assert converted[0] == to_scheme("ud", *ud) == ud


@pytest.mark.parametrize(
    ("name", "predicted", "expected"),
    [
        (
            "prague-content-main",
            "ham>and:first_cc and>^:root tea>and:first_cc",
            "ham>^:root and>tea:cc tea>ham:conj",
        ),
        ("row-content-main", "ham>^:root and>ham:link_cc", "ham>^:root and>ham:cc"),
        (
            "3_level-content-aux",
            "is>^:main_cop big>is:main_cop red>is:main_cop now>is:root",
            "is>big:cop big>^:root red>big:dep now>big:dep",
        ),
    ],
)
def test_a_parsers_mistakes_are_repaired(name, predicted, expected):
    assert from_scheme(name, *tree(predicted)) == tree(expected)


@pytest.mark.parametrize(
    ("text", "construction", "members", "dependents"),
    [
        (SHARED, "coordination", "men and boys", "there"),
        (ALL_THREE, "coordination", "won , and left", ""),
        (ALL_THREE, "punctuation", "won .", ""),
        (ALL_THREE, "auxiliary", "have won had left", "we they"),
        (CHAIN, "auxiliary", "may have been seen", "it"),
        (CLAUSE, "punctuation", "go , if rains .", ""),
        ("well>go:discourse ,>go:punct we>go:nsubj go>^:root", "punctuation", ", go", "well"),
        (COPULA, "coordination", "", ""),
    ],
)
def test_construction_words(text, construction, members, dependents):
    found = construction_words(*tree(text))[construction]
    assert found.members == [form in members.split() for form in forms_of(text)]
    assert found.dependents == [form in dependents.split() for form in forms_of(text)]
