"""The recipes of spaCy's usage guides, on a trained pipeline and on one saved in format 1."""

import json
import pickle

import pytest
import spacy
from spacy import displacy
from spacy.cli.apply import apply
from spacy.cli.evaluate import evaluate
from spacy.language import Language
from spacy.matcher import DependencyMatcher, Matcher, PhraseMatcher
from spacy.tokens import Doc, DocBin
from toy import doc_parse

from spacy_ensemble.pipeline import arcs, loading, noun_chunks

TEXT = "I saw the old man with the telescope.  The dog likes the cats ov park à house."
OF_TOKENS = ["arc_confidence", "supertag", "ud_form", "ud_words", "arc_votes"]
EXTENSIONS = [*OF_TOKENS, "arcs", "tree_confidence"]


@pytest.fixture(scope="module", params=["toy_model", "format_1_model"])
def folder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder)


def values(doc, name):
    if name in OF_TOKENS:
        return [token._.get(name) for token in doc]
    return doc._.arcs if name == "arcs" else [sent._.tree_confidence for sent in doc.sents]


def through_json(doc, names):
    data = json.loads(json.dumps(doc.to_json(underscore=names)))
    return Doc(spacy.blank("en").vocab).from_json(data, validate=True)


def chunks(doclike):
    return [chunk.text for chunk in doclike.noun_chunks]


def test_without_the_blender_the_last_parser_writes_its_tree(nlp):
    with nlp.select_pipes(disable=["ensemble_blender"]):
        expected = nlp(TEXT)
    off = {"disable": ["ensemble_blender"]}
    docs = nlp(TEXT, **off), *nlp.pipe([TEXT], **off), *nlp.pipe([TEXT] * 2, n_process=2, **off)
    for doc in docs:
        assert doc.has_annotation("DEP", require_complete=True)
        assert doc_parse(doc) == doc_parse(expected)
        assert values(doc, "arc_confidence") == pytest.approx(values(expected, "arc_confidence"))


def test_components_run_one_by_one(nlp):
    doc = nlp.make_doc(TEXT)
    assert nlp.get_pipe("graph_parser")(doc).has_annotation("DEP")
    for _, component in nlp.pipeline:
        doc = component(doc)
    assert doc_parse(doc) == doc_parse(nlp(TEXT))


def test_a_parser_leaves_the_tree_to_the_blender_that_follows(folder):
    seen = []
    spy = f"spy_on_{folder.name}"
    Language.component(spy, func=lambda doc: seen.append(doc.has_annotation("DEP")) or doc)
    nlp = spacy.load(folder)
    nlp.add_pipe(spy, before="ensemble_blender")
    assert nlp(TEXT).has_annotation("DEP") and list(nlp.pipe([TEXT])) and seen == [False, False]


@pytest.mark.parametrize("name", EXTENSIONS)
def test_each_extension_goes_through_json(nlp, name):
    doc = nlp(TEXT)
    names = ["arc_confidence", name] if name == "tree_confidence" else [name]
    if name in ("arcs", "arc_votes"):
        names.append("ud_words")
    assert values(through_json(doc, names), name) == values(doc, name)
    for empty in (nlp(""), nlp(" "), nlp.make_doc("I saw")):
        assert through_json(empty, [name]).text == empty.text


def test_all_extensions_go_through_json_in_any_order(nlp):
    doc = nlp(TEXT)
    for names in (EXTENSIONS, EXTENSIONS[::-1]):
        copy = through_json(doc, names)
        assert all(values(copy, name) == values(doc, name) for name in EXTENSIONS)


def test_json_has_the_confidences_of_just_the_docs_tokens(nlp):
    doc = nlp(TEXT)
    part = doc[:9].as_doc(copy_user_data=True)
    with part.retokenize() as retokenizer:
        retokenizer.merge(part[2:5])
    data = part.to_json(underscore=["arc_confidence"])
    assert "underscore_span" not in data
    kept = [token for token in doc[:9] if not 2 <= token.i < 5]
    assert data["underscore_token"]["arc_confidence"] == [
        {"start": token.idx, "value": token._.arc_confidence} for token in kept
    ]


def test_spacy_evaluate_scores_every_layer_and_draws_trees(cli, folder, toy_files, tmp_path):
    cli("convert", toy_files.test, "-o", tmp_path / "test.spacy")
    scores = evaluate(str(folder), tmp_path / "test.spacy", displacy_path=tmp_path)
    for name in ("token_acc", "tag_acc", "pos_acc", "morph_acc", "lemma_acc", "sents_f", "dep_las"):
        assert scores[name] > 0.9, name
    assert "nsubj" in (tmp_path / "parses.html").read_text("utf-8")


def test_spacy_apply_writes_docs_with_confidences(folder, tmp_path):
    (tmp_path / "in.txt").write_text(TEXT, "utf-8")
    apply(tmp_path / "in.txt", tmp_path / "out.spacy", str(folder), "text", 1, 1)
    (doc,) = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert doc[0]._.arc_confidence > 0.5 and "the telescope" in chunks(doc)


def test_the_included_pipeline_can_be_a_member(folder, monkeypatch):
    monkeypatch.setattr(loading, "locate", {"en": folder}.get)
    nlp = spacy.blank("en")
    nlp.add_pipe("pipeline_parser", config={"model": "en"})
    assert nlp("I saw the dog.")[3].dep_ == "obj"


def test_no_vocabulary_grows_in_a_memory_zone(folder):
    nlp = spacy.blank("en")
    member = nlp.add_pipe("pipeline_parser", config={"model": str(folder)})
    sizes = []
    for number in range(3):
        with nlp.memory_zone():
            assert nlp(f"I saw the dog{number}x.")[0].dep_ == "nsubj"
        sizes.append([len(vocab.strings) for vocab in (nlp.vocab, member.inner.vocab)])
    assert sizes[1] == sizes[2]


def test_sourced_parsers_give_ud_chunks_from_other_processes(nlp):
    french = spacy.blank("fr")
    french.add_pipe("graph_parser", source=nlp)
    text = "I saw the old man with the telescope."
    for doc in french.pipe([text] * 2, n_process=2):
        assert chunks(doc[2:]) == chunks(doc)[1:] == ["the old man", "the telescope"]


def test_a_spans_chunks_are_those_of_the_doc_that_lie_in_it(nlp):
    doc = nlp(TEXT)
    for start in range(len(doc)):
        for end in range(start, len(doc) + 1):
            inside = [c for c in doc.noun_chunks if start <= c.start and c.end <= end]
            assert list(doc[start:end].noun_chunks) == inside


def test_loops_over_long_docs_read_each_doc_once(nlp, monkeypatch):
    docs, reads, visits = list(nlp.pipe([f"{TEXT} " * 100] * 2)), [], []
    words, heads_chunk = arcs.Words, noun_chunks._heads_chunk
    monkeypatch.setattr(arcs, "Words", lambda docs: reads.append(docs) or words(docs))
    monkeypatch.setattr(noun_chunks, "_heads_chunk", lambda t: visits.append(t) or heads_chunk(t))
    for one, other in zip(*docs, strict=True):
        head = one.doc._.arcs["graph_parser"].heads[one.i]
        assert other.is_space or head == other._.arc_votes["graph_parser"].head
    assert len(reads) == 2
    found = [chunk for sent in docs[0].sents for chunk in chunks(sent)]
    assert len(visits) == len(docs[0]) and found == chunks(docs[0])


def test_votes_that_were_read_still_disappear_after_an_edit(nlp):
    doc = nlp(f"{TEXT} " * 100)
    assert doc._.arcs and doc[0]._.arc_votes
    starts = doc.to_array("SENT_START")
    starts[-2] = 1
    doc.from_array(["SENT_START"], starts)
    assert not doc._.arcs and not doc[0]._.arc_votes


def test_matchers_find_words_tags_and_arcs(nlp):
    doc = nlp(" ".join(TEXT.split()))
    matcher, phrases = Matcher(nlp.vocab), PhraseMatcher(nlp.vocab, attr="LOWER")
    matcher.add(
        "A", [[{"LEMMA": "cat", "MORPH": "Number=Plur", "_": {"arc_confidence": {">": 0.5}}}]]
    )
    phrases.add("B", list(nlp.tokenizer.pipe(["THE DOG"])))
    assert [span.text for find in (matcher, phrases) for span in find(doc, as_spans=True)] == [
        "cats",
        "The dog",
    ]
    trees = DependencyMatcher(nlp.vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}
    thing = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "thing", "RIGHT_ATTRS": {"DEP": "obj"}}
    trees.add("C", [[verb, thing]])
    assert [doc[tokens[1]].text for _, tokens in trees(doc)] == ["man", "cats"]


def test_displacy_draws_sentences_and_merged_phrases(nlp):
    doc = nlp(TEXT)
    assert displacy.render(list(doc.sents)).count("<svg") == 2
    assert ">the old man<" in displacy.render(doc, options={"collapse_phrases": True})


def test_stock_components_go_before_and_after(folder):
    nlp = spacy.load(folder)
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": ["telescope"]})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PET", "pattern": [{"LEMMA": "cat"}]}])
    nlp.add_pipe("merge_noun_chunks")
    doc = nlp("I saw the man with the telescope The dog likes the cats")
    assert [sent.root.text for sent in doc.sents] == ["saw", "likes"]
    assert [entity.text for entity in doc.ents] == ["the cats"]
    assert not any(nlp.analyze_pipes()["problems"].values())


def test_given_words_contexts_and_copies_parse_alike(nlp):
    doc = nlp("I saw the dog.")
    given = nlp(Doc(nlp.vocab, [token.text for token in doc], [True] * 3 + [False] * 2))
    ((piped, context),) = nlp.pipe([(doc.text, {"id": 1})], as_tuples=True)
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    copies = pickle.loads(pickle.dumps(nlp))(doc.text), rebuilt(doc.text), doc.copy()
    for other in (given, piped, *copies):
        assert doc_parse(other) == doc_parse(doc) and other._.arcs.keys() == doc._.arcs.keys()
    assert context == {"id": 1}
