"""Decides what a result may replace, and puts it there only when it is whole.

Each result gets a receipt with its kind and its files' checksums: `.contents.json` inside a folder,
or `.NAME.contents.json` beside a file. Only what still matches its receipt is replaced unasked.
"""

import hashlib
import json
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TextIO

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import STANDARD_STREAM, PathLike, is_stream, text_writer, write_json

_RECEIPT = ".contents.json"
_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@dataclass(frozen=True)
class Output:
    """A place that `claim` has checked and locked."""

    name: PathLike | None  # as the user gave it
    kind: str
    force: bool = False
    path: Path | None = None  # None for standard output, a pipe or a device

    @property
    def workspace(self) -> Path:
        """A hidden folder for finished parts. It outlives a failure, so that a rerun can go on."""
        folder = self._beside("work")
        folder.mkdir(exist_ok=True, mode=0o700)
        return folder

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """Write UTF-8, gzipped if the name says so."""
        if self.path is None:
            with text_writer(self.name) as stream:
                yield stream
        else:
            with self.draft() as draft, text_writer(draft) as stream:
                yield stream

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """Yield a scratch path whose file or folder is published on success."""
        if self.path is None:
            raise InputError(f"{self.name or 'standard output'}: a {self.kind} needs a path")
        with tempfile.TemporaryDirectory(dir=self.workspace) as scratch:
            yield (draft := Path(scratch, self.path.name))
            self.publish(draft)

    def publish(self, draft: Path) -> None:
        """Move a finished file or folder into place or, if that has changed meanwhile, beside."""
        assert self.path is not None
        if objection := self.objection(draft.is_dir()):
            stem, dot, ending = self.path.name.partition(".")
            names = (self.path.with_name(f"{stem}-{number}{dot}{ending}") for number in count(2))
            spare = next(name for name in names if not os.path.lexists(name))
            self._move(draft, spare)
            raise InputError(f"{self.name}: {objection}, so it stays. The result is in {spare}")
        self._move(draft, self.path)

    def objection(self, is_folder: bool) -> str | None:
        """Why what is there now must not be replaced."""
        path = self.path
        if path is None or not path.exists():
            return None
        if path.is_dir() != is_folder:
            return f"is {'a file' if is_folder else 'a folder'}, which a {self.kind} cannot replace"
        if self.force:
            return None
        if not path.stat().st_mode & _WRITE_BITS:
            return "is read-only"
        if not (any(path.iterdir()) if is_folder else path.stat().st_size):
            return None
        if (written := self._receipt()) is None:
            return f"{'holds other files' if is_folder else 'exists'}, and is not a {self.kind}"
        files = _files_of(path)
        if added := files.keys() - written.keys():
            return f"holds other files, such as {min(added)}"
        edited = next((name for name in files if _checksum(files[name]) != written[name]), None)
        return None if edited is None else f"{edited or 'it'} was edited after it was written"

    def holds_same_kind(self) -> bool:
        """Whether a result of this kind is there, edited or not."""
        return self._receipt() is not None

    def _receipt(self) -> dict[str, str] | None:
        assert self.path is not None
        try:
            receipt = json.loads(_receipt_of(self.path).read_bytes())
            return dict(receipt["files"]) if receipt["kind"] == self.kind else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _move(self, draft: Path, target: Path) -> None:
        checksums = {name: _checksum(file) for name, file in _files_of(draft).items()}
        receipt = {"kind": self.kind, "files": checksums}
        if draft.is_dir():
            write_json(receipt, _receipt_of(draft))
        if target.exists():
            shutil.copymode(target, draft)
        if target.is_dir():
            shutil.move(target, tempfile.mkdtemp(dir=self.workspace))
        os.replace(draft, target)
        if target.is_file():
            write_json(receipt, _receipt_of(target))

    def _beside(self, ending: str) -> Path:
        assert self.path is not None
        return self.path.with_name(f".{self.path.name}.{ending}")


@contextmanager
def claim(
    name: PathLike | None,
    kind: str,
    *,
    inputs: Iterable[object] = (),
    force: bool = False,
    folder: bool = False,
) -> Iterator[Output]:
    """Check and lock an output before the work starts. None and `-` are standard output.

    `kind` names the result, as in "parse". Not even `force` replaces one of `inputs`, among which
    all but paths are passed over.
    """
    sources = [source for source in inputs if isinstance(source, str | os.PathLike)]
    if name is None or is_stream(name):
        if folder:
            raise InputError(f"{name or 'standard output'}: a {kind} needs a folder")
        _refuse_inputs(name or STANDARD_STREAM, sources)
        yield Output(name, kind)
        return
    if not folder and str(name).endswith(("/", os.sep)):
        raise InputError(f"{name}: names a folder, but a {kind} is one file; add its name")
    with suppress(FileNotFoundError):
        os.stat(name)  # names a symlink loop, or a file where a folder should be
    _refuse_inputs(name, sources)
    path = Path(name).resolve()
    output = Output(name, kind, force, path)
    with _locked(output):
        if objection := output.objection(folder):
            advice = "" if path.is_dir() != folder else ", or pass --force"
            raise InputError(f"{name}: {objection}; choose another output{advice}")
        try:
            yield output
        except BaseException:
            with suppress(OSError):
                output._beside("work").rmdir()  # unless it holds finished parts
            raise
        shutil.rmtree(output._beside("work"), ignore_errors=True)


@contextmanager
def _locked(output: Output) -> Iterator[None]:
    from filelock import FileLock, Timeout

    file = output._beside("lock")
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(file).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{output.name}: another run is writing this output") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release
                file.unlink()


def _refuse_inputs(name: PathLike, sources: Iterable[PathLike]) -> None:
    written = _identity(name, sys.stdout)
    for source in sources:
        is_inside = not is_stream(name) and Path(os.path.realpath(source)).is_relative_to(
            os.path.realpath(name)
        )
        if is_inside or (written and written == _identity(source, sys.stdin)):
            raise InputError(f"{name}: the output would overwrite the input {source}")


def _identity(path: PathLike, standard: TextIO) -> tuple[int, int] | None:
    """Of a regular file, whatever its name. `-` is whatever the standard stream leads to."""
    try:
        status = os.stat(standard.fileno() if str(path) == STANDARD_STREAM else path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _receipt_of(path: Path) -> Path:
    return path / _RECEIPT if path.is_dir() else path.with_name(f".{path.name}{_RECEIPT}")


def _files_of(path: Path) -> dict[str, Path]:
    if not path.is_dir():
        return {"": path}
    files = (file for file in path.rglob("*") if file.is_symlink() or not file.is_dir())
    return {file.relative_to(path).as_posix(): file for file in files if file != path / _RECEIPT}


def _checksum(file: Path) -> str:
    if not file.is_file():
        return ""
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
