import pytest
import spacy
from spacy.tokens import DocBin
from toy import rows


def test_toy_and_conllx_files_come_back_unchanged(cli, toy_files, tmp_path):
    conllx = tmp_path / "x.conll"
    conllx.write_text(
        rows(
            "1 a a Nc Ncms m|s 2 subj _ _",
            "2 b _ V Vp _ 0 ROOT 0 ROOT",
            "",
            "1 c _ _ _ _ _ _ _ _",
            "",
        )
    )
    for path in (toy_files.train, conllx):
        cli("convert", path, "-o", tmp_path / "x.spacy")
        assert cli("convert", tmp_path / "x.spacy").stdout == path.read_text()


@pytest.mark.parametrize(
    "name", ["UD_Turkish-IMST/tr_imst-ud-dev", "UD_Latin-Perseus/la_perseus-ud-test"]
)
def test_real_files_come_back_unchanged(cli, shared_data, tmp_path, name):
    path = shared_data / f"ud/{name}.conllu"
    cli("convert", path, "-o", tmp_path / "x.spacy")
    cli("convert", tmp_path / "x.spacy", "-o", tmp_path / "x.conllu")
    assert (tmp_path / "x.conllu").read_bytes() == path.read_bytes()


def test_edits_to_the_docs_reach_the_conllu(cli, toy_files, tmp_path):
    cli("convert", toy_files.dev, "-o", tmp_path / "x.spacy")
    docs = list(DocBin().from_disk(tmp_path / "x.spacy").get_docs(spacy.blank("en").vocab))
    docs[0][0].lemma_ = "edited"
    DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / "x.spacy")
    lines = cli("convert", tmp_path / "x.spacy").stdout.splitlines()
    assert (
        lines[2].split("\t")[2] == "edited"
        and lines[3:] == toy_files.dev.read_text().splitlines()[3:]
    )
