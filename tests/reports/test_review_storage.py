"""The work outlasts a reload, and tabs share it."""

import pytest
from reviewing import LOW, WORDS, Reviewer


@pytest.fixture
def second_tab(hats):
    tab = hats.page.context.new_page()
    tab.goto(hats.page.url)
    yield Reviewer(tab)
    tab.close()


def wait_for(reviewer, progress):
    reviewer.page.wait_for_selector(f'#progress:has-text("{progress}")')


def test_corrections_outlast_a_reload_and_belong_to_the_content(hats, hats_file, review):
    hats.pick_head(3)
    hats.click('labels button:text-is("nmod")')
    hats.click("confirm")
    hats.page.reload()
    assert hats["arc"] == "men depends on saw as obj"
    assert hats.arcs() == LOW + "*"
    original = hats_file.read_text()
    hats_file.write_text(original.replace("hats", "caps"))
    assert review(hats_file)["arc"] == "caps depends on saw as obl"
    hats_file.write_text(original)
    assert review(hats_file)["progress"] == "1 of 5 checked, 1 changed, 0 open"
    hats.page.once("dialog", lambda dialog: dialog.accept())
    hats.click("discard")
    hats.page.reload()
    assert hats.download() == original


def test_undo_takes_back_only_this_tabs_change(hats, second_tab):
    hats.press("2")
    wait_for(second_tab, "1 of 5")
    second_tab.select(1)
    second_tab.type("obj\n")
    wait_for(hats, "2 of 5")
    hats.press("Control+z")
    assert hats.arcs() == "2/obj* 0/root 2/obj 5/case 2/obl"
    wait_for(second_tab, "1 of 5")


def test_undo_leaves_a_word_that_another_tab_changed_since(hats, second_tab):
    hats.press("Enter")
    wait_for(second_tab, "1 of 5")
    second_tab.press("2")
    wait_for(hats, "1 changed")
    hats.press("Control+z")
    assert "Another tab" in hats["message"]
    assert hats.arcs() == LOW + "*"


def test_full_storage_is_announced_and_keeps_no_half_of_a_join(parsed, save, review):
    page = review(save("two", parsed(WORDS, LOW), parsed("Go home", "0/root 1/obj")))
    page.press("Enter")
    page.page.evaluate(
        """() => {
          for (let size = 2 ** 22, key = 0; size >= 1; ) {
            try { localStorage.setItem(key++, "x".repeat(size)); } catch { size /= 2; }
          }
        }"""
    )
    page.click("joinSentences")
    assert page.page.is_visible("#not-saved")
    assert len(page.sentences()) == 1
    page.page.once("dialog", lambda dialog: dialog.accept())
    page.page.reload()
    assert page.arcs() == LOW.replace("nsubj", "nsubj*") + " | 0/root 1/obj"


def test_work_stored_by_the_first_release_is_taken_over(hats):
    hats.page.evaluate(
        """() => {
          const { fingerprint } = JSON.parse(document.getElementById("data").textContent);
          const words = [[0, 2, "nsubj", true], [2, 1, "nmod", false], [4, 3, "nmod", true]];
          localStorage.setItem(`spacy-ensemble:${fingerprint}:0`, JSON.stringify(words));
        }"""
    )
    for _ in range(2):
        hats.page.reload()
        assert hats.arcs() == "2/nsubj* 0/root 1/nmod 5/case 3/nmod*"
