import conllu
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import toy_treebank
from udapi.core.document import Document
from udapi.tool.udpipeonline import UDPipeOnline

TEXT = "The man saw the dog ov park. I likes the old cat à house.\n\nThe bird finds the book.\n"
MESSY = (
    "\ufeff  The man saw\r\nthe dog ov café.  I likes\tthe 🙂 | cat.\r\n\r\n\xa0The a\\s bird.\r"
)
ALL = {"tokenizer": "", "tagger": "", "parser": ""}
GOLD = "".join(sentence.to_conllu() for sentence in toy_treebank(5))


@pytest.fixture
def process(client):
    def run(data, **parameters):
        reply = client.post("/process", data={"data": data, **parameters})
        assert reply.status_code == 200, reply.text
        return reply.json()["result"]

    return run


def column(result, name):
    sentences = conllu.parse(result)
    return [word[name] for words in sentences for word in words if isinstance(word["id"], int)]


def test_models_are_listed_and_found_by_the_start_of_their_name(client):
    assert client.get("/models").json() == {
        "models": {"toy-1.0": ["tokenizer", "tagger", "parser"]},
        "default_model": "toy-1.0",
    }
    reply = client.get("/process", params={"data": "", "model": "toy", **ALL}).json()
    assert reply.pop("acknowledgements") and reply == {"model": "toy-1.0", "result": ""}


def test_replies_equal_what_parse_writes(process, parse_file):
    as_parse = {**ALL, "tokenizer": "ranges;normalized_spaces"}
    assert process(TEXT, **as_parse) == parse_file(TEXT)
    as_parse["tokenizer"] += ";presegmented"
    assert process(TEXT, **as_parse) == parse_file(TEXT, input_format="lines")
    assert process(GOLD, tagger="", parser="") == parse_file(GOLD, "doc.conllu")


def test_every_way_of_sending_gives_the_same(client, process):
    text = "The man saw the café."
    fields = {"data": text, **ALL}
    form = {"content-type": "application/x-www-form-urlencoded"}
    replies = [
        client.get("/process", params=fields),
        client.post("/process", params=ALL, data={"data": text}),
        client.post("/process", files={name: (None, value) for name, value in fields.items()}),
        client.post("/process", data=ALL, files={"data": ("input.txt", text.encode())}),
        client.post("/process", content=f"tokenizer&tagger&parser&data={text}", headers=form),
    ]
    assert {reply.json()["result"] for reply in replies} == {process(text, **ALL)}
    assert "café" in replies[-1].json()["result"]


def test_each_step_is_switched_on_by_its_presence(process):
    bare = process(TEXT, tokenizer="", parser="none")
    assert set(column(bare, "upos")) == {"_"} and set(column(bare, "head")) == {None}
    assert "Conf" not in bare and "confidence" not in bare and "TokenRange" not in bare
    tagged = process(TEXT, tokenizer="", tagger="")
    assert "NOUN" in column(tagged, "upos") and set(column(tagged, "head")) == {None}
    assert process(bare, tagger="") == tagged
    assert column(process(tagged, parser=""), "head") == column(process(TEXT, **ALL), "head")


def test_what_was_not_asked_for_stays_as_given(process):
    odd = GOLD.replace("\tNOUN\t", "\tSYM\t").replace("\tdet\t", "\tclf\t")
    assert process(odd) == odd
    parsed, tagged = process(odd, parser=""), process(odd, tagger="")
    assert "SYM" in column(parsed, "upos") and "clf" not in column(parsed, "deprel")
    assert "SYM" not in column(tagged, "upos") and "clf" in column(tagged, "deprel")


@pytest.mark.parametrize("options", ["ranges", "ranges;presegmented"])
def test_ranges_and_spaces_refer_to_the_text_as_sent(process, options):
    result = process(MESSY, tokenizer=options)
    rows = [line.split("\t") for line in result.split("\n") if "TokenRange" in line]
    for row in rows:
        start, end = map(int, row[9].split("TokenRange=")[1].split("|")[0].split(":"))
        assert MESSY[start:end] == row[1]
    assert len(rows) > 12 and r"SpacesAfter=\r\n\r\n" in result
    assert process(result, output="plaintext") == MESSY
    assert "Spaces" not in process(MESSY, tokenizer="normalized_spaces")


def test_the_default_output_is_valid(process, validate, tmp_path):
    for data, parameters in ((TEXT + " I  saw\tit.", ALL), ("I saw\nit", {"input": "horizontal"})):
        result = process(data, **{"tagger": "", "parser": "", **parameters})
        (tmp_path / "reply.conllu").write_text(result, encoding="utf-8")
        validate(tmp_path / "reply.conllu")


def test_given_words_go_in_and_out(process):
    horizontal, vertical = "I saw New\xa0York ov\nIt .\n", "I\nsaw\nNew York\nov\n\nIt\n.\n\n"
    assert process(horizontal, input="horizontal", output="vertical") == vertical
    with_tags = vertical.replace("saw\n", "saw\tVERB\r\n").rstrip()
    assert process(with_tags, input="vertical", parser="", output="horizontal") == horizontal
    lines = process(TEXT, tokenizer="presegmented", output="plaintext=normalized_spaces")
    assert lines == TEXT.replace("\n\n", "\n")
    assert process(TEXT, tokenizer="", output="horizontal=paragraphs").count("\n\n") == 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"tokenizer": ""}, "'data' is required"),
        ({"data": "a", "model": "/tmp"}, "does not exist; choose from toy-1.0"),
        ({"data": "a", "input": "xml"}, "unknown input"),
        ({"data": "a", "tokenizer": "", "output": "matxin"}, "unknown output"),
        ({"data": "Plain text.", "parser": ""}, "doc:1"),
        ({"data": "a\n" + "a " * 2001, "input": "horizontal"}, "doc:2: a sentence of 2001 words"),
        ({"data": "a " * 2001, "tokenizer": "presegmented"}, "over the limit of 2000"),
    ],
)
def test_errors_are_plain_text(client, parameters, message):
    reply = client.post("/process", data=parameters)
    assert reply.status_code == 400 and reply.headers["content-type"].startswith("text/plain")
    assert message in reply.text


def test_bytes_that_are_not_utf8_are_refused(client):
    for reply in (
        client.get("/process?tokenizer&data=caf%E9"),
        client.post("/process?tokenizer", files={"data": (None, b"caf\xe9")}),
    ):
        assert (reply.status_code, reply.text) == (400, "the request is not in UTF-8\n")


def test_udapis_client_works_unchanged(client, process, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    udpipe = UDPipeOnline("toy", server=str(client.base_url).rstrip("/"))
    assert udpipe.list_models() == ["toy-1.0"]
    sentences = ["The man saw the dog ov park.", "I likes the cat."]
    assert udpipe.segment_text(" ".join(sentences)) == sentences
    multipart = udpipe.perform_request({"data": "The café saw I.", **ALL})
    assert multipart == process("The café saw I.", **ALL)

    document = Document()
    for sentence in sentences:
        document.create_bundle().create_tree().text = sentence
    udpipe.process_document(document)
    tree = next(document.trees)
    arcs = [(node.parent.ord, node.deprel, node.upos) for node in tree.descendants]
    assert [token.form for token in tree.multiword_tokens] == ["ov"]
    assert [node.form for node in tree.children] == ["saw"]
    tree.flatten()
    udpipe.tag_parse_tree(tree)
    assert [(node.parent.ord, node.deprel, node.upos) for node in tree.descendants] == arcs


@given(
    st.text() | st.text("aI ov.\n\r\t\xa0\u2028\x1c\x85\ufeff\u0301#_|\\1-"),
    st.sampled_from(["", "presegmented", "ranges"]),
)
@settings(max_examples=150)
def test_any_text_comes_back_exactly(client, text, options):
    parameters = {"data": text, "tokenizer": options, "parser": "", "output": "plaintext"}
    reply = client.post("/process", data=parameters)
    if "\0" in text:
        assert reply.status_code == 400
    elif reply.json()["result"]:
        assert reply.json()["result"] == text
    else:
        assert not text.removeprefix("\ufeff").strip()
