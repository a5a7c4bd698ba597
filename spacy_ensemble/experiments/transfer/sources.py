"""Finds and reads the source treebanks."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.transfer.similarity import is_same_language
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.treebank import Column, Sentence, base_label
from spacy_ensemble.treebank.folders import conll_files, language_code, language_named

logger = logging.getLogger(__name__)

_MOST_WORDS = 30_000  # tag sequences alone have little more to teach


@dataclass(frozen=True)
class Source:
    name: str
    language: str
    sentences: list[Sentence]
    file: Path  # the first that was read


def target_language(lang: str | None, files: Sequence[PathLike]) -> str:
    if language := lang or next(filter(None, map(language_code, files)), None):
        return language
    raise InputError("no file name tells the language, which must not be a source; give --lang")


def read_sources(folders: Sequence[PathLike], target: str) -> list[Source]:
    """A folder is a treebank, or holds treebanks. Those of the target's language are left out."""
    sources = []
    for name, treebank in _treebanks(folders).items():
        files = conll_files(treebank)
        files = [file for file in files if "train" in file.name] or files
        language = language_code(files[0]) or language_named(treebank.resolve().name)
        if language is None:
            logger.warning("%s: no name tells its language; it counts as another one", treebank)
        if not is_same_language(language or name, target):
            sentences = read_treebank(files)
            step = 1 + sum(map(len, sentences)) // _MOST_WORDS
            sources.append(Source(name, language or name, universal(sentences[::step]), files[0]))
    if not sources:
        raise InputError(f"no treebank of another language in {', '.join(map(str, folders))}")
    return sources


def _treebanks(folders: Sequence[PathLike]) -> dict[str, Path]:
    """By the name that its member will have."""
    found: dict[str, Path] = {}
    for folder in map(Path, folders):
        if not folder.is_dir():
            raise InputError(f"{folder}: not a folder")
        candidates = [folder] if conll_files(folder) else sorted(folder.iterdir())
        for treebank in filter(conll_files, candidates):
            name = re.sub(r"\W+", "_", treebank.resolve().name.removeprefix("UD_"))
            if not found.setdefault(name, treebank).samefile(treebank):
                raise InputError(f"{found[name]} and {treebank}: two sources of one name")
    return found


def universal(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Copies with only what all treebanks share: UPOS, and labels without subtypes."""
    copies = [sentence.copy() for sentence in sentences]
    for sentence in copies:
        sentence[Column.DEPREL] = map(base_label, sentence.labels)
        sentence[Column.XPOS] = sentence[Column.FEATS] = ["_"] * len(sentence)
    return copies
