import subprocess
import sys

from toy import text_of, toy_treebank

from spacy_ensemble.treebank import write_sentences

WORK = """
import sys
import spacy_ensemble
from spacy_ensemble.compiling import kernels
from spacy_ensemble.experiments.warming import warm_up

nlp = spacy_ensemble.load(sys.argv[1])
warm_up(nlp)
kernels._Kernel.compile = lambda kernel, types: sys.exit(f"not warm: {kernel} for {types}")
for path in sys.argv[2:]:
    for ending in ("conllu", "jsonl", "spacy"):
        spacy_ensemble.parse_files(nlp, path, f"{path}.out.{ending}", votes=True, jobs=1)
    for line in open(path, encoding="utf-8").readlines()[:50]:
        nlp(line)
"""


def test_nothing_is_left_to_compile_after_warming_up(format_1_model, tmp_path):
    trees = toy_treebank(30)
    write_sentences(trees, tmp_path / "in.conllu")
    text = text_of(trees) + "\n\n" + "the saw of . with " * 600 + "\n\n#1 :-) 3,5\u00ad 東京 x"
    (tmp_path / "in.txt").write_text(text, encoding="utf-8")
    command = [sys.executable, "-c", WORK, format_1_model, "in.conllu", "in.txt"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_command_names_the_folder_that_it_filled(cli, format_1_model):
    from spacy_ensemble.compiling.cache import folders

    assert str(folders().writable) in cli("warm-up", format_1_model).stderr
    assert any(folders().writable.glob("_walk-*"))
