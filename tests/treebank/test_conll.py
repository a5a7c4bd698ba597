import gzip
import random
import re

import conllu
import pytest
from toy import is_projective, random_heads, rows, toy_treebank

from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank import (
    Sentence,
    read_sentences,
    read_source,
    read_trees,
    write_sentences,
)
from spacy_ensemble.treebank.conll import parse_block, sentences_in
from spacy_ensemble.treebank.partitions import assign_folds
from spacy_ensemble.treebank.scanning import scan_arcs
from spacy_ensemble.treebank.supertags import supertags

CLEAN = (
    rows("# free text, no equals sign", "1 _ _ X _ _ 2 dep _ _", "2 # _ X _ _ 0 root _ _", "")
    + "1\t1 000\t_\tNc\tNcms\tm|s\t0\tROOT\t_\t_\n\n"
)


def as_text(path):
    return "".join(map(Sentence.to_conllu, read_sentences(path)))


def test_real_treebanks_come_back_byte_for_byte(shared_data, tmp_path):
    for path in sorted(shared_data.glob("ud/*/*.conllu")):
        write_sentences(read_sentences(path), tmp_path / "copy.conllu")
        assert (tmp_path / "copy.conllu").read_bytes() == path.read_bytes(), path


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("clean.conllu", CLEAN.encode()),
        ("bom.conllu", CLEAN.encode("utf-8-sig")),
        ("crlf.conllu", CLEAN.replace("\n", "\r\n").encode()),
        ("unended.conllu", CLEAN.rstrip().encode()),
        ("blanks.conllu", ("\n" + CLEAN.replace("\n\n", "\n \t\n\n\n")).encode()),
        ("joined.conllu", b"".join(s.encode("utf-8-sig") for s in re.split("(?<=\n\n)", CLEAN))),
        ("trailing.conllu", CLEAN.replace("_\n", "_  \n").encode()),
        ("tabs.conllu", CLEAN.replace("_\n", "_\t\n").encode()),
        ("ağaç 木.conllu.gz", gzip.compress(CLEAN.encode())),
    ],
)
def test_files_as_people_save_them_read_like_the_clean_one(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert as_text(tmp_path / name) == CLEAN


GOOD = rows("1 a _ _ _ _ 0 root _ _", "", "# c").encode()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (GOOD + b"1 a _ _ _ _ 0 root _ _\n", ":4: columns are separated by spaces"),
        (GOOD + rows("1 a _ _ _ _ 0 root _").encode(), ":4: expected 10 tab-separated columns"),
        (GOOD + rows("1 a _ _ _ _ 2 root _ _").encode(), ":4: head '2' is out of range"),
        (GOOD + rows("2 a _ _ _ _ 0 root _ _").encode(), ":4: id '2' is out of order"),
        (GOOD + rows("1 é _ _ _ _ 0 root _ _").encode("latin-1"), ":4: not UTF-8"),
        (GOOD.decode().encode("utf-16"), ":1: not UTF-8"),
        (
            GOOD + rows("1-2 ab _ _ _ _ _ _ _ _", "1 a _ _ _ _ 0 root _ _").encode(),
            ":4: .* cut off",
        ),
        (GOOD, ":3: .* cut off"),
        (b"\n", ": empty, but trees are needed"),
        (GOOD + rows("1 a _ _ _ _ _ _ _ _").encode(), ":4: the head is missing"),
        (
            GOOD + rows("1 a _ _ _ _ 0 root _ _", "2 b _ _ _ _ 0 root _ _").encode(),
            ":5: a second root",
        ),
        (GOOD + rows("1 a _ _ _ _ 2 dep _ _", "2 b _ _ _ _ 1 dep _ _").encode(), ":4: .* cycle"),
    ],
)
def test_faults_name_file_line_and_cause(tmp_path, data, message):
    (tmp_path / "bad.conllu").write_bytes(data)
    with pytest.raises(InputError, match="bad.conllu" + message):
        read_trees(tmp_path / "bad.conllu")


def test_cut_off_gzip_is_an_input_error(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(CLEAN.encode())[:-12])
    with pytest.raises(InputError, match="cut off"):
        as_text(tmp_path / "cut.gz")


def test_mangled_text_is_refused_or_read_stably():
    rng = random.Random(0)
    clean = "".join(map(Sentence.to_conllu, toy_treebank(3)))
    accepted = 0
    for _ in range(3000):
        chars = list(clean)
        for _ in range(rng.randint(1, 3)):
            chars[rng.randrange(len(chars))] = rng.choice(["", *"\t\n #-._019²\x85\0"])
        try:
            sentences = list(sentences_in("".join(chars), "fuzz"))
        except InputError:
            continue
        accepted += 1
        text = "".join(map(Sentence.to_conllu, sentences))
        assert [s.cells for s in sentences_in(text, "")] == [s.cells for s in sentences]
        assert all(max(s.heads) <= len(s) == list(s.tokens())[-1].end for s in sentences)
    assert 100 < accepted < 3000


def test_projectivity_means_that_no_arcs_cross():
    rng = random.Random(0)
    for _ in range(300):
        heads = random_heads(rng, rng.randint(1, 7))
        arcs = [sorted(arc) for arc in enumerate(heads, 1)]
        assert is_projective(heads) == (not any(a < c < b < d for a, b in arcs for c, d in arcs))


def test_supertags_of_the_thesis_example():
    tree = [2, 0, 2], ["nsubj", "root", "obj"]
    assert supertags(*tree) == ["nsubj/R+", "root/L+L_R", "obj/L+"]
    assert supertags(*tree, model=2)[1] == "root/L+nsubj_obj"


def test_partitions():
    assert assign_folds(5, 2) == [0, 1, 0, 1, 0]
    assert assign_folds(5, 2, "contiguous") == [0, 0, 0, 1, 1]
    shuffled = assign_folds(20, 2, "random")
    assert sum(shuffled) == 10 and shuffled not in (assign_folds(20, 2), sorted(shuffled))


FRENCH = rows(
    "# newpar",
    "# sent_id = a=1",
    "1-2 Du _ _ _ _ _ _ _ _",
    "1 De de ADP _ _ 3 case _ _",
    "2 le le DET _ Gender=Masc|Number=Sing 3 det _ _",
    "3 pain pain NOUN _ _ 0 root 0:root CorrectSpaceAfter=No",
    "3.1 est _ _ _ _ _ _ 3:cop _",
    "4 ! ! PUNCT _ _ 3 punct _ Gloss=a=b|SpaceAfter=No",
    "5 ! ! PUNCT _ _ 3 punct _ _",
    "",
)


def test_the_quick_scan_agrees_with_the_reader_after_any_one_edit():
    clean = FRENCH + CLEAN.split("\n\n")[0]
    for place in range(len(clean)):
        for char in ["", *"\t_07xé#-."]:
            blocks = (clean[:place] + char + clean[place + 1 :]).split("\n\n")
            arcs = scan_arcs(blocks)
            try:
                sentences = [parse_block("", (1, block)) for block in blocks]
            except InputError:
                assert arcs is None, (place, char)
                continue
            if arcs is None:
                assert any(row.endswith("\t") for block in blocks for row in block.split("\n"))
                continue
            assert arcs.lengths.tolist() == list(map(len, sentences))
            assert arcs.heads.tolist() == [head for s in sentences for head in s.heads]
            labels = [arcs.label_names[label] for label in arcs.labels]
            assert labels == [label for s in sentences for label in s.labels]


def test_an_empty_file_has_no_sentences(tmp_path):
    (tmp_path / "empty.conllu").touch()
    assert as_text(tmp_path / "empty.conllu") == ""


def test_text_misc_and_comments():
    (sentence,) = sentences_in(FRENCH, "")
    assert sentence.text == "Du pain !!"
    assert sentence.misc("Gloss") == [None, None, None, "a=b", None]
    assert sentence.misc("SpaceAfter") == [None, None, None, "No", None]
    assert (sentence.comment("sent_id"), sentence.comment("id")) == ("a=1", None)
    sentence.comments.append("#note=old")
    sentence.set_comment("note", "new")
    assert sentence.comments[2:] == ["# note = new"]


def test_token_lists_and_paths_are_read_alike(tmp_path):
    (path := tmp_path / "fr.conllu").write_text(FRENCH)
    lists = conllu.parse(FRENCH)
    for source in (path, str(path), lists, lists[0], iter(lists), [lists]):
        assert [sentence.to_conllu() for sentence in read_source(source)] == [FRENCH]
    assert len(read_trees([path, *lists])) == 2
    (bare,) = read_source(conllu.TokenList([{"id": 1, "form": "Hi"}]))
    assert (bare.forms, bare.heads) == (["Hi"], [-1])
    lists[0][1]["head"] = 9
    with pytest.raises(InputError, match="TokenList 1:4: head '9' is out of range"):
        read_trees(lists)
    with pytest.raises(InputError, match="expected paths or"):
        read_trees([{"id": 1}])


def test_lines_are_counted_through_a_long_file():
    text = "".join(s.to_conllu() + " \n" * (len(s) % 3) for s in toy_treebank(2000))
    lines = text.split("\n")
    for sentence in sentences_in(text, ""):
        assert lines[int(sentence.where()[1:]) - 1].split("\t") == sentence.cells[:10]
