"""The finished part of an output, and a log from which a stopped run can go on."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from spacy_ensemble.files import PathLike, is_stream
from spacy_ensemble.treebank.annotations import Tally


@dataclass
class Checkpoint:
    file: int = 0  # the number of the input that was in hand
    chunks: int = 0  # of that input
    size: int = 0  # of the draft
    tally: Tally = field(default_factory=Tally)


def identity_of(path: PathLike) -> list[Any]:
    status = os.stat(path)
    return [os.path.abspath(path), status.st_size, status.st_mtime_ns]


def fingerprints(settings: Any, paths: Sequence[PathLike], names: Sequence[str]) -> list[str]:
    """For each input, a digest of all that shapes the output up to its end.

    So mending the last file keeps the work on the others. A stream cannot be read again, and the
    list ends before it.
    """
    digest, digests = hashlib.sha256(repr(settings).encode()), []
    for path, name in zip(paths, names, strict=True):
        if is_stream(path):
            break
        digest.update(json.dumps([name, identity_of(path)]).encode())
        digests.append(digest.hexdigest())
    return digests


class Progress:
    """Appends to the draft, and logs after each chunk how much of it is whole."""

    def __init__(self, draft: BinaryIO, log: TextIO, digests: list[str]) -> None:
        self._draft, self._log, self._digests = draft, log, digests
        self.reached, whole = Checkpoint(), 0
        log.seek(0)
        # The log ends at the first line that is damaged or is about other inputs.
        with suppress(ValueError, TypeError, IndexError):
            for line in log:
                digest, file, chunks, size, tally = json.loads(line)
                if digest != digests[file] or size > draft.tell() or not line.endswith("\n"):
                    break
                self.reached = Checkpoint(file, chunks, size, Tally(**tally))
                whole += len(line)
        log.truncate(whole)
        draft.truncate(self.reached.size)

    def add(self, data: bytes, file: int, tally: Tally) -> None:
        self._draft.write(data)
        self._draft.flush()
        now = self.reached
        now.chunks = now.chunks + 1 if file == now.file else 1
        now.file, now.size = file, now.size + len(data)
        now.tally.add(tally)
        if file < len(self._digests):
            entry = self._digests[file], file, now.chunks, now.size, vars(now.tally)
            print(json.dumps(entry), file=self._log, flush=True)


@contextmanager
def resuming(draft: Path, digests: list[str]) -> Iterator[Progress]:
    """Both files outlive a failure, if a rerun can use them."""
    log = draft.with_name("progress")
    try:
        with draft.open("ab") as data, log.open("a+", encoding="ascii", newline="\n") as lines:
            yield Progress(data, lines, digests)
    except BaseException:
        if log.exists() and not log.stat().st_size:
            log.unlink()
            draft.unlink()
        raise
