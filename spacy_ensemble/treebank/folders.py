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
    """From a name like `tr_imst-ud-train.conllu` or `UD_Turkish-IMST/`, or `fetch`'s note."""
    if match := re.match(r"([a-z]{2,3})(_\w+)?-ud-", Path(path).name):
        return match[1]
    folder = Path(path).absolute().parent
    if (summary := folder / SUMMARY_FILE).is_file():
        return json.loads(summary.read_bytes())["lang"]
    return language_named(folder.name) if folder.name.startswith("UD_") else None


def language_named(treebank: str) -> str | None:
    """The code for a treebank's name, such as `UD_North_Sami-Giella`, `Turkish` or `tr_imst`."""
    import langcodes

    name = treebank.removeprefix("UD_").partition("-")[0]
    if match := re.match(r"[a-z]{2,3}(?![a-zA-Z])", name):
        return match[0] if langcodes.tag_is_valid(match[0]) else None
    try:
        return langcodes.find(name.replace("_", " "), "en").language
    except LookupError:
        return None
