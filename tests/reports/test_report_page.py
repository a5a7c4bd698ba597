"""The report as a reader uses it, on the screen and on paper."""

import csv
import io
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from reviewing import HIGH, LOW, WORDS

from spacy_ensemble.outputs import claim
from spacy_ensemble.reports.impact import write_impact_page
from spacy_ensemble.reports.report import write_report
from spacy_ensemble.treebank import write_sentences
from spacy_ensemble.treebank.universal import RELATIONS

PARSERS = [f"parser-with-a-long-name-{letter}" for letter in "abcdefghi"]
LONG_WORDS = [f"word{number}x" for number in range(1, 78)]


@pytest.fixture(scope="module")
def crowded_file(parsed, tmp_path_factory):
    """Nine parsers, the later ones better, on a long sentence and on many with "hats"."""
    folder, draw = tmp_path_factory.mktemp("report"), random.Random(0)
    labels = sorted(RELATIONS - {"root"}) * 3

    def write(name, wrong):
        heads = [draw.randrange(1, word) if wrong else word - 1 for word in range(2, 78)]
        arcs = " ".join(["0/root", *map("{}/{}".format, heads, labels)])
        hats = [parsed(WORDS, HIGH if number < wrong else LOW) for number in range(300)]
        write_sentences([*hats, parsed(" ".join(LONG_WORDS), arcs)], folder / f"{name}.conllu")
        return folder / f"{name}.conllu"

    files = [write(name, 280 - 32 * rank) for rank, name in enumerate(PARSERS)]
    write_report(write("gold", 0), files, folder / "report.html")
    return folder / "report.html"


@pytest.fixture
def crowded(page, crowded_file):
    page.goto(crowded_file.as_uri())
    return page


@pytest.fixture
def report(page, save, tmp_path):
    def open_page(gold, **systems):
        files = [save(name, *sentences) for name, sentences in systems.items()]
        write_report(save("gold", *gold), files, tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return open_page


def column(page, table, number=1):
    return page.locator(f"#{table} tbody tr > :nth-child({number})").all_text_contents()


def saved(page, figure, ending):
    with page.expect_download() as started:
        page.click(f'[data-name="{figure}"] [data-save="{ending}"]')
    return started.value.path().read_text("utf-8-sig")


def test_scores_come_sorted_with_a_verdict_and_the_smallest_p_as_a_bound(crowded):
    assert column(crowded, "score-table") == PARSERS[::-1]
    assert column(crowded, "score-table", 8)[::8] == ["best", "< 0.0001"]
    verdict = crowded.text_content(".verdict")
    assert re.fullmatch(
        f"{PARSERS[8]} leads .* of {PARSERS[7]}. That gap is significant .*", verdict
    )


@pytest.mark.parametrize(
    ("arcs", "verdict"),
    [
        (
            LOW,
            "b leads with 100.00 LAS, 20.00 ahead of a. That gap is not significant (p = 1.0000).",
        ),
        (HIGH, "a and b are level at 80.00 LAS, so no parser leads."),
    ],
)
def test_a_lead_that_may_be_chance_is_called_so(report, parsed, arcs, verdict):
    page = report([parsed(WORDS, LOW)], a=[parsed(WORDS, HIGH)], b=[parsed(WORDS, arcs)])
    assert page.text_content(".verdict") == verdict


def test_a_confusion_leads_to_its_sentences_with_the_word_marked(crowded):
    crowded.click(f'#label-confusions-{PARSERS[8]} a:text-is("24")')
    assert crowded.text_content("#examples-title") == f"{PARSERS[8]}: nmod parsed as obl (24)"
    for _ in range(2):
        crowded.click("#more-examples")
    assert crowded.locator("dialog .running .current").all_text_contents() == ["hats"] * 24
    assert not crowded.is_visible("#more-examples")
    assert "gold: nmod of men #3" in crowded.text_content("dialog .sentence")


def test_every_label_and_count_leads_to_that_many_examples(report, parsed):
    page = report([parsed(WORDS, LOW)] * 2, a=[parsed(WORDS, LOW), parsed(WORDS, HIGH)])
    found = page.locator("[id^=by-label] a, [id*=confusions] a").evaluate_all(
        """links => links.map((link) => {
          link.click();
          const marked = [...document.querySelectorAll("dialog .running .current")];
          document.querySelector("dialog").close();
          return [link.textContent, marked.map((word) => word.textContent).join(" ")];
        })"""
    )
    assert len(found) == 2 * 6 + 4
    assert dict(found) == {
        "nsubj": "I I",
        "root": "saw saw",
        "obj": "men men",
        "case": "with with",
        "nmod": "hats hats",
        "obl": "hats",
        "1": "hats",
    }


def test_the_label_table_sorts_and_keeps_its_header_in_view(crowded):
    for is_descending in (True, False):
        crowded.locator("#by-label thead button:text-is('Errors')").first.click()
        errors = list(map(int, column(crowded, "by-label", 4)))
        assert errors == sorted(errors, reverse=is_descending) and errors[0] != errors[-1]
    for width in (1366, 390):
        crowded.set_viewport_size({"width": width, "height": 768})
        crowded.locator("#by-label tbody tr").last.evaluate("row => row.scrollIntoView(false)")
        assert 0 <= crowded.locator("#by-label thead").bounding_box()["y"] < 400


def test_parsers_are_compared_on_one_sentence(report, parsed):
    other = "3/nsubj 0/root 2/obj 5/case 3/nmod"
    page = report([parsed(WORDS, LOW)], a=[parsed(WORDS, HIGH)], b=[parsed(WORDS, other)])
    assert page.text_content(".running .wrong-head") == "hats"
    page.click(".choices button:last-child")
    assert page.text_content(".tree .word.wrong-head .form") == "I"
    page.click("text=All parsers, word by word")
    page.wait_for_selector(".sentence td")
    assert page.locator(".sentence td").all_text_contents() == [
        *["nsubj of saw #2", "✓", "nsubj of men #3"],
        *["nmod of men #3", "obl of saw #2", "✓"],
    ]


@pytest.mark.parametrize("width", [1366, 390])
def test_trees_fit_and_no_legend_covers_a_plot(page, crowded_file, width):
    page.set_viewport_size({"width": width, "height": 768})
    page.goto(crowded_file.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    tree = page.locator(".tree").first
    assert tree.locator(".form").all_text_contents() == LONG_WORDS
    assert tree.locator(".arc").count() == 2 * 77
    scales = tree.locator("svg").evaluate_all("rows => rows.map((row) => row.getScreenCTM().a)")
    assert min(scales) > 0.95
    clear = page.locator(".chart:has([id^=legend])").evaluate_all(
        """charts => charts.map((chart) => {
          const [all, plot, legend] = ["#patch_1", "#axes_1", "#legend_1"]
            .map((id) => chart.querySelector(id).getBBox());
          return legend.y >= plot.y + plot.height &&
            legend.x >= 0 && legend.x + legend.width <= all.width;
        })"""
    )
    assert clear == [True] * 8


def test_each_parser_has_one_look_of_its_own(crowded):
    pairs = crowded.evaluate(
        """() => [
          ...[...document.querySelectorAll(".parser")].map((name) =>
            [name.textContent, getComputedStyle(name.querySelector("path")).stroke]),
          ...[...document.querySelectorAll("[id^=legend] [id^=text]")].map((name) =>
            [name.textContent.trim(),
             getComputedStyle(name.previousElementSibling.querySelector("path")).stroke]),
        ]"""
    )
    looks = set(map(tuple, pairs))
    assert len(looks) == len({colour for _, colour in looks}) == len(PARSERS)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH")
def test_printing_loses_nothing(crowded, tmp_path):
    cells = crowded.locator(".table .scroll td").all_text_contents()
    crowded.pdf(path=tmp_path / "report.pdf", format="A4")
    command = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    for figure in set(filter(re.compile(r"[\d.]+").fullmatch, cells)):
        assert printed.count(figure) >= cells.count(figure), figure
    assert all(printed.count(word) >= 2 for word in LONG_WORDS)  # in the text and in the tree


def test_saved_plots_and_tables_keep_words_as_text(report, parsed):
    labels = ["=1+1", 'a,"b', "[x]_%&\\input{y}--", "1-2"]
    sentence = parsed(WORDS, " ".join(["0/root", *(f"1/{label}" for label in labels)]))
    page = report([sentence], **{"@ç_1": [sentence], "b": [sentence]})
    titles, *rows = csv.reader(io.StringIO(saved(page, "by-label", "csv")))
    assert titles == ["Label", "Gold", "'@ç_1 F1", "'@ç_1 Errors", "b F1", "b Errors"]
    assert {row[0] for row in rows} == {"'=1+1", "'1-2", "root", *labels[1:3]}
    assert rows[0][1:4] == ["1", "100.0", "0"]
    latex = saved(page, "by-label", "tex")
    assert r"{[}x]\_\%\&\textbackslash{}input\{y\}{-}- & 1 & 100.0 & 0 & 100.0 & 0 \\" in latex
    assert r"\multicolumn{2}{c}{@ç\_1}" in latex
    svg = ElementTree.fromstring(saved(page, "depth-recall", "svg"))
    assert svg.tag == "{http://www.w3.org/2000/svg}svg" and "@ç_1" in set(svg.itertext())


@pytest.mark.parametrize(
    ("kind", "position", "meaning", "foreign"),
    [
        ("graph", "head ±2", "at distance 2 from the head", "stack"),
        ("transition", "s1R", "the rightmost dependent of s1", "graph parser"),
    ],
)
def test_the_impact_page_explains_its_kind_of_parser(
    page, tmp_path, kind, position, meaning, foreign
):
    figures = {
        "member": "mine",
        "kind": kind,
        "sentences": 3,
        "vectors": {"all": {-1: 9.0, 1: 8.0}, "head": {1: 12.0}, "other": {-1: 9.0}},
        "scores": {position: {"impact": 30.0, "count": 4}},
    }
    with claim(tmp_path / "impact.html", "page") as output:
        write_impact_page(figures, output)
    page.goto((tmp_path / "impact.html").as_uri())
    assert meaning in page.inner_text("#positions") and foreign not in page.inner_text("body")
    assert page.locator(".plot figcaption b").count() == page.locator(".chart").count() == 3
