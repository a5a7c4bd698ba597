"""Finding one's way: long sentences, long files, search and right-to-left text."""

import random

import pytest
from reviewing import LOW, WORDS

from spacy_ensemble.treebank import Column


@pytest.fixture
def long_sentence(parsed, save):
    draw = random.Random(0)
    arcs = " ".join(["0/root"] + [f"{draw.randrange(1, word)}/obj" for word in range(2, 78)])
    return save("long", parsed(" ".join(f"word{number}" for number in range(1, 78)), arcs))


def places(page):
    return page.page.evaluate(
        """() => Object.fromEntries([...document.querySelectorAll("#tree .word")]
            .map((word) => [word.dataset.word, word.getBoundingClientRect().x]))"""
    )


@pytest.mark.parametrize("width", [1366, 390])
def test_both_ends_of_the_arc_in_hand_are_always_in_view(review, long_sentence, page, width):
    page.set_viewport_size({"width": width, "height": 768})
    review(long_sentence)
    seen = page.evaluate(
        """() => Array.from({ length: 76 }, () => {
          document.getElementById("skip").click();
          const frame = document.getElementById("tree").getBoundingClientRect();
          const parts = [...document.querySelectorAll("#tree :is(.current, .head)")];
          return parts.map((part) => part.getBoundingClientRect()).filter((box) =>
            frame.left <= box.left && box.right <= Math.min(frame.right, innerWidth) &&
            frame.top <= box.top && box.bottom <= Math.min(frame.bottom, innerHeight)).length;
        })"""
    )
    assert seen == [3] * 76  # the word, its head and the arc
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_view_stays_still_on_a_pick_and_the_text_reaches_every_word(review, long_sentence):
    page = review(long_sentence)
    page.select(60)
    before = places(page)
    page.pick_head(61, "tree")
    page.type("discourse\n")
    assert places(page) == before
    assert "77" not in before
    page.pick_head(77)
    assert (page["text .current"], page["text .head"]) == ("word60", "word77")
    assert page["tree .head .tag"] == "77"
    shown = set(places(page))
    page.click("tree .gap")
    assert set(places(page)) - shown and {"60", "77"} <= set(places(page))
    page.click("whole-tree")
    assert len(places(page)) == 77


@pytest.fixture
def three(parsed, save, review):
    sentences = [
        parsed(WORDS, LOW, [0.9] * 5),
        parsed("İyi case", "2/amod 0/root", [0.9, 0.8]),
        parsed("Go home", "0/root 1/obl:npmod", [0.9, 0.1]),
    ]
    for number, sentence in enumerate(sentences, 9):
        sentence.set_comment("sent_id", f"news-{number}")
    sentences[2][Column.UPOS] = ["VERB", "NOUN"]
    return review(save("three", *sentences))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("MEN", "men"),
        ("iyi", "İyi"),
        ("hat", "hats"),
        ("case", "with case"),
        ("label=case", "with"),
        ("obl noun", "home"),
        ("news-10", "İyi case"),
        ("# sent_id = news-11", "Go home"),
    ],
)
def test_search(three, query, found):
    three.press("/")
    three.type(query + "\n")
    assert three.page.locator("#queue bdi").all_text_contents() == found.split()
    assert three["text .current"] == found.split()[0]


def test_confirming_goes_through_the_matches_and_a_miss_keeps_the_place(three):
    three.enter("search", "zebra")
    assert ("Nothing fits" in three["message"], three["text .current"]) == (True, "home")
    three.enter("search", "case")
    three.press("Enter Enter")
    assert three["message"] == "Every match is checked."
    three.press("/ Escape")
    assert three["text .current"] == "home"


def test_going_through_the_text_sentence_by_sentence(three):
    three.press("PageUp PageUp PageUp")
    three.page.select_option("#order", "text")
    three.press("Enter")
    assert (three["sentence-number"], three["text .current"]) == ("Sentence 1 of 3", "saw")
    three.press("Shift+Enter")
    assert (three["sentence-id"], three["text .current"]) == ("(news-10)", "İyi")
    assert three["progress"].startswith("5 of 9")


def test_right_to_left_trees_and_arrows(parsed, save, review):
    page = review(save("rtl", parsed("IBM קנתה חברה", "2/nsubj 0/root 2/obj")))
    assert page.page.get_attribute("#text", "dir") == "rtl"
    assert places(page)["1"] > places(page)["2"] > places(page)["3"]
    page.press("Shift+ArrowLeft")
    assert page["tree .current .form"] == "קנתה"


def test_a_long_file_shows_only_the_part_in_view(parsed, save, review):
    easy = parsed(WORDS, LOW, [0.9] * 5)
    page = review(save("long", *[easy] * 1000, parsed("Go home", "0/root 1/obj", [0.9, 0.1])))
    assert page["arc"] == "home depends on Go as obj"
    assert page.page.locator("*").count() < 400
