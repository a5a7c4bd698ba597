import random
from itertools import islice

import pytest

from spacy_ensemble.reports.review import write_review
from spacy_ensemble.treebank import Column, read_sentences, read_trees
from spacy_ensemble.treebank.conll import sentences_in
from spacy_ensemble.treebank.topology import find_fault

WORDS = "I saw men with hats"
HIGH = "2/nsubj 0/root 2/obj 5/case 2/obl"
LOW = "2/nsubj 0/root 2/obj 5/case 3/nmod"


@pytest.fixture
def review(page, tmp_path):
    def open_page(path):
        write_review(path, tmp_path / "review.html")
        page.goto((tmp_path / "review.html").as_uri())

    return open_page


@pytest.fixture
def hats(parsed, save, review):
    sentence = parsed(WORDS, HIGH, [0.9, 0.99, 0.6, 0.95, 0.4], a=LOW, b=HIGH, c=HIGH)
    path = save("hats", sentence)
    review(path)
    return path


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def click_word(page, word):
    page.click(f'.word[data-word="{word}"]')


def current(page):
    return page.text_content("#arc")


def download(page, key="d"):
    with page.expect_download() as started:
        page.keyboard.press(key)
    return started.value.path().read_bytes().decode()


def downloaded_arcs(page):
    (sentence,) = sentences_in(download(page), "download")
    return " ".join(map("/".join, zip(sentence[Column.HEAD], sentence.labels, strict=True)))


def test_a_number_takes_an_alternative_and_moves_to_the_next_least_certain(page, hats):
    assert current(page) == "hats depends on saw as obl"
    assert page.locator("#alternatives .note:last-child").all_text_contents() == ["b, c", "a"]
    press(page, "2")
    assert current(page) == "men depends on saw as obj"
    assert download(page) == hats.read_text().replace("\t2\tobl\t", "\t3\tnmod\t")


def test_the_checked_arcs_alone_are_partial_trees(page, parsed, save, review):
    unsure = parsed(WORDS, HIGH, [0.9, 0.99, 0.6, 0.95, 0.4], a=LOW, b=HIGH, c=HIGH)
    review(save("two", parsed("Go home", "0/root 1/obj", [0.9, 0.9]), unsure))
    press(page, "2 Enter")
    (sentence,) = sentences_in(download(page, "c"), "download")
    assert sentence[Column.HEAD] == ["_", "_", "2", "_", "3"]
    assert sentence.labels == ["_", "_", "obj", "_", "nmod"]


def test_heads_and_labels_by_keyboard_with_undo(page, hats):
    # The arrows pass over "with", which hangs below "hats", and must leave it there.
    press(page, "ArrowRight ArrowRight ArrowLeft l n m Enter Enter")
    assert downloaded_arcs(page) == LOW
    press(page, "u")
    assert current(page) == "hats depends on saw as obl"
    assert page.text_content("#progress") == "0 of 5 checked, 0 changed, 0 open"


def test_mouse_corrections_outlast_a_reload_and_belong_to_the_content(page, hats, review):
    click_word(page, 3)
    page.click('#labels button:text-is("nmod")')
    page.click('[data-key="enter"]')
    page.reload()
    assert current(page) == "men depends on saw as obj"
    assert downloaded_arcs(page) == LOW
    original = hats.read_text()
    hats.write_text(original.replace("hats", "caps"))
    review(hats)
    assert current(page) == "caps depends on saw as obl"
    hats.write_text(original)
    review(hats)
    assert page.text_content("#progress") == "1 of 5 checked, 1 changed, 0 open"
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#discard")
    page.reload()
    assert page.text_content("#progress") == "0 of 5 checked, 0 changed, 0 open"


def test_a_new_root_or_a_head_from_below_moves_one_other_word(page, hats):
    click_word(page, 4)
    assert downloaded_arcs(page) == "2/nsubj 0/root 2/obj 2/obl 4/obl"
    press(page, "r Enter")
    assert current(page) == "saw depends on hats as obl"
    assert downloaded_arcs(page) == "2/nsubj 5/obl 2/obj 5/case 0/root"


def test_open_heads_come_first_and_cannot_be_confirmed(page, parsed, save, review):
    review(save("open", parsed("Dogs bark loudly", "_/_ _/_ 2/advmod", [0.4, 0.3, 0.1])))
    press(page, "Enter")
    assert current(page) == "bark depends on ? as ?"
    press(page, "r Enter")
    assert downloaded_arcs(page) == "_/_ 0/root 2/advmod"
    press(page, "ArrowRight l n s Enter")
    assert downloaded_arcs(page) == "2/nsubj 0/root 2/advmod"


def test_no_run_of_keys_breaks_a_tree(page, parsed, save, review):
    partial = "_/_ _/_ 2/obj 5/case _/_"
    votes = {"a": LOW, "b": "0/root 3/obj 4/obj 5/obj 1/obj"}
    review(save("mix", *(parsed(WORDS, arcs, **votes) for arcs in [HIGH, partial] * 10)))
    names = ["ArrowLeft", "ArrowRight"] * 2 + ["ArrowUp", "ArrowDown", "Enter", *"r12u"]
    keys = random.Random(0).choices(names, k=250)
    page.evaluate(
        """keys => keys.forEach((key, at) => document.body.dispatchEvent(
            new KeyboardEvent("keydown", {key, shiftKey: at % 4 === 0, bubbles: true})))""",
        keys,
    )
    sentences = list(sentences_in(download(page), "download"))
    assert len({tuple(sentence.heads) for sentence in sentences}) > 5
    for sentence in sentences:
        assert find_fault(sentence.heads) is None
        for head, label in zip(sentence.heads, sentence.labels, strict=True):
            assert (head == 0, head < 0) == (label == "root", label == "_")


def test_all_else_is_unchanged_and_words_stay_text(page, review, tmp_path):
    text = (
        "# sent_id = <b>1</b>\n"
        "1-2\t</script><!--\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\t</script>\t{{x}}\tX\t_\t_\t0\troot\t0:root\tArcConf=0.9|Note=$&\u2028\n"
        "1.1\tgap\t_\tX\t_\t_\t_\t_\t1:dep\t_\n"
        "2\t<!-- &amp;\t_\tX\t_\t_\t1\t<b>\t1:dep\tArcConf=0.2\n\n"
    )
    (tmp_path / "odd.conllu").write_bytes(text.encode())
    review(tmp_path / "odd.conllu")
    assert page.locator(".form").all_text_contents() == ["</script>", "<!-- &amp;"]
    assert current(page) == "<!-- &amp; depends on </script> as <b>"
    press(page, "l o b j : x Enter")
    assert download(page) == text.replace("\t<b>\t", "\tobj:x\t")


@pytest.mark.parametrize("language", ["Hebrew-HTB/he_htb", "Persian-Seraji/fa_seraji"])
def test_right_to_left_trees_and_arrows(page, shared_data, save, review, language):
    source = shared_data / f"transfer/sources/UD_{language}-ud-dev.conllu.gz"
    path = save("rtl", *islice(read_sentences(source), 1))
    review(path)
    assert page.get_attribute("#text", "dir") == "rtl"
    lefts = page.locator(".word").evaluate_all("words => words.map(word => word.getBBox().x)")
    assert lefts == sorted(lefts, reverse=True)
    assert download(page) == path.read_text("utf-8")
    press(page, "Shift+ArrowLeft")
    assert page.text_content(".word.current .form") == read_trees(path)[0].forms[1]


def test_a_long_file_shows_only_the_part_in_view(page, parsed, save, review):
    easy = parsed(WORDS, LOW, [0.9] * 5)
    review(save("long", *[easy] * 1000, parsed("Go home", "0/root 1/obj", [0.9, 0.1])))
    assert current(page) == "home depends on Go as obj"
    assert page.locator("*").count() < 300


def test_bad_input_is_named(cli, parsed, save, tmp_path):
    output = tmp_path / "review.html"
    cycle = save("cycle", parsed("a b", "2/dep 1/dep"))
    far = save("far", parsed("a", "0/root", a="7/dep"))
    assert "cycle.conllu:1: the heads" in cli("review", cycle, "-o", output, status=1).stderr
    assert "far.conllu:2: a votes for head 7" in cli("review", far, "-o", output, status=1).stderr
    assert "in .html" in cli("review", far, "-o", far, status=1).stderr
    assert not output.exists()
    assert "no ArcConf" in cli("review", save("plain", parsed("a", "0/root")), "-o", output).stderr
