"""Documents in, JSONL and DocBins out, and the same in memory."""

import json
import random
import unicodedata

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from toy import doc_parse, text_of, toy_treebank

from spacy_ensemble import InputError, parse_files, to_conllu
from spacy_ensemble.experiments.parsing.texts import parse_inputs, read_document, read_text
from spacy_ensemble.treebank import Sentence, read_sentences
from spacy_ensemble.treebank.annotations import kept_sentences

RECORDS = [
    {"id": "http://a/b c", "text": " I saw the dog.\r\n\r\nThe man likes the cat à park.", "n": 1},
    {"id": 7, "text": "", "tokens": 0, "meta": {"tags": ["é"], "hash": 2**70}},
    {"id": 7, "text": "I saw the man ov dog.", "spans": [{"start": 0}]},
    {"text": "The dog likes the cats."},
]
IDS = ["http://a/b c", 7, 7, "in-4"]


@pytest.fixture
def records(tmp_path):
    (path := tmp_path / "in.jsonl").write_text("".join(json.dumps(r) + "\n" for r in RECORDS))
    return path


def lines_of(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def confidences(doc):
    return [token._.arc_confidence for token in doc]


def spelled_out(doc):
    return [word._replace(confidence=None) for token in doc for word in token._.ud_words]


def assert_right_offsets(sentences, text):
    for sentence in sentences:
        for row in (line.split("\t") for line in sentence.to_conllu().split("\n")):
            if "TokenRange=" in row[-1] and row[0][0] != "#":
                start, end = row[-1].split("TokenRange=")[1].split("|")[0].split(":")
                found = unicodedata.normalize("NFC", text[int(start) : int(end)])
                assert "".join(found.split()) == "".join(row[1].split())


def test_jsonl_gives_a_doc_for_each_record_with_its_fields(nlp, records, tmp_path):
    parse_files(nlp, records, tmp_path / "out.jsonl", votes=True)
    lines = lines_of(tmp_path / "out.jsonl")
    assert [line["id"] for line in lines] == IDS
    assert (lines[0]["n"], lines[1]["meta"], lines[1]["input_tokens"]) == (1, RECORDS[1]["meta"], 0)
    for line, record in zip(lines, RECORDS, strict=True):
        doc, expected = Doc(nlp.vocab).from_json(line), nlp(record["text"])
        assert doc.text == record["text"] and doc_parse(doc) == doc_parse(expected)
        assert confidences(doc) == pytest.approx(confidences(expected), abs=1e-3)
        assert list(doc._.arcs) == list(expected._.arcs)
        assert spelled_out(doc) == spelled_out(expected)


def test_records_become_documents_with_their_ids_and_offsets(nlp, validate, records, tmp_path):
    parse_files(nlp, records, output := tmp_path / "out.conllu")
    validate(output)
    sentences = list(read_sentences(output))
    assert [s.comment("newdoc id") for s in sentences] == ["http://a/b c", None, "7", "in-4"]
    assert "# newpar" in sentences[1].comments
    assert_right_offsets(sentences[:2], RECORDS[0]["text"])


def test_a_docbin_holds_all_that_conllu_does(cli, nlp, records, tmp_path):
    for name in ("out.spacy", "out.conllu"):
        parse_files(nlp, records, tmp_path / name)
    docs = list(DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab))
    assert [doc.text for doc in docs] == [record["text"] for record in RECORDS]
    assert [doc.user_data["fields"]["id"] for doc in docs] == IDS
    assert docs[3][0]._.arc_confidence > 0.5
    expected = (tmp_path / "out.conllu").read_text("utf-8")
    assert to_conllu(docs) == cli("convert", tmp_path / "out.spacy").stdout == expected


def test_the_fields_can_have_other_names(cli, toy_model):
    options = "--text-field", "body", "--id-field", "key", "--output-format", "jsonl"
    record = '{"key": "k", "body": "I saw the dog.", "text": "a title"}'
    line = json.loads(cli("parse", toy_model, "-", *options, stdin=record).stdout)
    assert (line["key"], line["text"], line["input_text"]) == ("k", "I saw the dog.", "a title")


def test_each_line_can_be_one_document(cli, toy_model):
    text = "I saw the dog. I saw the cat.\n\nThe dog likes the cats.\n"
    options = "--format", "documents", "--output-format", "jsonl"
    output = cli("parse", toy_model, "-", *options, stdin=text).stdout
    lines = list(map(json.loads, output.splitlines()))
    assert [(line["id"], len(line["sents"])) for line in lines] == [("stdin-1", 2), ("stdin-3", 1)]


def test_given_sentences_become_one_record_each(nlp, toy_files, tmp_path):
    parse_files(nlp, toy_files.test, tmp_path / "out.jsonl")
    found = [(line["id"], line["text"]) for line in lines_of(tmp_path / "out.jsonl")]
    gold = read_sentences(toy_files.test)
    assert found == [(s.comment("sent_id"), s.comment("text")) for s in gold]


def test_a_threshold_opens_heads_in_docs_too(nlp, records, tmp_path):
    parse_files(nlp, records, tmp_path / "out.jsonl", min_arc_confidence=1)
    assert {token["dep"] for token in lines_of(tmp_path / "out.jsonl")[0]["tokens"]} <= {"", "dep"}


def test_a_paragraph_opens_at_its_first_sentence_that_is_kept():
    sentences = toy_treebank(5)
    sentences[0].comments[:0] = ["# newdoc id = a", "# newpar id = 1"]
    sentences[1].comments[:0] = ["# newpar id = 2"]
    sentences[3].comments[:0] = ["# newdoc id = b"]
    sentences[4].comments[:0] = ["# newdoc id = c"]
    kept = kept_sentences(sentences, [False, False, True, False, True])
    assert [s.comments[:-2] for s in kept] == [
        ["# newdoc id = a", "# newpar id = 2"],
        ["# newdoc id = c"],
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"body": "a"}', "no field 'text' among body"),
        ('{"text": null}', "holds null"),
        ('{"text": "a"', "one JSON object on each line"),
        ('[{"text": "a"}]', "one JSON object on each line"),
        ('{"text": "a", "title": "\\ud83d"}', "half a character"),
    ],
)
def test_a_bad_record_is_named(nlp, tmp_path, line, cause):
    (path := tmp_path / "in.jsonl").write_text(f'{{"text": "\\ud83d\\udc4d"}}\n{line}\n')
    with pytest.raises(InputError, match=rf"in\.jsonl:2: .*{cause}"):
        parse_files(nlp, path, tmp_path / "out.jsonl")
    assert list(tmp_path.iterdir()) == [path]


def test_inputs_in_one_batch_come_out_as_their_files_do(nlp, tmp_path):
    trees = toy_treebank(6)
    inputs = {
        "text": f"\ufeff{text_of(trees[:3])}\r\n\r\n{text_of(trees[3:])}",
        "lines": "I saw the dog. I saw it.\nThe dog likes the cats",
        "tokens": "I saw the man ov dog .",
        "conll": "".join(map(Sentence.to_conllu, trees)),
    }
    chunks = [read_text(data, layout, layout) for layout, data in inputs.items()]
    too_long = read_text("dog " * 2001, "lines")
    *parses, error, nothing = parse_inputs(nlp, [*chunks, too_long, read_document(" ")])
    assert "doc:1: a sentence of 2001 words" in str(error) and nothing == []
    records = parse_inputs(nlp, chunks, output_format="jsonl")
    for (layout, data), sentences, found in zip(inputs.items(), parses, records, strict=True):
        (path := tmp_path / layout).write_bytes(data.encode())
        for name in ("out.conllu", "out.jsonl"):
            parse_files(nlp, path, tmp_path / name, input_format=layout)
        written = (tmp_path / "out.conllu").read_text("utf-8")
        assert "".join(map(Sentence.to_conllu, sentences)) == written
        assert [r["tokens"] for r in found] == [
            r["tokens"] for r in lines_of(tmp_path / "out.jsonl")
        ]


def awkward_text(rng):
    pieces = [
        *"the dog I ov à a\u0300 e\u0301 . . ! 。 12 500 # _ | = \u0338 \u0301 \u212b".split(),
        *"\u1100 \u1161 \u200b \u200d \ufeff \u202e \x01 \x7f ❤️ 👍🏿 狗 İ ﬁ SpaceAfter=No".split(),
        *"     \t\n\x0b\x0c\x1c\x85\xa0\u2000\u2028\u2029\u202f\u3000",
        "\n\n",
    ]

    def piece():
        anything = rng.choice([rng.randrange(0x20, 0xD800), rng.randrange(0xE000, 0x110000)])
        return rng.choice(pieces) if rng.random() < 0.9 else chr(anything)

    return "".join(piece() + " " * (rng.random() < 0.4) for _ in range(rng.randrange(1, 30)))


@pytest.mark.parametrize("layout", ["text", "lines", "tokens", "documents"])
@pytest.mark.parametrize("tokenizer", ["learned", "spacy"])
def test_any_text_gives_valid_conllu_with_right_offsets(
    toy_model, validate, tmp_path, layout, tokenizer
):
    nlp, rng = spacy.load(toy_model), random.Random(layout)
    if tokenizer == "spacy":
        nlp.tokenizer = spacy.blank("en", vocab=nlp.vocab).tokenizer
    text = "." + "\n".join(awkward_text(rng) for _ in range(150))
    (tmp_path / "in").write_bytes(text.encode())
    parse_files(nlp, tmp_path / "in", output := tmp_path / "out.conllu", input_format=layout)
    validate(output)
    sentences = list(read_sentences(output))
    written, given = ("".join(t.split()) for t in (text_of(sentences), text))
    assert unicodedata.normalize("NFC", written) == unicodedata.normalize("NFC", given)
    for sentence in sentences:
        line = int(sentence.comment("sent_id").split("-")[1])
        assert_right_offsets(
            [sentence], text.split("\n")[line - 1] if layout == "documents" else text
        )
