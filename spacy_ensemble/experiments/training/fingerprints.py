"""Digests of all that a stored result depends on, so that it is reused only while it is right."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

from spacy.language import Language

_NO_PART_IN_TRAINING = {"cli", "reports", "server"}


@cache
def code_fingerprint() -> str:
    """Of the source itself, since the version stays the same between releases."""
    package, digest = Path(str(files("spacy_ensemble"))), hashlib.sha256()
    for file in sorted(package.rglob("*.py")):
        if file.relative_to(package).parts[0] not in _NO_PART_IN_TRAINING:
            digest.update(file.read_bytes())
    return digest.hexdigest()


def pipeline_fingerprint(nlp: Language) -> str:
    digest = hashlib.sha256(repr(nlp.config["components"]).encode())
    for _, pipe in [("tokenizer", nlp.tokenizer), *nlp.pipeline]:
        if hasattr(pipe, "fingerprint"):
            digest.update(pipe.fingerprint.encode())
        elif hasattr(pipe, "to_bytes"):
            digest.update(pipe.to_bytes(exclude=["vocab"]))
    return digest.hexdigest()
