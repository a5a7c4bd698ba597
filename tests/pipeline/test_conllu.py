import conllu
import pytest
import spacy
from spacy.tokens import DocBin
from toy import doc_parse, rows, text_of, toy_treebank

from spacy_ensemble import InputError, from_conllu, parse_files, to_conllu

TEXT = " I saw  the man ov dog.\nThe dog likes the cats à park.\n\nI saw the cat."


def through_docbin(docs):
    data = DocBin(store_user_data=True, docs=docs).to_bytes()
    return list(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


@pytest.fixture
def parsed(nlp, tmp_path):
    (tmp_path / "doc.txt").write_text(TEXT, "utf-8")
    parse_files(nlp, tmp_path / "doc.txt", tmp_path / "doc.conllu", votes=True)
    return tmp_path / "doc.conllu"


def test_a_doc_is_written_as_parse_writes_its_text(nlp, parsed):
    doc = nlp(TEXT)
    for same in (doc, *through_docbin([doc])):
        assert to_conllu(same, votes=True) == parsed.read_text("utf-8")


def test_spans_unparsed_docs_and_many_docs_are_written(nlp, validate, tmp_path):
    (path := tmp_path / "out.conllu").write_text(
        to_conllu(nlp.pipe([TEXT, "", " ", TEXT])), "utf-8"
    )
    validate(path)
    last = to_conllu(list(nlp(TEXT).sents)[-1])
    assert "# text = I saw the cat.\n" in last and last.count("ArcConf") == 5
    assert "2\tbark\t_\t_\t_\t_\t_\t_\t_\t" in to_conllu(spacy.blank("en")("Dogs bark"))
    with pytest.raises(InputError, match="takes Docs"):
        to_conllu("Dogs bark")


@pytest.mark.parametrize("per_doc", [1, 2])
def test_docs_keep_text_ids_confidences_and_votes(parsed, per_doc):
    text = parsed.read_text("utf-8")
    lists = conllu.parse(text)
    for source in (parsed, [str(parsed)], text, text.replace("\n", "\r\n"), lists):
        docs = through_docbin(from_conllu(source, sentences_per_doc=per_doc))
        assert to_conllu(docs) == text
        assert " ".join(doc.text for doc in docs) == " ".join(TEXT.split())
        assert docs[0].user_data["sent_ids"] == ("doc-1-1", "doc-1-2")[:per_doc]
        assert docs[0][0]._.arc_confidence == float(lists[0][0]["misc"]["ArcConf"])
        assert docs[0][0]._.arc_votes["graph_parser"].label == "nsubj"
    assert from_conllu("") == []


def test_a_doc_has_the_spaces_of_the_text_comment():
    words = "1 I _ _ _ _ 2 nsubj _ _", "2 saw _ _ _ _ 0 root _ _", "3 it _ _ _ _ 2 obj _ _", ""
    for text, expected in (("I  saw\xa0it", "I  saw\xa0it"), ("other words", "I saw it")):
        (doc,) = from_conllu(given := rows(f"# text = {text}", *words))
        assert doc.text == expected and to_conllu(doc) == given


def test_docs_that_are_parsed_again_are_written_as_parse_writes_their_file(cli, nlp, toy_model):
    sentences = toy_treebank(5)
    for sentence in sentences:
        sentence.set_tree([-1] * len(sentence), "_" * len(sentence))
    given = "".join(sentence.to_conllu() for sentence in sentences)
    docs = list(nlp.pipe(from_conllu(given, nlp)))
    assert to_conllu(docs) == cli("parse", toy_model, "-", stdin=given).stdout


def test_edits_reach_the_rows(nlp):
    (sentence,) = toy_treebank(1)
    (doc,) = from_conllu(sentence.to_conllu())
    assert doc_parse(doc) == doc_parse(nlp(text_of([sentence]).strip()))
    doc[0].dep_ = "vocative"
    assert "\tvocative\t" in to_conllu(doc) and "toy-0" in to_conllu(doc)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    assert f"\n1\t{doc[0].text}\t" in to_conllu(doc)
