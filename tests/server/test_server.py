import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from toy import text_of, toy_treebank

from spacy_ensemble.server import batching

TEXTS = [text_of([sentence]).strip() for sentence in toy_treebank(12)]


def parse(client, *texts):
    return client.post("/parse", json={"texts": texts})


def rounded(text):
    """A batch's shape can change the last bit of a sum."""
    return json.loads(text, parse_float=lambda digits: pytest.approx(float(digits), abs=1e-4))


@pytest.fixture
def gate(monkeypatch):
    """Holds the parsing thread until `open` is set, and notes each batch's number of requests."""
    gate = SimpleNamespace(open=threading.Event(), batches=[])
    parse_inputs = batching.parse_inputs

    def held(nlp, inputs, **options):
        gate.batches.append(len(inputs))
        assert gate.open.wait(60)
        if any("crash" in item.text for items in inputs for item in items):
            raise RuntimeError(inputs[0][0].text)
        return parse_inputs(nlp, inputs, **options)

    monkeypatch.setattr(batching, "parse_inputs", held)
    yield gate
    gate.open.set()


def wait_for_queue(client, length):
    deadline = time.monotonic() + 60
    while client.get("/health").json()["queue"] != length:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_json_equals_what_parse_writes(client, parse_file):
    texts = [*TEXTS[:3], " ".join(TEXTS)]
    lines = parse_file("\n".join(texts), output="parsed.jsonl", input_format="documents")
    reply = parse(client, *texts).json()
    assert reply == {"model": "toy-1.0", "docs": list(map(rounded, lines.splitlines()))}
    assert "arc_confidence" in json.dumps(reply["docs"][0])


def test_each_text_gets_a_document_with_exactly_that_text(client):
    texts = ["", " \r\n", " I saw\r\nit. "]
    assert [doc["text"] for doc in parse(client, *texts).json()["docs"]] == texts
    assert parse(client).json()["docs"] == []


@pytest.mark.parametrize(
    "body", ['{"text": "a"}', '{"texts": [1]}', "{", b"\xe9", '{"texts": ["\\ud800"]}']
)
def test_faulty_json_is_a_plain_400(client, body):
    reply = client.post("/parse", content=body, headers={"content-type": "application/json"})
    assert reply.status_code == 400 and reply.headers["content-type"].startswith("text/plain")


def test_requests_that_wait_share_a_batch_and_get_their_own_replies(client, gate):
    with ThreadPoolExecutor(len(TEXTS)) as pool:
        replies = [pool.submit(parse, client, text) for text in TEXTS]
        wait_for_queue(client, len(TEXTS))
        gate.open.set()
    assert sum(gate.batches) == len(TEXTS) and len(gate.batches) <= 2
    for text, reply in zip(TEXTS, replies, strict=True):
        assert reply.result().json() == rounded(parse(client, text).text)


def test_a_long_request_is_parsed_in_parts(client, gate, monkeypatch):
    gate.open.set()
    whole = parse(client, *TEXTS).text
    monkeypatch.setattr(batching, "_BATCH_WORDS", 20)
    assert parse(client, *TEXTS).json() == rounded(whole) and len(gate.batches) > 3


def test_a_crash_spares_the_batch_and_logs_no_text(client, gate, caplog):
    with ThreadPoolExecutor(4) as pool:
        replies = [pool.submit(parse, client, text) for text in (*TEXTS[:3], "crash SECRET")]
        wait_for_queue(client, 4)
        gate.open.set()
    assert [reply.result().status_code for reply in replies] == [200, 200, 200, 500]
    assert "RuntimeError" in caplog.text and "SECRET" not in caplog.text


def test_a_full_queue_refuses_at_once_and_recovers(start, gate):
    client = start(max_queue=2)
    with ThreadPoolExecutor(2) as pool:
        held = [pool.submit(parse, client, text) for text in TEXTS[:2]]
        wait_for_queue(client, 2)
        refused = parse(client, "One more.")
        gate.open.set()
    assert refused.status_code == 503 and "retry-after" in refused.headers
    assert {reply.result().status_code for reply in held} == {200}
    assert parse(client, "One more.").status_code == 200


def test_a_body_over_the_limit_is_refused_however_it_comes(start):
    client = start(max_body=1000)
    for reply in (
        parse(client, "a" * 1000),
        client.post("/process", content=iter([b"data=" + b"a" * 600] * 2)),
        client.get("/process", params={"data": "a" * 1000}),
    ):
        assert reply.status_code == 413 and "1,000 bytes" in reply.text


def test_other_sites_need_the_option(client, start):
    site = {"origin": "https://app.test"}
    refused = client.get("/models", headers=site)
    assert refused.status_code == 403 and "access-control-allow-origin" not in refused.headers
    assert client.get("/models", headers={"host": "app.test:8000"}).status_code == 403
    assert client.get("/models", headers={"origin": str(client.base_url).rstrip("/")}).is_success

    client = start(origins=("https://app.test",), is_local=True)
    asking = {
        "access-control-request-method": "POST",
        "access-control-request-headers": "content-type",
    }
    for reply in (
        client.options("/parse", headers=site | asking),
        client.get("/models", headers=site),
    ):
        assert reply.is_success and reply.headers["access-control-allow-origin"] == site["origin"]
    assert client.get("/models", headers={"host": "app.test"}).is_success
    assert client.get("/models", headers={"origin": "https://other.test"}).status_code == 403


def test_a_clients_words_do_not_stay_in_the_vocabulary(client, served_nlp):
    parse(client, *TEXTS)
    before = len(list(served_nlp.vocab)), len(served_nlp.vocab.strings)
    parse(client, "The zorblax saw the quuxes ov park.")
    client.get("/process?tokenizer&tagger&parser&data=The+frobnitz+saw+it.")
    assert (len(list(served_nlp.vocab)), len(served_nlp.vocab.strings)) == before


def test_models_are_named_after_their_folder_or_as_asked(start, format_1_model, cli):
    client = start([format_1_model, f"english={format_1_model}"])
    assert list(client.get("/models").json()["models"]) == ["pipeline", "english"]
    assert (
        client.post("/parse", json={"texts": [], "model": "english"}).json()["model"] == "english"
    )
    result = cli("serve", format_1_model, format_1_model, "--port", 0, status=1)
    assert "NAME=MODEL" in result.stderr


def test_a_port_in_use_is_reported(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "en", "--port", taken.getsockname()[1], status=1)
    assert "cannot listen on 127.0.0.1" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGTERM")
def test_sigterm_finishes_the_requests_in_hand_and_no_text_is_logged(format_1_model):
    command = [sys.executable, "-m", "spacy_ensemble", "serve", format_1_model, "--port", "0"]
    server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        url = re.search(r"http://127.0.0.1:\d+", server.stdout.readline())[0]
        with httpx.Client(base_url=url, trust_env=False, timeout=120) as client:
            assert client.get("/process?tokenizer&data=SECRET").is_success
            with ThreadPoolExecutor(1) as pool:
                reply = pool.submit(parse, client, *TEXTS * 200)
                wait_for_queue(client, 1)
                server.send_signal(signal.SIGTERM)
        assert len(reply.result().json()["docs"]) == 200 * len(TEXTS)
        assert server.communicate(timeout=60)[0] == "" and server.returncode == 0
    finally:
        server.kill()


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(client, tmp_path):
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", client.base_url.join("openapi.json")),
        *("--seed", "0", "--max-examples", "150", "--generation-database", "none"),
        "--checks=not_a_server_error,status_code_conformance,content_type_conformance,"
        "response_schema_conformance",
    ]
    result = subprocess.run(list(map(str, command)), cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_a_batch_of_only_empty_texts_is_answered(client):
    assert parse(client, "").json()["docs"][0]["tokens"] == []
