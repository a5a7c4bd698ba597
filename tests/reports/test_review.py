"""Checking arcs: only a person's choices count."""

import pytest
from reviewing import HIGH, WORDS

from spacy_ensemble.treebank import Column

FRESH = "0 of 5 checked, 0 changed, 0 open"
CORRECTED = "2/nsubj 0/root 2/obj 5/case 3/nmod*"


def test_a_number_takes_an_alternative_and_moves_to_the_next_least_certain(hats, hats_file):
    assert hats["arc"] == "hats depends on saw as obl"
    voters = hats.page.locator("#alternatives .note:last-child").all_text_contents()
    assert voters == ["b, c", "a"]
    hats.press("2")
    assert hats["arc"] == "men depends on saw as obj"
    expected = hats_file.read_text().replace("2\tobl\t_\tArcConf=0.400|", "3\tnmod\t_\t")
    assert hats.download() == expected.rstrip() + "|Checked=Arc\n\n"


def test_the_download_carries_the_work_into_the_next_review(hats, review, tmp_path):
    hats.press("2 Enter")
    again = review(hats.save_as(tmp_path / "hats.reviewed (1).conllu"))
    assert again["progress"] == "2 of 5 checked, 0 changed, 0 open"
    assert again["arc"] == "I depends on saw as nsubj"
    again.select(5)
    assert again["confidence"] == "Checked by a person."
    again.select(3)
    again.press("-")
    assert again["confidence"].startswith("Nobody")
    with again.page.expect_download() as started:
        again.click("download")
    assert started.value.suggested_filename == "hats.reviewed.conllu"


def test_heads_and_labels_by_keyboard_with_undo_and_redo(hats):
    # The arrows pass over "with", which hangs below "hats", and must leave it there.
    hats.press("ArrowRight ArrowRight ArrowLeft n m Enter Enter")
    assert hats.arcs() == CORRECTED
    hats.press("Control+z")
    assert (hats["arc"], hats["progress"]) == ("hats depends on saw as obl", FRESH)
    hats.press("Control+Shift+z")
    assert hats.arcs() == CORRECTED


def test_looking_at_other_heads_checks_nothing(hats):
    hats.press("ArrowRight ArrowLeft ArrowDown")
    assert hats["progress"] == FRESH


@pytest.mark.parametrize("typed", ["nsubj", "lnsubj", "NSU"])
def test_typing_starts_a_label_and_confirm_takes_it(hats, typed):
    hats.press("2")
    hats.type(typed)
    hats.click("confirm")
    assert hats.arcs() == "2/nsubj 0/root 2/nsubj* 5/case 3/nmod*"


@pytest.mark.parametrize("typed", ["nsbuj", "obl:Tmod", "obl:wiht"])
def test_a_slip_in_a_label_stops_every_action(hats, typed):
    hats.type(typed + "\n")
    for name in ("confirm", "skip", "download"):
        hats.click(name)
        assert typed in hats["message"]
    assert (hats["arc"], hats["progress"]) == ("hats depends on saw as obl", FRESH)
    hats.press("Escape Enter")
    assert hats.arcs() == HIGH + "*"


def test_a_new_subtype_is_added_on_purpose_and_then_known(hats):
    hats.type("obl:with")
    hats.press("ArrowDown Enter Enter")
    hats.type("obl:w\n")
    assert hats.arcs() == "2/nsubj 0/root 2/obl:with* 5/case 2/obl:with*"


def test_another_scheme_keeps_its_labels_and_may_gain_any(parsed, save, review):
    page = review(save("x", parsed("Dogs bark", "2/SBJ 0/ROOT")))
    page.type("OBJ")
    page.click("labels button")
    assert page.sentences()[0][Column.DEPREL] == ["OBJ", "ROOT"]


def test_a_moved_word_is_unchecked_and_comes_next_even_in_a_later_review(hats, review, tmp_path):
    hats.press("0 ArrowDown")
    assert hats["arc"] == "saw depends on hats as obl"
    assert hats.arcs() == "2/nsubj 5/obl 2/obj 5/case 0/root*"
    hats.press("ArrowDown")
    assert hats["arc"] == "men depends on saw as obj"
    again = review(hats.save_as(tmp_path / "again.conllu"))
    assert again["arc"] == "saw depends on hats as obl"
    assert again["confidence"].startswith("Nobody has chosen")


def test_a_head_from_below_takes_the_words_place_and_loses_its_check(hats):
    hats.select(4)
    hats.press("Enter")
    hats.pick_head(4, "tree")
    assert hats.arcs() == "2/nsubj 0/root 2/obj 2/obl 4/obl*"
    hats.press("Enter")
    assert hats["arc"] == "with depends on saw as obl"


def test_a_double_click_or_a_held_key_acts_once(hats):
    hats.page.dblclick("#alternatives button:last-child")
    assert hats.arcs() == CORRECTED
    hats.page.dblclick("#confirm")
    assert hats["progress"].startswith("2 of 5")
    for count, key in enumerate(["Enter", "1"], 3):
        for _ in range(3):
            hats.page.keyboard.down(key)
        hats.page.keyboard.up(key)
        assert hats["progress"].startswith(f"{count} of 5")


@pytest.mark.parametrize("place", ["text", "tree"])
def test_a_click_only_selects_unless_a_head_is_asked_for(hats, place):
    hats.select(1, place)
    assert (hats["arc"], hats["progress"]) == ("I depends on saw as nsubj", FRESH)
    hats.press("Space Escape")
    hats.select(5, place)
    hats.press("Space")
    hats.select(3, place)
    hats.select(4, place)
    assert hats.arcs() == "2/nsubj 0/root 2/obj 5/case 3/obl*"
    hats.press("Space 3 Enter")
    assert hats["arc"] == "with depends on men as case"


def test_one_arc_can_be_unchecked_or_reset(hats, hats_file):
    hats.press("2 Enter")
    hats.select(5)
    hats.page.click('[data-mark="Arc"]')
    assert hats.arcs() == "2/nsubj 0/root 2/obj* 5/case 3/nmod"
    hats.press("0 Delete")
    assert hats.arcs() == "2/nsubj 0/root 2/obj* 5/case 2/obl"
    hats.select(3)
    hats.press("-")
    assert hats.download() == hats_file.read_text()


def test_open_heads_come_first_and_a_made_up_label_is_not_checked(parsed, save, review):
    page = review(save("open", parsed("Dogs bark loudly", "_/_ _/_ 2/advmod", [0.4, 0.3, 0.1])))
    page.press("Enter")
    assert page["arc"] == "bark depends on ? as ?"
    page.type("root\n\n")
    page.press("ArrowRight")
    assert page.arcs() == "2/dep 0/root* 2/advmod"
    page.press("Control+z n s")
    page.pick_head(2)
    page.click("confirm")
    assert page.arcs() == "2/nsubj* 0/root* 2/advmod"


def test_all_else_is_unchanged_and_words_stay_text(review, tmp_path):
    text = (
        "# sent_id = <b>1</b>\n"
        "1-2\t</script><!--\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\t</script>\t{{x}}\tX\t_\t_\t0\troot\t0:root\tArcConf=0.9|Note=$&\u2028\n"
        "1.1\tgap\t_\tX\t_\t_\t_\t_\t1:dep\t_\n"
        '2\t<!-- &amp;\t_\tX\t_\t"><b>\t1\t<b>\t1:dep|1.1:obl\tArcConf=0.2\n\n'
    )
    (tmp_path / "odd.conllu").write_bytes(text.encode())
    page = review(tmp_path / "odd.conllu")
    assert page.page.locator(".form").all_text_contents() == ["</script>", "<!-- &amp;"]
    assert page["tree .token"] == "</script><!--"
    assert page["arc"] == "<!-- &amp; depends on </script> as <b>"
    page.type("obj")
    page.press("ArrowDown Enter")
    changed = "obj\t1:obj|1.1:obl\tChecked=Arc"
    assert page.download() == text.replace("<b>\t1:dep|1.1:obl\tArcConf=0.2", changed)


def test_bad_input_is_named(cli, parsed, save, tmp_path):
    output = tmp_path / "review.html"
    cycle = save("cycle", parsed("a b", "2/dep 1/dep"))
    far = save("far", parsed("a", "0/root", a="7/dep"))
    assert "cycle.conllu:1: the heads" in cli("review", cycle, "-o", output, status=1).stderr
    assert "far.conllu:2: a votes for head 7" in cli("review", far, "-o", output, status=1).stderr
    assert "in .html" in cli("review", far, "-o", far, status=1).stderr
    assert not output.exists()
    plain = save("plain", parsed(WORDS, HIGH))
    output.write_text("my notes")
    assert "--force" in cli("review", plain, "-o", output, status=1).stderr
    assert "no ArcConf" in cli("review", plain, "-o", output, "--force").stderr
