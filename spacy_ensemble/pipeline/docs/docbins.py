"""Treebanks as `.spacy` files, and back."""

import os
import struct
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import srsly
from spacy.tokens import Doc, DocBin
from spacy.util import minibatch
from spacy.vocab import Vocab
from srsly.msgpack import Packer

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.outputs import claim
from spacy_ensemble.pipeline.docs.placing import Place, as_id
from spacy_ensemble.pipeline.docs.rows import docs_with_rows, rows_of
from spacy_ensemble.treebank import Sentence, Source, read_source
from spacy_ensemble.treebank.conll import no_sentences, require_tree
from spacy_ensemble.treebank.parsebank import member_names

DOCBIN_SUFFIX = ".spacy"
_DOCS_AT_ONCE = 500
_MOST_BYTES = 2**31 - 1  # of one field, as far as spaCy reads it
_BYTES_AT_ONCE = 2**20
# How msgpack starts a map, bytes and a list, each followed by its length in 32 bits.
_MAP, _BYTES, _LIST = b"\xdf", b"\xc6", b"\xdd"


def convert(
    source: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    sentences_per_doc: int = 10,
    *,
    force: bool = False,
) -> None:
    """From CoNLL or `.spacy` files, to `.spacy` if `output` ends so and else to CoNLL-U.

    Each Doc gets `sentences_per_doc` sentences. `force` replaces an output that was edited or is
    something else.
    """
    paths = as_paths(source)
    with claim(output, "conversion", inputs=paths, force=force) as claimed:
        sentences = read_any(paths)
        if is_docbin(output):
            docs = docs_with_rows(blank_vocab(), sentences, sentences_per_doc)
            with claimed.draft() as draft:
                join_docbins(map(docbin_bytes, minibatch(docs, _DOCS_AT_ONCE)), draft)
        else:
            with claimed.text() as stream:
                stream.writelines(map(Sentence.to_conllu, sentences))


def read_treebank(source: Source, *, partial: bool = False) -> list[Sentence]:
    """Training data, checked to be trees within the length limit."""
    sentences = list(read_any(source))
    if not sentences:
        raise no_sentences(source)
    for sentence in sentences:
        require_tree(sentence, partial=partial)
        sentence.require_within_limit()
    return sentences


def read_any(source: Source) -> Iterator[Sentence]:
    """As `read_source`, with `.spacy` files too."""
    if is_docbin(source):
        yield from _read_docbin(str(source))
    elif isinstance(source, list | tuple) and any(map(is_docbin, source)):
        for item in source:
            yield from read_any(item)
    else:
        yield from read_source(source)


def is_docbin(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and str(path).lower().endswith(DOCBIN_SUFFIX)


def blank_vocab() -> Vocab:
    from spacy.lang.xx import MultiLanguage

    return MultiLanguage().vocab


def docbin_bytes(docs: Iterable[Doc]) -> bytes:
    return DocBin(store_user_data=True, docs=docs).to_bytes()


def join_docbins(parts: Iterable[bytes], path: Path) -> None:
    """Write one DocBin from those of `docbin_bytes`. `DocBin.merge` would hold all in memory.

    A DocBin is a compressed msgpack map. All but its header is bytes or lists, which join end to
    end, so each field is collected in a file of its own.
    """
    empty = srsly.msgpack_loads(zlib.decompress(docbin_bytes([])))
    header = {key: empty.pop(key) for key in ("version", "attrs")}
    pack = Packer(use_bin_type=True).pack
    lengths: Counter[str] = Counter()
    with ExitStack() as stack:
        fields = {
            key: stack.enter_context(tempfile.TemporaryFile(dir=path.parent)) for key in empty
        }
        for part in parts:
            values = srsly.msgpack_loads(zlib.decompress(part))
            for key, file in fields.items():
                value = values[key]
                lengths[key] += len(value)
                file.writelines([value] if isinstance(value, bytes) else map(pack, value))
        if max(lengths.values(), default=0) > _MOST_BYTES:
            raise InputError(f"{path.name}: spaCy cannot read so large a file; write JSONL instead")
        stream, compressor = stack.enter_context(path.open("wb")), zlib.compressobj()

        def write(*pieces: bytes) -> None:
            stream.writelines(map(compressor.compress, pieces))

        write(_MAP, struct.pack(">I", len(header) + len(fields)))
        for key, value in header.items():
            write(pack(key), pack(value))
        for key, file in fields.items():
            kind = _BYTES if isinstance(empty[key], bytes) else _LIST
            write(pack(key), kind, struct.pack(">I", lengths[key]))
            file.seek(0)
            while block := file.read(_BYTES_AT_ONCE):
                write(block)
        stream.write(compressor.flush())


def _read_docbin(path: str) -> Iterator[Sentence]:
    try:
        docs = DocBin(store_user_data=True).from_disk(path)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError(f"{path}: not a .spacy file, or a damaged one") from None
    name = as_id(member_names([path])[0])
    for number, doc in enumerate(docs.get_docs(blank_vocab()), 1):
        identifier = f"{name}-{number}"
        yield from rows_of(doc, Place(identifier, identifier, path=f"{path}, Doc {number}"))
