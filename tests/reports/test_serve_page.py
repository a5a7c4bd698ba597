from pathlib import Path

import conllu
import pytest
from serving import running

from spacy_ensemble.server.app import create_app
from spacy_ensemble.server.settings import Settings

TEXT = "The man saw the dog ov park.\n\nPark with <img src=x onerror=alert(1)> the likes."


@pytest.fixture(scope="module")
def url(format_1_model):
    with running(create_app(format_1_model, Settings(max_body=5000, is_local=True))) as url:
        yield url


@pytest.fixture
def tab(browser, url):
    """A script error fails the test, as does a request for anything but the server's own."""
    problems = []

    def stay_local(route):
        if route.request.url.startswith(url):
            return route.continue_()
        problems.append(route.request.url)
        route.abort()

    with browser.new_context() as context:
        context.route("**/*", stay_local)
        tab = context.new_page()
        tab.on("pageerror", lambda error: problems.append(str(error)))
        tab.goto(url)
        yield tab
    assert problems == []


def submit(tab, text):
    tab.fill("#text", text)
    tab.click("#parse")
    tab.wait_for_selector("#parse:enabled")


def test_a_pasted_text_is_drawn_with_its_unsure_arcs_and_downloaded(tab):
    submit(tab, TEXT)
    with tab.expect_download() as download:
        tab.click("#download")
    sentences = conllu.parse(Path(download.value.path()).read_text(encoding="utf-8"))
    words = [word for sentence in sentences for word in sentence if isinstance(word["id"], int)]
    assert tab.locator(".tree").count() == len(sentences)
    assert tab.locator(".form").all_text_contents() == [word["form"] for word in words]
    assert tab.locator("img").count() == 0 and "<img" in tab.inner_text("#trees")
    confidences = [float(word["misc"]["ArcConf"]) for word in words]
    assert tab.locator(".arc.doubtful").count() == sum(each < 0.8 for each in confidences)
    tab.fill("#threshold", str(100 * min(confidences) + 0.05))
    assert tab.locator(".arc.doubtful").count() == confidences.count(min(confidences))
    tab.fill("#threshold", "0")
    assert tab.locator(".arc.doubtful").count() == 0


def test_a_long_text_is_drawn_in_parts_and_a_refusal_is_shown(tab):
    submit(tab, "I saw the dog.\n\n" * 60)
    assert tab.locator(".tree").count() == 50
    tab.click("#more")
    assert tab.locator(".tree").count() == 60 and tab.is_hidden("#more")
    submit(tab, "a " * 3000)
    assert "over the limit of 5,000 bytes" in tab.inner_text("#status")
    assert tab.locator(".tree").count() == 0 and tab.is_disabled("#download")


def test_the_api_docs_work_offline(tab):
    tab.click("text=API")
    tab.wait_for_selector(".opblock-summary-path")
    assert "/process" in tab.locator(".opblock-summary-path").all_text_contents()
