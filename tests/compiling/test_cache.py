import os
import subprocess
import sys
import tempfile

import numba
import pytest

from spacy_ensemble.compiling import folders

CALLEE = """
from spacy_ensemble.compiling import compiled

@compiled
def step(x):
    return x + {}
"""
CALLER = """
from spacy_ensemble.compiling import compiled
from callee import step

@compiled
def twice(x):
    return step(step(x))
"""
RUN = "from caller import *; print(twice({}), len(twice.stats.cache_misses), step(0))"

posix_only = pytest.mark.skipif(os.name != "posix", reason="Windows has other permissions")


@pytest.fixture
def start(tmp_path):
    """Starts a process that prints a result, how often it had to compile, and another result."""
    (tmp_path / "callee.py").write_text(CALLEE.format(1))
    (tmp_path / "caller.py").write_text(CALLER)

    def run(argument="1"):
        return subprocess.Popen(
            [sys.executable, "-B", "-c", RUN.format(argument)],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            stdout=subprocess.PIPE,
            text=True,
        )

    return run


def printed(process):
    return process.communicate()[0].split()


def test_processes_that_start_together_compile_each_version_once(start):
    outputs = sorted(map(printed, [start("1"), start("0.5"), start("1")]))
    assert outputs == [["2.5", "1", "1"], ["3", "0", "1"], ["3", "1", "1"]]
    assert printed(start("0.5")) == ["2.5", "0", "1"]


def test_a_changed_callee_or_a_damaged_file_is_compiled_again(start, tmp_path):
    printed(start())
    (tmp_path / "callee.py").write_text(CALLEE.format(2))
    assert printed(start()) == ["5", "1", "2"]
    for file in (tmp_path / "cache").rglob("twice-*"):
        file.write_bytes(file.read_bytes()[:-100])
    assert printed(start()) == ["5", "1", "2"]


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Neither the package nor the home folder can take a cache. Gives the folder that can."""
    (tmp_path / "file").touch()
    monkeypatch.setattr(folders, "_PACKAGE", tmp_path / "file" / "spacy_ensemble")
    monkeypatch.setattr(folders, "user_cache_dir", lambda *_: str(tmp_path / "file" / "home"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"spacy_ensemble-{os.geteuid()}"


@posix_only
def test_a_container_gets_a_temporary_folder(container):
    assert folders.find_folders() == ([container], container)


@posix_only
@pytest.mark.parametrize("fault", ["open to all", "a link", "another's"])
def test_a_folder_that_others_could_fill_is_not_used(container, fault):
    if fault == "a link":
        container.symlink_to(container.parent)
    else:
        container.mkdir()
    if fault == "open to all":
        container.chmod(0o777)
    if fault == "another's":
        if os.geteuid():
            pytest.skip("only root can give a folder away")
        os.chown(container, 12345, 12345)
    assert folders.find_folders() == ([], None)


@posix_only
def test_a_cache_that_can_only_be_read_is_read(container, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "image"))
    monkeypatch.setattr(os, "access", lambda folder, _: folder == container)
    assert folders.find_folders() == ([tmp_path / "image/spacy_ensemble", container], container)
