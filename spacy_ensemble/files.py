"""Reading and writing files so that a failure never costs the user data."""

import gzip
import io
import json
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from spacy_ensemble.errors import InputError

PathLike = str | os.PathLike[str]

FORMAT_VERSION = 2
STANDARD_STREAM = "-"
_DESCRIPTOR = re.compile(r"/dev/std(in|out|err)|/(dev|proc/\w+)/fd/\d+")


@contextmanager
def open_text(path: PathLike) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped if named so. Pass what is read to `require_utf8`."""
    options: dict[str, Any] = {"encoding": "utf-8-sig", "errors": "surrogateescape"}
    try:
        if str(path) == STANDARD_STREAM:
            yield io.TextIOWrapper(sys.stdin.buffer, **options)
        else:
            opener: Any = gzip.open if str(path).endswith(".gz") else open
            with opener(path, "rt", **options) as stream:
                yield stream
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path}: cut off or not a gzip file ({error})") from None


def require_utf8(text: str, path: PathLike, first_line: int) -> None:
    """Name the line of the first byte in `text` that `open_text` could not decode."""
    try:
        text.encode()
    except UnicodeEncodeError as error:
        line = first_line + text.count("\n", 0, error.start)
        raise InputError(f"{path}:{line}: not UTF-8; save the file as UTF-8") from None


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """One path or several, as a list."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def is_stream(path: PathLike) -> bool:
    """Whether it is `-`, a pipe, a device or an open descriptor such as /dev/stdout."""
    if str(path) == STANDARD_STREAM or _DESCRIPTOR.fullmatch(os.path.abspath(path)):
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch file that takes the name `path` on success. Results use `outputs.claim`."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".unfinished-") as scratch:
        yield (draft := Path(scratch, target.name))
        os.replace(draft, target)


@contextmanager
def text_writer(path: PathLike | None) -> Iterator[TextIO]:
    """Write UTF-8 to standard output, to a stream, or to a file that appears only when whole."""
    if path is None or str(path) == STANDARD_STREAM:
        stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="\n")
        try:
            yield stdout
        finally:
            stdout.detach()
        return
    opener: Any = gzip.open if str(path).endswith(".gz") else open
    with (
        nullcontext(path) if is_stream(path) else replacing(path) as draft,
        opener(draft, "at", encoding="utf-8", newline="\n") as stream,  # keeps what `>>` leads to
    ):
        yield stream


def write_json(value: Any, path: PathLike) -> None:
    with text_writer(path) as stream:
        json.dump(value, stream, indent=2)


def pack(settings: dict[str, Any], arrays: dict[str, Any]) -> bytes:
    """Store JSON settings and numpy arrays under the format version, with no pickle."""
    import numpy as np
    from safetensors.numpy import save

    header = json.dumps({"format_version": FORMAT_VERSION, **settings}).encode()
    tensors = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    tensors["settings.json"] = np.frombuffer(header, np.uint8)
    tensors["checksum"] = np.array([_checksum(tensors)])
    return save(tensors)


def unpack(data: bytes, source: PathLike) -> tuple[dict[str, Any], dict[str, Any]]:
    """The inverse of `pack`. `source` names the data in errors."""
    from safetensors import SafetensorError
    from safetensors.numpy import load

    try:
        arrays = load(data)
        if arrays.pop("checksum")[0] != _checksum(arrays):
            raise ValueError("wrong checksum")
        settings = json.loads(arrays.pop("settings.json").tobytes())
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{source}: the saved data is damaged ({error})") from None
    require_known_format(settings.pop("format_version"), source)
    return settings, arrays


def require_known_format(version: int, source: PathLike) -> None:
    if version > FORMAT_VERSION:
        raise InputError(
            f"{source}: saved in format {version}, but this release reads up to "
            f"{FORMAT_VERSION}; upgrade spacy-ensemble"
        )


def _checksum(arrays: dict[str, Any]) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name], checksum)
    return checksum
