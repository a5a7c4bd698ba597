"""What a trained pipeline does with all kinds of Docs."""

import pickle
import random
import subprocess
import sys

import pytest
import spacy
from spacy import displacy
from spacy.language import Language
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from toy import NOUNS, doc_parse, is_tree, random_heads

from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.arcs import add_vote

TEXT = "I saw the man with the telescope. The dog likes the cats."
PARSERS = ["graph_parser", "transition_parser", "second_graph_parser"]


def everything(doc):
    confidences = [token._.arc_confidence and round(token._.arc_confidence, 4) for token in doc]
    return doc_parse(doc), confidences, {name: vote.heads for name, vote in doc._.arcs.items()}


def assert_well_formed(doc):
    for sent in doc.sents:
        assert is_tree([0 if t.head == t else t.head.i - sent.start + 1 for t in sent])
        assert all(sent.start <= t.head.i < sent.end for t in sent)
        assert [t.dep_ == "ROOT" for t in sent] == [t.head == t for t in sent]
        assert all(t.is_space for t in sent) or not any(t.head.is_space for t in sent)


def test_raw_text_gets_all_the_usual_annotations(nlp):
    doc = nlp(TEXT)
    assert [sent.root.text for sent in doc.sents] == ["saw", "likes"]
    cats = doc[-2]
    assert (cats.pos_, cats.tag_, str(cats.morph), cats.lemma_) == (
        "NOUN",
        "NO",
        "Number=Plur",
        "cat",
    )
    assert (cats.dep_, cats._.supertag) == ("obj", "obj/L+L")
    assert [chunk.text for chunk in doc[:8].noun_chunks] == ["I", "the man", "the telescope"]
    assert list(doc._.arcs) == ["supertagger", *PARSERS]
    assert cats._.arc_votes["transition_parser"].head == cats.head.i
    assert cats._.arc_votes["supertagger"].direction == "left"
    assert 0.9 < cats._.arc_confidence <= 1 and 0.9 < doc[:8]._.tree_confidence <= 1
    matcher = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "see"}}
    matcher.add(
        "x",
        [
            [
                verb,
                {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "o", "RIGHT_ATTRS": {"DEP": "obj"}},
            ]
        ],
    )
    assert matcher(doc)[0][1] == [1, 3]
    assert "obl" in displacy.render(doc)


def test_multiword_tokens_leave_the_text_alone(nlp):
    text = "I saw the dog ov man à park."
    doc = nlp(text)
    assert doc.text == text
    assert [(t.text, t._.ud_form) for t in doc if t._.ud_form] == [
        ("ov", "of the"),
        ("à", "at the"),
    ]
    assert doc[-3].head.text == "park"
    assert_well_formed(doc)


def test_empty_docs_and_batch_neighbours_change_nothing(nlp):
    docs = list(nlp.pipe(["", TEXT, "", " \n", "the dog " * 150]))
    assert len(docs[0]) == len(docs[2]) == len(nlp("")) == 0
    assert everything(docs[1]) == everything(nlp(TEXT))
    assert doc_parse(docs[3]) == doc_parse(nlp(" \n")) == [(0, "ROOT")]


def test_whitespace_changes_no_arc(nlp):
    def arcs(doc):
        return [(t.text, t.head.text, t.dep_, t._.arc_confidence) for t in doc if not t.is_space]

    spaced = nlp("\n " + TEXT.replace(" the ", "  the\n\t").replace(". ", ".\n") + " \n")
    assert arcs(spaced) == arcs(nlp(TEXT))
    assert_well_formed(spaced)


def test_random_docs_obey_preset_boundaries_and_parse_the_same_twice(nlp):
    rng = random.Random(0)
    docs, presets = [], []
    for _ in range(150):
        words = rng.choices(
            [*NOUNS, "saw", "The", ".", " ", "\n", "木", "😀"], k=rng.randint(1, 30)
        )
        presets.append(
            [True, *rng.choices([True, False, None], [1, 4, rng.choice([0, 9])], k=len(words) - 1)]
        )
        docs.append(Doc(nlp.vocab, words, sent_starts=list(presets[-1])))
    for doc, preset in zip(nlp.pipe(docs), presets, strict=True):
        assert_well_formed(doc)
        assert all(given in (None, t.is_sent_start) for t, given in zip(doc, preset, strict=True))
        first = everything(doc)
        assert everything(nlp(doc)) == first


def test_an_earlier_parse_and_its_tags_do_not_leak(nlp):
    words = TEXT.split()[:7]
    parsed = Doc(nlp.vocab, words, heads=[6] * 7, deps=["x"] * 7, pos=["X"] * 7)
    fresh = Doc(nlp.vocab, words, sent_starts=[True] + [False] * 6)
    assert everything(nlp(parsed)) == everything(nlp(fresh))


def test_crossing_arcs_give_the_right_sentences_children_and_subtrees():
    rng, blank = random.Random(0), spacy.blank("en")
    blank.add_pipe("ensemble_blender")
    for _ in range(60):
        sizes, heads = [rng.randint(1, 60) for _ in range(3)], []
        for size in sizes:
            start = len(heads)
            heads += [start + (h - 1 if h else w) for w, h in enumerate(random_heads(rng, size))]
        doc = Doc(blank.vocab, ["a"] * len(heads))
        add_vote(doc, "mine", heads, ["obj"] * len(heads))
        doc = blank(doc)
        assert [t.head.i for t in doc] == heads and [len(sent) for sent in doc.sents] == sizes
        for token in doc:
            assert {c.i for c in token.children} == {t.i for t in doc if t.head == token != t}
        assert all({t.i for t in s.root.subtree} == set(range(s.start, s.end)) for s in doc.sents)


def test_each_doc_of_a_batch_keeps_its_sentences_whichever_way_its_arcs_lead():
    blank, size = spacy.blank("en"), 80
    blank.add_pipe("ensemble_blender")
    to_and_fro = [size - 1 - word if 2 * word < size else size - word for word in range(size)]
    rightwards = [min(word + 2, size - 1) for word in range(size)]
    docs = []
    for trees in ([rightwards] * 2, [rightwards, to_and_fro], [to_and_fro, rightwards]):
        docs.append(Doc(blank.vocab, ["a"] * 2 * size))
        heads = [*trees[0], *(size + head for head in trees[1])]
        add_vote(docs[-1], "mine", heads, ["obj"] * len(heads))
    assert [list(map(len, doc.sents)) for doc in blank.pipe(docs)] == [[size, size]] * 3


def test_parse_votes_and_confidences_survive_storage(nlp):
    doc = nlp(TEXT + " I saw the dog à park.")
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    vocab = spacy.blank("en").vocab
    for copy in (
        next(DocBin(store_user_data=True).from_bytes(stored).get_docs(vocab)),
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
    ):
        assert everything(copy) == everything(doc)
        assert everything(nlp.get_pipe("ensemble_blender")(copy)) == everything(doc)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_two_processes_give_the_same_result(toy_model, tmp_path, method):
    (tmp_path / "run.py").write_text(f"""
import multiprocessing, sys, spacy, torch
if __name__ == "__main__":
    multiprocessing.set_start_method("{method}")
    torch.set_num_threads(2)
    torch.ones(600, 600) @ torch.ones(600, 600)
    nlp = spacy.load(sys.argv[1])
    def show(doc):
        return [(t.head.i, t.dep_, round(t._.arc_confidence, 4), len(t._.arc_votes)) for t in doc]
    expected = show(nlp({TEXT!r}))
    docs = nlp.pipe([{TEXT!r}] * 6, n_process=2, batch_size=2)
    assert list(map(show, docs)) == [expected] * 6
""")
    result = subprocess.run(
        [sys.executable, tmp_path / "run.py", toy_model],
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert (result.returncode, result.stderr) == (0, "")


def test_confidences_follow_their_tokens_and_stale_votes_are_hidden(nlp):
    doc = nlp(TEXT)
    confidences = [token._.arc_confidence for token in doc]
    assert len(doc[0]._.arc_votes) == 4
    part, joined = doc[8:].as_doc(copy_user_data=True), Doc.from_docs([doc, doc])
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    assert [token._.arc_confidence for token in part] == confidences[8:]
    assert [token._.arc_confidence for token in joined] == confidences * 2
    assert [token._.arc_confidence for token in doc] == [*confidences[:2], None, *confidences[4:]]
    for changed in (doc, part, joined):
        assert changed._.arcs == {} == changed[0]._.arc_votes
        with pytest.raises(InputError, match="no parser's vote"):
            nlp.get_pipe("ensemble_blender")(changed)


def test_votes_are_hidden_once_a_sentence_is_cut_elsewhere(nlp):
    doc = nlp(TEXT)
    assert doc[2]._.arc_votes["graph_parser"].head == 3
    doc[5].head, doc[5].dep_ = doc[5], "ROOT"
    assert doc[2]._.arc_votes == {}


def given_sentence(nlp, size):
    return Doc(nlp.vocab, (NOUNS * size)[:size], sent_starts=[True] + [False] * (size - 1))


def test_long_input_is_parsed_split_or_refused(nlp):
    docs = list(nlp.pipe([TEXT] * 25 + [given_sentence(nlp, 1200)] + [TEXT] * 25))
    assert len(list(docs[25].sents)) == 1
    assert_well_formed(docs[25])
    assert max(map(len, nlp("dog " * 3000).sents)) <= 200
    with pytest.raises(InputError, match="2001 words is over the limit"):
        nlp(given_sentence(nlp, 2001))


def test_an_error_handler_loses_only_the_faulty_doc(toy_model):
    nlp = spacy.load(toy_model)
    nlp.set_error_handler(lambda *_: None)
    assert [len(doc) for doc in nlp.pipe([TEXT, given_sentence(nlp, 2001), "I saw"])] == [14, 2]


def test_components_that_share_a_batch_give_what_they_give_apart(nlp):
    texts = [TEXT, "", " The dog\n\nsaw  the cats ov park à house. ", "I saw", " "]
    apart = [nlp.make_doc(text) for text in texts]
    for _, component in nlp.pipeline:
        apart = list(component.pipe(apart))
    for options in ({}, {"component_cfg": {"ensemble_blender": {"batch_size": 2}}}):
        for doc, expected in zip(nlp.pipe(texts, batch_size=3, **options), apart, strict=True):
            assert everything(doc) == everything(expected)
            assert [token.lemma_ for token in doc] == [token.lemma_ for token in expected]


@Language.component("merge_the_first_two")
def merge_the_first_two(doc):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    return doc


def test_a_users_component_between_ours_may_change_the_tokens(toy_model):
    nlp = spacy.load(toy_model)
    nlp.add_pipe("merge_the_first_two", before="treebank_lemmatizer")
    (doc,) = nlp.pipe([TEXT])
    assert doc[0].text == "I saw"
    assert [token.lemma_ for token in doc] == [token.lemma_ for token in nlp(TEXT)]
