from contextlib import ExitStack

import httpx
import pytest
from serving import running

import spacy_ensemble
from spacy_ensemble.server.app import create_app
from spacy_ensemble.server.settings import Settings


@pytest.fixture(scope="session")
def served_nlp(format_1_model):
    return spacy_ensemble.load(format_1_model)


@pytest.fixture
def start(served_nlp):
    """Starts a server with these settings, and gives a client for it."""
    with ExitStack() as stack:

        def start(models=None, **settings):
            app = create_app(models or {"toy-1.0": served_nlp}, Settings(**settings))
            url = stack.enter_context(running(app))
            return stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=60))

        yield start


@pytest.fixture(scope="session")
def client(served_nlp):
    with (
        running(create_app({"toy-1.0": served_nlp}, Settings(is_local=True))) as url,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client


@pytest.fixture
def parse_file(served_nlp, tmp_path):
    """What `parse` writes for a file with this content."""

    def parse(content, name="doc.txt", output="parsed.conllu", **options):
        (tmp_path / name).write_text(content, encoding="utf-8")
        spacy_ensemble.parse_files(
            served_nlp, tmp_path / name, tmp_path / output, jobs=1, **options
        )
        return (tmp_path / output).read_text(encoding="utf-8")

    return parse
