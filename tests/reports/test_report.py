import json
from itertools import islice
from xml.etree import ElementTree

import pytest

from spacy_ensemble.evaluation.files import evaluate
from spacy_ensemble.reports.plots import line_chart
from spacy_ensemble.reports.report import write_report
from spacy_ensemble.treebank import read_sentences

MARKUP = "</script><b>x</b> <!-- {{7*7}} &amp; $\\x$"


def test_figures_equal_those_of_evaluate(cli, shared_data, save, tmp_path):
    sources = [shared_data / "ud/UD_English-EWT/en_ewt-ud-test.conllu"]
    sources += sorted((shared_data / "parsebank/en/test").iterdir())
    gold, *files = (save(path.stem, *islice(read_sentences(path), 200)) for path in sources)
    figures = json.loads(cli("report", gold, *files, "-o", tmp_path / "r.html", "--json").stdout)
    assert figures["scores"] == evaluate(gold, files)
    for name, scores in figures["scores"].items():
        assert f">{scores['las']:.2f}</td>" in (tmp_path / "r.html").read_text("utf-8")
        assert scores["las"] < figures["overlap"]["oracle"]["las"]
        for key in ("by_arc_length", "by_depth", "by_label", "by_projectivity"):
            rows = figures[key][name].values()
            for share, count in (("recall", "gold"), ("precision", "predicted")):
                total = sum((row[share] or 0) * row[count] for row in rows)
                assert total / figures["words"] == pytest.approx(scores["las"])


def test_the_page_draws_any_words_from_any_parsers(page, parsed, save, tmp_path):
    hebrew = "IBM קנתה חברה"
    gold = save(
        "gold",
        parsed(MARKUP, "0/root 1/<i> 1/obj 1/obj 1/obj"),
        parsed(hebrew, "2/nsubj 0/root 2/obj"),
    )
    confident = save(
        "$x$<u>",
        parsed(MARKUP, "0/root 1/<s> 2/obj 1/obj 1/obj", [0.95, 0.3, 0.1, 0.95, 0.95]),
        parsed(hebrew, "3/nsubj 0/root 2/obj", [0.5, 0.95, 0.95]),
    )
    resplit = save("resplit", parsed(f"{MARKUP} I BM קנתה חברה", "0/root" + " 1/obj" * 8))
    figures = write_report(gold, [confident, resplit], tmp_path / "r.html")
    assert figures["scores"] == evaluate(gold, [confident, resplit])
    assert list(figures["calibration"]) == list(figures["correction_curve"]) == ["$x$<u>"]
    curve = {row["arcs_checked"]: row["las"] for row in figures["correction_curve"]["$x$<u>"]}
    assert (curve[0], curve[3]) == (62.5, 100)

    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("u, s").count() == 0
    assert "$x$<u>" in page.locator(".chart text").all_text_contents()
    worst, second = page.locator(".tree").all()[:2]
    assert worst.locator(".form").all_text_contents() == MARKUP.split()
    assert worst.locator(".missed").all_text_contents() == ["<i>", "obj"]
    assert worst.locator(".arc.wrong-label").all_text_contents() == ["<s>"]
    assert worst.locator(".arc.wrong-head").get_attribute("data-word") == "3"
    assert page.locator(".running").first.locator(".wrong-head").text_content() == "{{7*7}}"
    lefts = [word.bounding_box()["x"] for word in second.locator(".form").all()]
    assert lefts[0] > lefts[1] > lefts[2]


def test_one_word_and_no_errors_make_a_page_too(page, parsed, save, tmp_path):
    gold = save("gold", parsed("Yes", "0/root"))
    write_report(gold, gold, tmp_path / "r.html")
    page.goto((tmp_path / "r.html").as_uri())
    assert page.text_content(".verdict") == "gold reaches 100.00 LAS."
    assert page.text_content("#worst-cards") == "No errors."


def test_bad_input_leaves_all_files_alone(cli, parsed, save, tmp_path):
    gold, other = save("gold", parsed("Yes", "0/root")), save("other", parsed("No", "0/root"))
    before = other.read_bytes()
    assert "in .html" in cli("report", gold, other, "-o", other, status=1).stderr
    assert "other words" in cli("report", gold, other, "-o", tmp_path / "r.html", status=1).stderr
    assert other.read_bytes() == before
    assert "print it" in cli("report", gold, gold, "-o", tmp_path / "r.pdf", status=1).stderr
    assert sorted(tmp_path.iterdir()) == [gold, other]


@pytest.mark.filterwarnings("error::UserWarning")
def test_charts_keep_names_as_text():
    series = {"_$\\bad$": {"<a>": 1.0, "日本": None}, "עברית": {"日本": 2.0}}
    svg = ElementTree.fromstring(line_chart(series, '"$x$"', "a & b"))
    assert {*series, "<a>", "日本", '"$x$"', "a & b"} <= set(svg.itertext())
