import gzip
import json
import os
import subprocess
import sys

import pytest
from toy import rows, text_of, toy_treebank, with_errors

from spacy_ensemble.experiments.parsing import chunks as corpus_chunks
from spacy_ensemble.experiments.parsing import corpus as parsing
from spacy_ensemble.treebank import Column, Sentence, read_sentences, write_sentences


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(corpus_chunks, "_CHUNK_WORDS", 60)


def test_given_words_are_kept_and_gold_columns_change_nothing(
    cli, las, validate, toy_model, toy_files, tmp_path
):
    cli("parse", toy_model, toy_files.test, "-o", tmp_path / "out.conllu", "--votes")
    validate(tmp_path / "out.conllu")
    assert las(toy_files.test, tmp_path / "out.conllu") > 98
    write_sentences(
        with_errors(list(read_sentences(toy_files.test)), 1, 0), tmp_path / "wrong.conllu"
    )
    assert (
        cli("parse", toy_model, tmp_path / "wrong.conllu", "--votes").stdout
        == (tmp_path / "out.conllu").read_text()
    )


def test_other_rows_and_columns_survive(cli, toy_model):
    given = rows(
        "# a remark",
        "1 I _ _ _ _ _ _ 2:x Gloss=me",
        "1.1 x _ _ _ _ _ _ 2:x _",
        "2 \u00a0 _ _ _ _ _ _ _ _",
        "3 saw _ _ _ _ _ _ _ _",
        "",
    )
    result = cli("parse", toy_model, "-", stdin=given)
    assert (
        "# a remark" in result.stdout
        and "\t_\tGloss=me|ArcConf=" in result.stdout
        and "2\t\u00a0\t" in result.stdout
    )
    assert "1.1" not in result.stdout and "1 empty nodes dropped" in result.stderr
    assert "1.1\tx" in cli("parse", toy_model, "-", "--keep-enhanced", stdin=given).stdout


def test_raw_text_becomes_valid_conllu_with_ids_and_offsets(
    cli, validate, toy_model, toy_files, tmp_path
):
    gold = list(read_sentences(toy_files.test))
    text = (
        "\n "
        + text_of(gold[:20]).replace(" the ", "  the\n")
        + "\n \n"
        + text_of(gold[20:]).strip()
    )
    (tmp_path / "my story.txt").write_text(text)
    cli("parse", toy_model, tmp_path / "my story.txt", "-o", output := tmp_path / "out.conllu")
    validate(output)
    (scores,) = json.loads(cli("evaluate", toy_files.test, output, "--json").stdout).values()
    assert scores["words"] == scores["sentences"] == 100 and scores["las"] > 98
    assert output.read_text().startswith("# newdoc id = my_story\n# newpar\n")
    placed = [line.split("\t") for line in output.read_text().splitlines() if "TokenRange=" in line]
    assert len(placed) == sum(len(list(sentence.tokens())) for sentence in gold)
    for row in placed:
        start, end = row[Column.MISC].split("TokenRange=")[1].split("|")[0].split(":")
        assert text[int(start) : int(end)] == row[Column.FORM]


@pytest.mark.parametrize("layout", ["lines", "tokens"])
def test_each_line_can_be_one_sentence(cli, toy_model, layout):
    output = cli(
        "parse", toy_model, "-", "--format", layout, stdin="I saw . The dog likes it .\n\nno end\n"
    ).stdout
    assert [line for line in output.splitlines() if "# text" in line] == [
        "# text = I saw . The dog likes it .",
        "# text = no end",
    ]


def test_one_endless_line_is_cut_between_words(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus_chunks, "_LONGEST_PARAGRAPH", 50)
    (tmp_path / "a.txt").write_text(text := "telescope " * 100)
    passages = [
        p.text for chunk in corpus_chunks.read_chunks([tmp_path / "a.txt"], "auto") for p in chunk
    ]
    assert [w for p in passages for w in p.split()] == text.split() and max(
        map(len, passages)
    ) <= 100


def test_many_files_come_out_in_order_on_any_number_of_cores(
    cli, toy_model, toy_files, small_chunks
):
    files = toy_files.dev, toy_files.test
    together = cli("parse", toy_model, *files, "--jobs", 2).stdout
    assert together == "".join(cli("parse", toy_model, file, "--jobs", 1).stdout for file in files)


@pytest.mark.parametrize("name", ["out.conllu", "out.conllu.gz"])
def test_a_stopped_run_resumes(
    cli, toy_model, toy_files, tmp_path, monkeypatch, small_chunks, name
):
    expected = cli("parse", toy_model, toy_files.test, "--jobs", 1).stdout
    first_lines, parse = [], parsing._parse_to_text

    def failing_third(shared, chunk):
        first_lines.append(chunk[0].line)
        if len(first_lines) == 3:
            raise OSError(28, "No space left on device")
        return parse(shared, chunk)

    monkeypatch.setattr(parsing, "_parse_to_text", failing_third)
    command = "parse", toy_model, toy_files.test, "-o", tmp_path / name, "--jobs", 1
    assert "No space left" in cli(*command, status=1).stderr and not (tmp_path / name).exists()
    with (tmp_path / f".{name}.unfinished").open("a") as draft:
        draft.write("half a chunk")
    assert "Resuming" in cli(*command).stderr and first_lines[2] == first_lines[3]
    data = (tmp_path / name).read_bytes()
    assert (gzip.decompress(data) if name.endswith("gz") else data).decode() == expected
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_sentence_over_the_limit_is_refused_or_copied(cli, toy_model, tmp_path):
    (short,), long = toy_treebank(1), Sentence.from_forms(["a"] * 2001)
    write_sentences([short, long, short], path := tmp_path / "in.conllu")
    line = short.to_conllu().count("\n") + 1
    assert (
        f"in.conllu:{line}: a sentence of 2001 words"
        in cli("parse", toy_model, path, status=1).stderr
    )
    output = cli("parse", toy_model, path, "--skip-long").stdout
    assert long.to_conllu() in output and output.count("tree_confidence") == 2


def test_the_input_is_never_overwritten(cli, toy_model, toy_files):
    before = toy_files.test.read_bytes()
    assert (
        "would overwrite"
        in cli("parse", toy_model, toy_files.test, "-o", toy_files.test, status=1).stderr
    )
    assert toy_files.test.read_bytes() == before


def test_spacys_own_command_line_works_in_the_c_locale(toy_model, tmp_path):
    (tmp_path / "ağaç.txt").write_text("I saw the ağaç.", encoding="utf-8")
    command = [sys.executable, "-m", "spacy", "ensemble", "parse", toy_model, tmp_path / "ağaç.txt"]
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = subprocess.run(command, capture_output=True, env=environment)
    assert "# text = I saw the ağaç." in result.stdout.decode()
    assert "# newdoc id = ağaç" in result.stdout.decode()
    assert result.stderr == b"1 sentences, 5 words\n"


def test_tags_that_a_doc_cannot_hold_are_kept_as_they_are(cli, tmp_path):
    sentences = toy_treebank(20)
    for sentence in sentences:
        sentence[Column.UPOS], sentence[Column.FEATS] = (
            ["Nc"] * len(sentence),
            ["m|s"] * len(sentence),
        )
    write_sentences(sentences, path := tmp_path / "old.conll")
    cli("train", path, "-o", tmp_path / "model", "--epochs", 1, "--jobs", 1)
    cli("parse", tmp_path / "model", path, "-o", tmp_path / "out")
    parsed = next(read_sentences(tmp_path / "out"))
    assert set(parsed[Column.UPOS] + parsed[Column.FEATS]) == {"Nc", "m|s"}
