import gzip
import json
import os
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin
from toy import rows, text_of, toy_treebank, with_errors

from spacy_ensemble import InputError, parse_files
from spacy_ensemble.experiments.parsing import chunks as corpus_chunks
from spacy_ensemble.experiments.parsing import corpus as parsing
from spacy_ensemble.experiments.parsing import passages
from spacy_ensemble.outputs import claim
from spacy_ensemble.treebank import Column, Sentence, read_sentences, write_sentences
from spacy_ensemble.treebank.conll import sentences_in


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(corpus_chunks, "_CHUNK_WORDS", 60)


def content_of(path):
    if path.suffix == ".spacy":
        docs = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
        return [(doc.to_json(), doc.user_data) for doc in docs]
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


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


def test_given_tokens_are_never_cut_but_their_words_are_spelled_out(cli, toy_model):
    line = "I saw the dog,cat ov man à park ."
    (sentence,) = sentences_in(
        cli("parse", toy_model, "-", "--format", "tokens", stdin=line).stdout, ""
    )
    assert [token.text for token in sentence.tokens()] == line.split()
    assert " ".join(sentence.forms) == "I saw the dog,cat of the man at the park ."


@pytest.mark.parametrize(
    "text", ["telescope " * 100, "I saw the dog. " * 50, "狗看见了。" * 99, "a" * 333]
)
def test_a_cut_paragraph_stays_one_paragraph(nlp, validate, tmp_path, monkeypatch, text):
    monkeypatch.setattr(passages, "LONGEST_PARAGRAPH", 50)
    (tmp_path / "a.txt").write_text(text := f"{text}\nI saw it.\n\nI saw it.", "utf-8")
    (chunk,) = corpus_chunks.read_chunks([tmp_path / "a.txt"], "auto")
    assert max(len(passage.text) for passage in chunk) <= 100
    parse_files(nlp, tmp_path / "a.txt", output := tmp_path / "a.conllu")
    validate(output)
    assert output.read_text("utf-8").count("# newpar") == 2
    assert text_of(read_sentences(output)).split() == text.split()


def test_the_name_decides_the_format_and_else_the_first_row(cli, toy_model, tmp_path):
    line = "1 Corinthians is a book in the New Testament today.\n"
    for name, text in (("a.txt", "1\tI\tsaw\n"), ("b.txt", '{"I": "saw"}'), ("c", line)):
        (tmp_path / name).write_text(text)
        assert f"# newdoc id = {name[0]}\n" in cli("parse", toy_model, tmp_path / name).stdout
    assert (
        "# text = I saw it\n" in cli("parse", toy_model, "-", stdin='{"text": "I saw it"}').stdout
    )


def test_files_with_like_names_get_different_ids(nlp, validate, tmp_path):
    paths = [tmp_path / f"{name}.txt" for name in ("a b", "a_b", "a_b_2", "a  b")]
    for path in paths:
        path.write_text("I saw the dog.")
    parse_files(nlp, paths, tmp_path / "out.conllu", jobs=1)
    validate(tmp_path / "out.conllu")
    assert len({s.comment("newdoc id") for s in read_sentences(tmp_path / "out.conllu")}) == 4


@pytest.mark.parametrize("name", ["out.conllu", "out.jsonl.gz", "out.spacy"])
def test_empty_inputs_give_no_sentences(nlp, toy_files, tmp_path, name):
    empty = [tmp_path / name for name in ("a.txt", "b.conllu", "c.jsonl", "d")]
    for path, text in zip(empty, ("", "", "\n", " \n\n"), strict=True):
        path.write_text(text)
    assert parse_files(nlp, [toy_files.test, *empty], tmp_path / name, jobs=1).sentences == 40
    assert parse_files(nlp, empty, tmp_path / name).sentences == 0
    assert not content_of(tmp_path / name)


def test_missing_inputs_are_named_before_the_model_is_loaded(cli, toy_files, tmp_path):
    error = cli(
        "parse", "no-model", toy_files.test, tmp_path / "gone.txt", tmp_path, status=1
    ).stderr
    assert "gone.txt: No such file" in error and "Is a directory" in error


def test_only_an_unedited_parse_is_replaced_and_by_one_run(nlp, toy_files, tmp_path):
    parse_files(nlp, toy_files.test, output := tmp_path / "out.conllu")
    output.chmod(0o600)
    parse_files(nlp, toy_files.dev, output)
    assert output.stat().st_mode & 0o777 == 0o600
    with claim(output, "parse"), pytest.raises(InputError, match="another run"):
        parse_files(nlp, toy_files.test, output)
    output.write_text("# mine\n" + output.read_text())
    with pytest.raises(InputError, match="edited"):
        parse_files(nlp, toy_files.test, output)
    parse_files(nlp, toy_files.test, output, force=True)
    assert len(list(read_sentences(output))) == 40 and "# mine" not in output.read_text()


def test_a_descriptor_is_appended_to(nlp, toy_files, tmp_path):
    (output := tmp_path / "all.conllu").write_text("# before\n")
    with output.open("a") as stream:
        parse_files(nlp, toy_files.test, f"/dev/fd/{stream.fileno()}")
    assert output.read_text().startswith("# before\n# sent_id")


def test_many_files_come_out_in_order_on_any_number_of_cores(
    cli, toy_model, toy_files, small_chunks
):
    files = toy_files.dev, toy_files.test
    together = cli("parse", toy_model, *files, "--jobs", 2).stdout
    assert together == "".join(cli("parse", toy_model, file, "--jobs", 1).stdout for file in files)


@pytest.fixture
def attempts(monkeypatch, small_chunks):
    """The first line of each chunk that is parsed. The disk is full at the third."""
    first_lines, parse = [], parsing._parse_to_bytes

    def failing_third(shared, chunk):
        first_lines.append(chunk[0].line)
        if len(first_lines) == 3:
            raise OSError(28, "No space left on device")
        return parse(shared, chunk)

    monkeypatch.setattr(parsing, "_parse_to_bytes", failing_third)
    return first_lines


@pytest.mark.parametrize("name", ["out.conllu", "out.conllu.gz", "out.jsonl", "out.spacy"])
def test_a_stopped_run_resumes(cli, toy_model, toy_files, tmp_path, attempts, name):
    command = "parse", toy_model, toy_files.test, "--jobs", 1, "-o"
    assert "No space left" in cli(*command, tmp_path / name, status=1).stderr
    assert not (tmp_path / name).exists()
    for file in (tmp_path / f".{name}.work").iterdir():
        with file.open("a") as stream:
            stream.write("half of something")
    assert "Resuming" in cli(*command, tmp_path / name).stderr and attempts[2] == attempts[3]
    assert not (tmp_path / f".{name}.work").exists()
    cli(*command, tmp_path / f"whole-{name}")
    assert content_of(tmp_path / name) == content_of(tmp_path / f"whole-{name}")


@pytest.mark.parametrize("log", [b"", b"\0\0\xff", b"[1, 2]\n", b"null\n"])
def test_a_damaged_log_starts_the_run_again(nlp, toy_files, tmp_path, attempts, log):
    with pytest.raises(OSError, match="No space"):
        parse_files(nlp, toy_files.test, output := tmp_path / "out.conllu", jobs=1)
    (tmp_path / ".out.conllu.work/progress").write_bytes(log)
    parse_files(nlp, toy_files.test, output, jobs=1)
    assert attempts[3] == 1 and len(list(read_sentences(output))) == 40


def test_other_options_start_the_run_again(nlp, toy_files, tmp_path, attempts):
    with pytest.raises(OSError, match="No space"):
        parse_files(nlp, toy_files.test, output := tmp_path / "out.conllu", jobs=1)
    parse_files(nlp, toy_files.test, output, jobs=1, votes=True)
    assert output.read_text().count("# arc_members") == 40


def test_mending_the_last_file_keeps_the_work_on_the_others(nlp, toy_files, tmp_path, caplog):
    (last := tmp_path / "last.txt").write_bytes(b"I saw the caf\xe9.")
    arguments = nlp, [toy_files.dev, toy_files.test, last], tmp_path / "out.conllu"
    with pytest.raises(InputError, match=r"last\.txt:1: not UTF-8"):
        parse_files(*arguments, jobs=1)
    last.write_text("I saw the dog.")
    with caplog.at_level("INFO", "spacy_ensemble"):
        assert parse_files(*arguments, jobs=1).sentences == 81
    assert "Resuming" in caplog.text and len(list(read_sentences(arguments[2]))) == 81


@pytest.mark.parametrize("layout", ["lines", "tokens"])
def test_a_line_beyond_spacys_limit_is_refused_or_copied(nlp, tmp_path, monkeypatch, layout):
    monkeypatch.setattr(nlp, "max_length", 5000)
    (path := tmp_path / "a.txt").write_text(f"I saw it\n{'dog ' * 2001}\nI saw it\n")
    with pytest.raises(InputError, match=r"a\.txt:2: a sentence of 2001 words"):
        parse_files(nlp, path, tmp_path / "out", input_format=layout)
    parse_files(nlp, path, tmp_path / "out", input_format=layout, skip_long=True)
    assert [s.heads.count(-1) for s in read_sentences(tmp_path / "out")] == [0, 2001, 0]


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
