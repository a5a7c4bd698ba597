"""Reading and writing files so that a failure never costs the user data."""

import gzip
import io
import json
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from spacy_ensemble.errors import InputError

PathLike = str | os.PathLike[str]

FORMAT_VERSION = 1
STANDARD_STREAM = "-"
_MANIFEST = ".contents.json"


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


def refuse_overwrite(output: PathLike | None, inputs: Iterable[PathLike]) -> None:
    """Raise if writing `output` would replace one of `inputs` or a folder that holds one."""
    if output is None or not os.path.exists(output):
        return
    for path in filter(os.path.exists, inputs):
        if os.path.samefile(output, path) or Path(output).resolve() in Path(path).resolve().parents:
            raise InputError(f"{output}: the output would overwrite the input {path}")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path whose file or folder takes the name `path` only on success."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".unfinished-") as scratch:
        draft = Path(scratch, "new", target.name)
        draft.parent.mkdir()
        yield draft
        if draft.is_dir():
            write_json(_contents(draft), draft / _MANIFEST)
            if target.is_dir():
                shutil.move(target, Path(scratch, "old"))
        os.replace(draft, target)


def require_replaceable(folder: PathLike) -> None:
    """Raise unless `folder` is new, empty, or holds only what `replacing` wrote there."""
    path = Path(folder)
    manifest = path / _MANIFEST
    ours = json.loads(manifest.read_bytes()) if manifest.is_file() else []
    if path.is_file() or set(_contents(path)) - {_MANIFEST, *ours}:
        raise InputError(f"{folder}: holds other files; choose a new or empty folder")


def _contents(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*"))


@contextmanager
def write_text(path: PathLike | None) -> Iterator[TextIO]:
    """Write UTF-8 to standard output, or to a file that appears only when it is whole."""
    if path is None or str(path) == STANDARD_STREAM:
        stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8", newline="\n")
        try:
            yield stdout
        finally:
            stdout.detach()
        return
    opener: Any = gzip.open if str(path).endswith(".gz") else open
    is_device = os.path.exists(path) and not os.path.isfile(path)
    with (
        nullcontext(path) if is_device else replacing(path) as draft,
        opener(draft, "wt", encoding="utf-8", newline="\n") as stream,
    ):
        yield stream


def write_json(value: Any, path: PathLike) -> None:
    with write_text(path) as stream:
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
