"""Finds a treebank's files in a local folder or in a git repository."""

import logging
import os
import re
import subprocess
import tempfile
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import treebank_credit
from spacy_ensemble.files import PathLike, write_json
from spacy_ensemble.outputs import claim
from spacy_ensemble.treebank import Sentence, read_trees, write_sentences
from spacy_ensemble.treebank.folders import SUMMARY_FILE, conll_files, language_code
from spacy_ensemble.treebank.partitions import hold_out

logger = logging.getLogger(__name__)


def fetch(
    treebank: str,
    output: PathLike,
    *,
    repositories: str,
    tag: str,
    for_training: bool = False,
    force: bool = False,
) -> dict:
    """Write `train.conllu`, `dev.conllu` and `test.conllu`; a missing part is cut from the first.

    `treebank` is a folder, or a name such as `UD_Turkish-IMST`. Returns the language and sizes.
    """
    with claim(output, "fetched treebank", inputs=[treebank], force=force, folder=True) as place:
        summary, parts = _read_parts(treebank, repositories, tag)
        if not parts["train"]:
            lack = f"{treebank} has no training file"
            if for_training:
                raise InputError(f"{lack}; `jackknife` and `transfer` can use its other trees")
            logger.warning("%s, so it can only be scored on", lack)
        summary["sentences"] = {part: len(sentences) for part, sentences in parts.items()}
        with place.draft() as draft:
            for part, sentences in parts.items():
                if sentences:
                    write_sentences(sentences, draft / f"{part}.conllu")
            write_json(summary, draft / SUMMARY_FILE)
    return summary


def _read_parts(
    treebank: str, repositories: str, tag: str
) -> tuple[dict[str, Any], dict[str, list[Sentence]]]:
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
            part: list(chain(*map(read_trees, paths))) for part, paths in files.items()
        }
        name = Path(treebank).resolve().name
        summary = {
            "lang": language_code(found[0]),
            "credit": asdict(treebank_credit(found[0], name)),
        }
    for part in ("test", "dev"):
        if parts["train"] and not parts[part]:
            parts["train"], parts[part] = hold_out(parts["train"])
    return summary, parts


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
