"""`serve` on this machine's loopback address.

python benchmarks/serving.py speed GOLD MODEL    32 clients against a plain nlp(sentence) loop
python benchmarks/serving.py memory GOLD MODEL   200,000 requests with ever new words

GOLD is a CoNLL-U file that gives the sentences. Speeds are for each second of CPU time, of the
server's process or of the loop, so that the clients' own work does not count. Linux only.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from urllib.parse import urlencode

import spacy_ensemble
from spacy_ensemble.tables import table
from spacy_ensemble.treebank import read_sentences

CLIENTS = 32
SENTENCES_IN_TURN = 400
MEMORY_REQUESTS, MEMORY_STEPS = 200_000, 10


@contextmanager
def serving(model):
    """Gives the process's folder in /proc, and its port."""
    command = [sys.executable, "-m", "spacy_ensemble", "serve", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            first_line = server.stderr.readline()
            if not (address := re.search(r"127\.0\.0\.1:(\d+)", first_line)):
                sys.exit(first_line)
            yield Path(f"/proc/{server.pid}"), int(address[1])
        finally:
            server.terminate()


def cpu_seconds(process):
    user, system = (process / "stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def megabytes(process):
    return int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) / 1024


def request_for(path, text):
    kind, body = "json", json.dumps({"texts": [text]})
    if path == "/process":
        kind = "x-www-form-urlencoded"
        body = urlencode({"data": text, "tokenizer": "", "tagger": "", "parser": ""})
    headers = f"Host: localhost\r\nContent-Type: application/{kind}\r\nContent-Length: {len(body)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode()


async def send(port, requests):
    """Each client waits for a reply before its next request. An HTTP library would be slower
    than the server."""

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            assert head.startswith(b"HTTP/1.1 200"), body
        writer.close()

    await asyncio.gather(*(client() for _ in range(CLIENTS)))


def speed(sentences, model):
    nlp, seconds, words = spacy_ensemble.load(model), Counter(), 0
    with serving(model) as (process, port):
        for first in range(0, len(sentences), SENTENCES_IN_TURN):
            part = sentences[first : first + SENTENCES_IN_TURN]
            texts, spent = [sentence.text for sentence in part], {}
            started = time.process_time()
            for text in texts:
                nlp(text)
            spent["nlp(sentence)"] = time.process_time() - started
            for path in ("/process", "/parse"):
                started = cpu_seconds(process)
                asyncio.run(send(port, (request_for(path, text) for text in texts)))
                spent[path] = cpu_seconds(process) - started
            if first:  # the first turn warms up
                seconds.update(spent)
                words += sum(map(len, part))
    rows = {
        name: {"words_per_second": words / spent, "ratio": seconds["nlp(sentence)"] / spent}
        for name, spent in seconds.items()
    }
    print(table(rows))


def memory(sentences, model):
    """Each request has two words of a sentence, and two that were never seen."""
    to_letters = str.maketrans("0123456789", "etaoinshrd")
    new_words = (str(number).translate(to_letters) for number in count(10**6))
    requests = (
        request_for(path, " ".join([*sentence.forms[:2], *islice(new_words, 2)]))
        for path, sentence in zip(cycle(["/process", "/parse"]), cycle(sentences), strict=False)
    )
    step = MEMORY_REQUESTS // MEMORY_STEPS
    with serving(model) as (process, port):
        for done in range(0, MEMORY_REQUESTS + 1, step):
            asyncio.run(send(port, islice(requests, step if done else 0)))
            print(f"{done:>7,} requests: {megabytes(process):.1f} MB", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 4 or sys.argv[1] not in ("speed", "memory"):
        sys.exit(__doc__)
    sentences = list(islice(read_sentences(sys.argv[2]), 4 * SENTENCES_IN_TURN))
    {"speed": speed, "memory": memory}[sys.argv[1]](sentences, sys.argv[3])
