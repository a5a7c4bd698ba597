import shutil

import pytest
from reviewing import HIGH, LOW, WORDS, Reviewer

from spacy_ensemble.reports.review import write_review
from spacy_ensemble.treebank import Sentence, write_sentences
from spacy_ensemble.treebank.annotations import OutputOptions, Tally, write_predictions

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def parsed():
    """A sentence from its words, its arcs as `head/label`, and optional confidences and votes."""

    def arcs_in(text):
        pairs = (arc.split("/", 1) for arc in text.split())
        return [(-1 if head == "_" else int(head), label) for head, label in pairs]

    def make(words, arcs, confidences=None, **votes):
        sentence = Sentence.from_forms(words.split())
        heads, labels = zip(*arcs_in(arcs), strict=True)
        votes = {member: arcs_in(text) for member, text in votes.items()}
        write_predictions([sentence], heads, labels, confidences, votes, OutputOptions(), Tally())
        return sentence

    return make


@pytest.fixture
def save(tmp_path):
    def write(name, *sentences):
        write_sentences(sentences, tmp_path / f"{name}.conllu")
        return tmp_path / f"{name}.conllu"

    return write


@pytest.fixture(scope="session")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=OFFLINE)


@pytest.fixture(scope="session")
def shared_tab(browser):
    return browser.new_context().new_page()


@pytest.fixture
def page(shared_tab):
    """A tab with nothing stored. A script error, or a request for a second file, fails the test."""
    problems = []

    def on_error(error):
        problems.append(str(error))

    def on_request(request):
        if not request.is_navigation_request():
            problems.append(request.url)

    shared_tab.set_viewport_size({"width": 1366, "height": 768})
    shared_tab.on("pageerror", on_error)
    shared_tab.on("request", on_request)
    yield shared_tab
    shared_tab.evaluate("localStorage.clear()")
    shared_tab.remove_listener("pageerror", on_error)
    shared_tab.remove_listener("request", on_request)
    assert problems == []


@pytest.fixture
def review(page, tmp_path):
    """Opens the review page of a file."""

    def open_page(path):
        write_review(path, tmp_path / "review.html")
        page.goto((tmp_path / "review.html").as_uri())
        return Reviewer(page)

    return open_page


@pytest.fixture
def hats_file(parsed, save):
    return save("hats", parsed(WORDS, HIGH, [0.9, 0.99, 0.6, 0.95, 0.4], a=LOW, b=HIGH, c=HIGH))


@pytest.fixture
def hats(review, hats_file):
    return review(hats_file)
