"""Where compiled code is kept. Loading it runs it, so nobody else may be able to write there."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from numba import config
from numba.misc.appdirs import user_cache_dir

_PACKAGE = Path(__file__).parents[1]


class Folders(NamedTuple):
    """An image is often built by one user and run by another, who can only read the cache."""

    readable: list[Path]
    writable: Path | None


def find_folders() -> Folders:
    """The usable folders, up to the first that can be written."""
    readable = []
    for folder in _candidates():
        with suppress(OSError):
            folder.mkdir(0o755, parents=True, exist_ok=True)
        if _is_trusted(folder):
            readable.append(folder)
            if os.access(folder, os.W_OK):
                return Folders(readable, folder)
    return Folders(readable, None)


def _candidates() -> Iterator[Path]:
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR, _PACKAGE.name)
    else:
        yield _PACKAGE / "__pycache__" / "compiled"
        if os.path.isabs(in_home := user_cache_dir(_PACKAGE.name, False)):  # else there is no home
            yield Path(in_home)
    with suppress(FileNotFoundError):  # no temporary folder can be written
        user = os.geteuid() if os.name == "posix" else "cache"
        yield Path(tempfile.gettempdir(), f"{_PACKAGE.name}-{user}")


def _is_trusted(folder: Path) -> bool:
    try:
        status = folder.lstat()
    except OSError:
        return False
    if not stat.S_ISDIR(status.st_mode):
        return False
    if os.name != "posix" or _PACKAGE in folder.parents:
        return True  # whoever can write in the package can change its code anyway
    is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return not is_shared and status.st_uid in (0, os.geteuid(), os.stat(__file__).st_uid)
