"""Finds a treebank's files in a local folder or in a git repository."""

import logging
import os
import re
import subprocess
import tempfile
from itertools import chain
from pathlib import Path

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, write_json
from spacy_ensemble.outputs import claim
from spacy_ensemble.treebank import Sentence, read_trees, write_sentences
from spacy_ensemble.treebank.folders import SUMMARY_FILE, conll_files, language_code
from spacy_ensemble.treebank.partitions import hold_out

logger = logging.getLogger(__name__)


def fetch(
    treebank: str, output: PathLike, *, repositories: str, tag: str, force: bool = False
) -> dict:
    """Write `train.conllu`, `dev.conllu` and `test.conllu`; a missing part is cut from the first.

    `treebank` is a folder, or a name such as `UD_Turkish-IMST`. Returns the language and sizes.
    """
    with claim(output, "fetched treebank", inputs=[treebank], force=force, folder=True) as place:
        code, parts = _read_parts(treebank, repositories, tag)
        summary = {"lang": code, "sentences": {part: len(own) for part, own in parts.items()}}
        with place.draft() as draft:
            for part, sentences in parts.items():
                if sentences:
                    write_sentences(sentences, draft / f"{part}.conllu")
            write_json(summary, draft / SUMMARY_FILE)
    return summary


def _read_parts(
    treebank: str, repositories: str, tag: str
) -> tuple[str | None, dict[str, list[Sentence]]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = (
            Path(treebank)
            if Path(treebank).is_dir()
            else _clone(treebank, repositories, tag, scratch)
        )
        files = {
            part: [f for f in conll_files(folder) if part in re.split(r"[\W_]", f.name)]
            for part in ("train", "dev", "test")
        }
        if not (found := list(chain(*files.values()))):
            raise InputError(f"{treebank}: no file named like xx_name-ud-train.conllu")
        parts: dict[str, list[Sentence]] = {
            part: list(chain(*map(read_trees, own))) for part, own in files.items()
        }
    if not parts["train"]:
        logger.warning("%s has no training file, so it can only be scored on", treebank)
    for part in ("test", "dev"):
        if parts["train"] and not parts[part]:
            parts["train"], parts[part] = hold_out(parts["train"])
    return language_code(found[0]), parts


def _clone(name: str, repositories: str, tag: str, scratch: str) -> Path:
    if not re.fullmatch(r"UD_[\w-]+", name):
        raise InputError(f"{name}: neither a folder nor a treebank's name, such as UD_Turkish-IMST")
    url = f"{repositories.rstrip('/')}/{name}"
    command = ["git", "clone", "--quiet", "--depth=1", f"--branch={tag}", "--", url, scratch]
    result = subprocess.run(
        command, capture_output=True, text=True, env={**os.environ, "GIT_TERMINAL_PROMPT": "0"}
    )
    if result.returncode:
        raise InputError(f"cannot fetch {url} at {tag}: {' '.join(result.stderr.split())}")
    return Path(scratch)
