import pytest

from spacy_ensemble.schemes import rewrite_sentences
from spacy_ensemble.treebank import read_sentences

UD = """\
# text = It's fine
1-2\tIt's\t_\t_\t_\t_\t_\t_\t_\t_
1\tIt\tit\tPRON\t_\t_\t3\tnsubj\t3:nsubj\t_
2\t's\tbe\tAUX\t_\t_\t3\tcop\t3:cop\t_
2.1\tso\t_\t_\t_\t_\t_\t_\t3:advmod\t_
3\tfine\tfine\tADJ\t_\tDegree=Pos\t0\troot\t0:root\tSpaceAfter=No

"""
CONVERTED = (
    UD.replace("0\troot", "2\tmain_cop")
    .replace("3\tcop", "0\troot")
    .replace("3\tnsubj", "2\tnsubj")
)


@pytest.fixture
def treebank(tmp_path):
    path = tmp_path / "ud.conllu"
    path.write_text(UD)
    return path


def test_only_heads_and_labels_change(cli, treebank, tmp_path):
    assert cli("scheme", treebank, "--to", "row-content-aux").stdout == CONVERTED
    packed = tmp_path / "converted.conllu.gz"
    cli("scheme", treebank, "--to", "row-content-aux", "-o", packed)
    assert cli("scheme", packed, "--from", "row-content-aux").stdout == UD


def test_one_scheme_to_another_from_standard_input(cli):
    options = ["--from", "row-content-aux", "--to", "prague-punct-main"]
    assert cli("scheme", "-", *options, stdin=CONVERTED).stdout == UD


def test_the_input_is_never_overwritten(cli, treebank):
    result = cli("scheme", treebank, "--to", "row-content-aux", "-o", treebank, status=1)
    assert "would overwrite" in result.stderr
    assert treebank.read_text() == UD


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (UD, [], "--to or --from"),
        (UD, ["--to", "prague"], "choose from ud, 3_level-content-main"),
        (UD.replace("3\tcop", "2\tcop"), ["--to", "ud"], "ud.conllu:11: the heads form a cycle"),
        (UD.replace("3\tcop", "_\tcop"), ["--from", "ud"], "ud.conllu:11: the head is missing"),
        (CONVERTED, ["--to", "row-content-aux"], "ud.conllu:13: the label 'main_cop'"),
        (CONVERTED, ["--from", "row-content-main"], "ud.conllu:13: the label 'main_cop'"),
    ],
)
def test_errors_name_their_cause_and_leave_no_file(cli, treebank, text, options, message):
    treebank.write_text(UD + text)
    output = treebank.with_name("out.conllu")
    assert message in cli("scheme", treebank, *options, "-o", output, status=1).stderr
    assert not output.exists()


def test_sentences_are_rewritten_lazily_as_copies(treebank):
    (sentence,) = read_sentences(treebank)
    source = iter([sentence, sentence])
    assert next(rewrite_sentences("row-content-aux", source)).to_conllu() == CONVERTED
    assert next(source).to_conllu() == UD
