"""Who made a treebank, and under which licence, as its folder says."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from spacy_ensemble.treebank.folders import SUMMARY_FILE

UNKNOWN_LICENSE = "unknown"


@dataclass(frozen=True)
class Credit:
    """One of the `sources` in spaCy's `meta.json`."""

    name: str
    license: str = UNKNOWN_LICENSE
    author: str = ""
    url: str = ""


def treebank_credit(file: Path, name: str | None = None) -> Credit:
    """From what `fetch` noted, or from the metadata that ends a UD treebank's README."""
    folder = file.resolve().parent
    if (folder / SUMMARY_FILE).is_file():
        noted = json.loads((folder / SUMMARY_FILE).read_bytes()).get("credit")
        if noted:
            return Credit(**noted)
    # Beside a file of another name, a README may be about anything.
    readmes = sorted(folder.glob("README*")) if "-ud-" in file.name else []
    text = "\n".join(path.read_text("utf-8", "replace") for path in readmes if path.is_file())
    fields = dict(re.findall(r"^(License|Contributors): *(.*\S)", text, re.MULTILINE))
    return Credit(
        name=name or (folder.name if folder.name.startswith("UD_") else file.name),
        license=fields.get("License", UNKNOWN_LICENSE),
        author=fields.get("Contributors", ""),
    )


def text_credit(file: Path) -> Credit:
    return Credit(file.name)
