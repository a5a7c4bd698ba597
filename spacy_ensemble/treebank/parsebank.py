"""Several parsers' files for the same sentences, read side by side."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from conllu import TokenList

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.treebank.conll import Block, Source, parse_block, read_blocks
from spacy_ensemble.treebank.sentence import Sentence

Blocks = Sequence[Block | None]  # one sentence in each file; None once a file has ended


def member_names(paths: Sequence[PathLike]) -> list[str]:
    """File names without their endings; the folder, then a number, tells equal ones apart."""
    names = [Path(Path(path).name.removesuffix(".gz")).stem for path in paths]
    if len(set(names)) < len(names) and any(Path(path).parent.name for path in paths):
        names = [f"{Path(path).parent.name}/{n}" for path, n in zip(paths, names, strict=True)]
    seen: Counter[str] = Counter()
    for position, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            names[position] = f"{name}-{seen[name]}"
    return names


def named_sources(parses: Source | Mapping[str, Source]) -> dict[str, Source]:
    """Each path or list of sentences is one parser's. Those with no name are called `parser`."""
    if isinstance(parses, Mapping):
        return dict(parses)
    is_single = isinstance(parses, str | os.PathLike | TokenList | Sentence)
    sources: list = [parses] if is_single else list(parses)  # type: ignore[arg-type]
    if sources and all(isinstance(source, TokenList | Sentence) for source in sources):
        return {"parser": sources}
    paths = [source if isinstance(source, str | os.PathLike) else "parser" for source in sources]
    return dict(zip(member_names(paths), sources, strict=True))


def read_side_by_side(paths: Sequence[PathLike]) -> Iterator[list[Sentence]]:
    """Yield each sentence as all the files have it. Their words must agree."""
    return (parse_versions(paths, blocks) for blocks in blocks_side_by_side(paths))


def blocks_side_by_side(paths: Sequence[PathLike]) -> Iterator[Blocks]:
    return zip_longest(*map(read_blocks, paths))


def parse_versions(paths: Sequence[PathLike], blocks: Blocks) -> list[Sentence]:
    pairs = zip(paths, blocks, strict=True)
    versions = [parse_block(str(path), block) for path, block in pairs if block is not None]
    if None in blocks:
        raise InputError(
            f"{paths[blocks.index(None)]} ends before the sentence at {versions[0].where()}"
        )
    forms = versions[0].forms
    for version in versions[1:]:
        if version.forms != forms:
            raise InputError(describe_mismatch(versions[0], version))
    return versions


def describe_mismatch(first: Sentence, second: Sentence) -> str:
    for word, (one, other) in enumerate(zip(first.forms, second.forms, strict=False)):
        if one != other:
            return (
                f"other words: {first.where(word)} has {one!r}, {second.where(word)} has {other!r}"
            )
    shorter, longer = sorted((first, second), key=len)
    return (
        f"other sentence splits: the sentence ends after {shorter.where(len(shorter) - 1)} "
        f"but goes on at {longer.where(len(shorter))}"
    )
