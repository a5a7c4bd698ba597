"""The files of a treebank's folder."""

import json
import re
from pathlib import Path

from spacy_ensemble.files import PathLike

SUMMARY_FILE = "treebank.json"  # `fetch` leaves it beside the files that it renames


def conll_files(folder: Path) -> list[Path]:
    patterns = (
        f"*.{ending}{zipped}" for ending in ("conllu", "conllx", "conll") for zipped in ("", ".gz")
    )
    return sorted(
        file
        for pattern in patterns
        for file in folder.glob(pattern)
        if not file.name.startswith(".")
    )


def language_code(path: PathLike) -> str | None:
    """From a name like `tr_imst-ud-train.conllu`, or from what `fetch` noted."""
    if match := re.match(r"([a-z]{2,3})(_\w+)?-ud-", Path(path).name):
        return match[1]
    summary = Path(path).parent / SUMMARY_FILE
    return json.loads(summary.read_bytes())["lang"] if summary.is_file() else None
