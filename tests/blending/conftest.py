from types import SimpleNamespace

import pytest
from toy import toy_treebank, with_errors

from spacy_ensemble.treebank import Column, write_sentences


@pytest.fixture(scope="package")
def bank(tmp_path_factory):
    """Three made-up parsers' files, the last with tags, for a dev and a test set."""
    parts = {}
    for seed, part in enumerate(("dev", "test")):
        folder = tmp_path_factory.mktemp(part)
        gold = toy_treebank(120, seed)
        write_sentences(gold, folder / "gold.conllu")
        for number, (name, rate) in enumerate((("a", 0.3), ("b", 0.25), ("c", 0.15))):
            parses = with_errors(gold, rate, 10 * seed + number)
            for parse, sentence in zip(parses, gold, strict=True) if name == "c" else ():
                parse[Column.UPOS] = sentence[Column.UPOS]
            write_sentences(parses, folder / f"{name}.conllu")
        members = [folder / f"{name}.conllu" for name in "abc"]
        parts[part] = SimpleNamespace(gold=folder / "gold.conllu", members=members)
    return SimpleNamespace(**parts)
