"""Storage and downloads, which differ most between browsers."""

import shutil
import socket

import pytest
from reviewing import LOW, WORDS, arcs_of

from spacy_ensemble.reports.report import write_report
from spacy_ensemble.reports.review import write_review
from spacy_ensemble.treebank import read_trees

marionette = pytest.importorskip("marionette_driver.marionette")
from marionette_driver import Wait  # noqa: E402
from marionette_driver.keys import Keys  # noqa: E402


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads, tmp_path_factory):
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if not executable:
        pytest.skip("firefox is not on PATH")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # The driver itself turns off updates, telemetry and the other background requests.
    preferences = {
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    folder = tmp_path_factory.mktemp("firefox")
    browser = marionette.Marionette(
        bin=executable,
        port=port,
        headless=True,
        prefs=preferences,
        workspace=str(folder),
        gecko_log=str(folder / "log"),
    )
    browser.start_session()
    browser.set_window_rect(width=1366, height=768)
    yield browser
    browser.quit(in_app=False, clean=True)
    browser.cleanup()


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def press(firefox, keys, holding=None):
    sequence = firefox.actions.sequence("key", "keyboard")
    if holding:
        sequence.key_down(holding)
    sequence.send_keys(keys).perform()
    firefox.actions.release()


def arrived(firefox, path):
    Wait(firefox, 30).until(lambda _: path.exists() and path.stat().st_size)
    return path


def test_review_stores_shares_between_tabs_and_downloads(firefox, downloads, hats_file, tmp_path):
    def wait_for(progress):
        Wait(firefox, 30).until(lambda _: find(firefox, "#progress").text.startswith(progress))

    write_review(hats_file, page := tmp_path / "review.html")
    firefox.navigate(page.as_uri())
    press(firefox, f" 3{Keys.ENTER}nmod")
    find(firefox, "#confirm").click()
    firefox.refresh()
    wait_for("1 of 5 checked, 1 changed")
    press(firefox, Keys.ENTER)

    first = firefox.current_window_handle
    firefox.switch_to_window(firefox.open("tab")["handle"])
    firefox.navigate(page.as_uri())
    wait_for("2 of 5")
    press(firefox, Keys.ENTER)
    firefox.switch_to_window(first)
    wait_for("3 of 5")
    press(firefox, "z", holding=Keys.CONTROL)
    press(firefox, "s", holding=Keys.CONTROL)
    (sentence,) = read_trees(arrived(firefox, downloads / "hats.reviewed.conllu"))
    assert arcs_of(sentence) == LOW.replace("nsubj", "nsubj*") + "*"


def test_the_report_saves_plots_and_tables(firefox, downloads, hats_file, parsed, save, tmp_path):
    write_report(save("gold", parsed(WORDS, LOW)), hats_file, page := tmp_path / "report.html")
    firefox.navigate(page.as_uri())
    for name, expected in [
        ("score-table.csv", "hats,80.0,80.0"),
        ("score-table.tex", "hats & 80.00 & 80.00"),
        ("sentence-length-uas.svg", ">UAS (%)</text>"),
    ]:
        stem, ending = name.split(".")
        find(firefox, f'[data-name="{stem}"] [data-save="{ending}"]').click()
        assert expected in arrived(firefox, downloads / name).read_text("utf-8")
    find(firefox, "#label-confusions-hats a").click()
    assert find(firefox, "dialog .running .current").text == "hats"
