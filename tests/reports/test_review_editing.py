"""The rest of a tree: tags, words and sentences. Every download stays valid."""

import random
from itertools import islice

import pytest
from reviewing import arcs_of

from spacy_ensemble.treebank import Column, read_sentences, read_trees

TEXT = """\
# newdoc id = d
# sent_id = 1
# text = Il vient du port.
1 Il il PRON _ _ 2 nsubj 2:nsubj _
2 vient venir VERB _ _ 0 root 0:root _
3-4 du _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case 5:case _
4 le le DET _ _ 5 det 5:det _
5 port port NOUN _ _ 2 obl 2:obl:de SpaceAfter=No
6 . . PUNCT _ _ 2 punct 2:punct _

# newpar
# sent_id = 1-2
# text = Elle dort, lui aussi
# text_en = She sleeps, and so does he
1 Elle il PRON _ _ 2 nsubj 2:nsubj _
2 dort dormir VERB _ _ 0 root 0:root SpaceAfter=No
3 , , PUNCT _ _ 4 punct 4.1:punct _
4 lui il PRON _ _ 2 conj 4.1:nsubj _
4.1 dort dormir VERB _ _ _ _ 2:conj _
5 aussi aussi ADV _ _ 4 orphan 4.1:advmod _

# sent_id = 3
# text = Vas-y au marché
1 Vas-y aller VERB _ _ 0 root 0:root _
2 au au ADP _ _ 3 case 3:case _
3 marché marché NOUN _ _ 1 obl 1:obl _

"""


@pytest.fixture
def source(tmp_path):
    lines = (line if line[:1] == "#" else line.replace(" ", "\t") for line in TEXT.split("\n"))
    (tmp_path / "fr.conllu").write_text("\n".join(lines), "utf-8")
    return tmp_path / "fr.conllu"


@pytest.fixture
def french(review, source):
    return review(source)


@pytest.fixture
def valid_download(validate, tmp_path):
    def download(page, lang="fr"):
        validate(path := page.save_as(tmp_path / "download.conllu"), lang)
        return read_trees(path)

    return download


def split(page, word, pieces, multiword=False):
    page.select(word)
    page.click("splitWord")
    page.page.set_checked("#as-multiword", multiword)
    page.enter("pieces", pieces)


def test_tags_features_and_lemmas_are_cleaned_checked_or_refused(french, valid_download):
    for field, typed in [("upos", "NUON"), ("feats", "case=Nom"), ("feats", "Case=Nom|Case=Acc")]:
        french.enter(field, typed)
        assert french["message"] and ", 0 changed" in french["progress"]
        french.press("Escape")
    french.enter("feats", "Person=3 Case=Nom,Acc|Number[psor]=Sing")
    french.enter("upos", "propn")
    french.page.fill("#lemma", " e\u0301  l ")
    french.select(2)
    french.page.press("#lemma", "Enter")
    first = valid_download(french)[0]
    assert first.cells[2:6] == ["é l", "PROPN", "_", "Case=Acc,Nom|Number[psor]=Sing|Person=3"]
    assert first[Column.MISC][:2] == ["Checked=Upos,Feats,Lemma", "Checked=Lemma"]


def test_deps_follows_the_arc_and_stays_connected(french, valid_download):
    french.select(5)
    french.pick_head(1)
    french.type("nmod\n")
    french.press("PageDown")
    french.select(4)
    french.press("0")
    first, second, _ = valid_download(french)
    assert first[Column.DEPS][4] == "1:nmod"
    assert second[Column.DEPS] == [
        "2:nsubj",
        "4:conj",
        "4.1:punct",
        "0:root|4.1:nsubj",
        "4.1:advmod",
    ]


def test_words_split_into_tokens_or_into_a_multiword_token(french, valid_download):
    french.press("PageDown PageDown")
    split(french, 2, "à le")
    split(french, 1, "Vas -y")
    split(french, 5, "march é", multiword=True)
    last = valid_download(french)[2]
    assert last.forms == ["Vas", "-y", "à", "le", "march", "é"]
    assert [token.text for token in last.tokens()] == ["Vas", "-y", "au", "marché"]
    assert arcs_of(last) == "0/root 1/dep 5/case 3/dep 1/obl 5/dep"
    assert french["progress"] == "0 of 17 checked, 6 changed, 0 open"


def test_joined_words_take_the_upper_arc(french, valid_download):
    french.select(2)
    french.click("joinWords")
    assert "multiword token" in french["message"]
    french.select(3)
    french.click("joinWords")
    french.click("joinWords")
    first = valid_download(french)[0]
    assert (first.forms, first.heads) == (["Il", "vient", "du port", "."], [2, 0, 2, 2])
    assert (first[Column.UPOS][2], first.extra_rows) == ("NOUN", [])


def test_sentences_split_and_join_and_undo_brings_all_back(french, valid_download, source):
    french.select(3)
    french.click("splitSentence")
    assert french["sentence-number"] == "Sentence 2 of 4"
    french.click("joinSentences")
    first, second, third = valid_download(french)
    assert (first.comment("text"), first.comment("newdoc id")) == ("Il vient", "d")
    assert second.comments == [
        "# sent_id = 1-3",
        "# text = du port. Elle dort, lui aussi",
        "# text_en = She sleeps, and so does he",
    ]
    assert arcs_of(second).startswith("3/case 3/det 0/root 3/punct 6/nsubj 3/parataxis")
    french.press("Control+z Control+z")
    assert french.download() == source.read_text("utf-8")


def act_at_random(page, seed, count):
    actions = """confirm skip back makeRoot reset undo redo splitWord joinWords splitSentence
        joinSentences nextSentence nextSentence previousSentence head head select select""".split()
    draw = random.Random(seed)
    page.page.evaluate(
        """steps => steps.forEach(([action, chance]) => {
          const byId = (id) => document.getElementById(id);
          const words = document.querySelectorAll("#text .word");
          if (action === "head") byId("pickHead").click();
          if (["head", "select"].includes(action)) words[Math.floor(chance * words.length)].click();
          else byId(action).click();
          if (action !== "splitWord") return;
          byId("pieces").value = chance < 0.3 ? "x y z" : byId("pieces").value.replace(/./u, "$& ");
          document.querySelector("dialog button").click();
        })""",
        [(draw.choice(actions), draw.random()) for _ in range(count)],
    )


def letters(sentences):
    return "".join("".join(sentence.text.split()) for sentence in sentences)


def check_random_actions(page, path, seed, download):
    act_at_random(page, seed, 150)
    assert letters(download()) == letters(read_trees(path))
    edited, progress = page.download(), page["progress"]
    assert edited != path.read_text("utf-8")
    page.page.reload()
    assert (page.download(), page["progress"]) == (edited, progress)


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_actions_spoils_the_file(french, source, valid_download, seed):
    check_random_actions(french, source, seed, lambda: valid_download(french))


@pytest.mark.parametrize(
    "treebank", ["English-EWT/en_ewt", "Hebrew-HTB/he_htb", "Chinese-GSDSimp/zh_gsdsimp"]
)
def test_nor_a_real_one(shared_data, save, review, valid_download, treebank):
    sentences = read_sentences(shared_data / f"current/UD_{treebank}-ud-dev.conllu")
    page = review(path := save("real", *islice(sentences, 12)))
    check_random_actions(page, path, 0, lambda: valid_download(page, treebank.split("/")[1][:2]))
