"""The files of a treebank's folder."""

from pathlib import Path


def conll_files(folder: Path) -> list[Path]:
    patterns = (f"*.{ending}{zipped}" for ending in ("conllu", "conllx", "conll") for zipped in ("", ".gz"))
    return sorted(file for pattern in patterns for file in folder.glob(pattern) if not file.name.startswith("."))
