"""What a result may replace."""

import os
import subprocess
import sys

import pytest

from spacy_ensemble import InputError
from spacy_ensemble.outputs import claim


def write(path, text="new", kind="parse", **options):
    with claim(path, kind, **options) as output, output.text() as stream:
        stream.write(text)


def write_folder(path, kind="pipeline", meanwhile=lambda: None, **options):
    with claim(path, kind, folder=True, **options) as output, output.draft() as draft:
        (draft / "part").mkdir(parents=True)
        (draft / "part/weights").write_text("new")
        meanwhile()


def visible(folder):
    return sorted(
        path.name for path in folder.iterdir() if not path.name.endswith(".contents.json")
    )


def test_an_unedited_result_is_replaced_and_keeps_its_mode(tmp_path):
    write(path := tmp_path / "out", "old")
    path.chmod(0o600)
    write(path)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
    assert visible(tmp_path) == ["out"]


@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (lambda path: path.write_text("old"), "is not a parse"),
        (lambda path: write(path, "old", "report"), "is not a parse"),
        (lambda path: (write(path, "odd"), path.write_text("old")), "was edited"),
        (lambda path: (write(path, "old"), path.chmod(0o444)), "read-only"),
    ],
)
def test_any_other_file_needs_force(tmp_path, prepare, cause):
    prepare(path := tmp_path / "out")
    with pytest.raises(InputError, match=f"{cause}.*--force"):
        write(path)
    assert path.read_text() == "old"
    write(path, force=True)
    assert path.read_text() == "new"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("notes", "such as notes"), ("part/weights", "was edited"), (".contents.json", "not a")],
)
def test_a_changed_folder_needs_force(tmp_path, name, cause):
    write_folder(folder := tmp_path / "out")
    write_folder(folder)
    (folder / name).write_text("{")
    with pytest.raises(InputError, match=cause):
        write_folder(folder)
    assert (folder / name).read_text() == "{"
    write_folder(folder, force=True)
    write_folder(folder)


def test_a_late_refusal_keeps_both_the_users_file_and_the_result(tmp_path):
    write_folder(folder := tmp_path / "out")
    with pytest.raises(InputError, match="The result is in .*out-2"):
        write_folder(folder, meanwhile=lambda: (folder / "notes").write_text("mine"))
    assert (folder / "notes").read_text() == "mine"
    assert (tmp_path / "out-2/part/weights").read_text() == "new"


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    write(path := tmp_path / "out", "old")
    with pytest.raises(OSError, match="No space"), claim(path, "parse") as out, out.text() as file:
        file.write("half")
        raise OSError(28, "No space left on device")
    assert (visible(tmp_path), path.read_text()) == (["out"], "old")


def test_not_even_force_replaces_an_input(tmp_path):
    (source := tmp_path / "in").write_text("x")
    (tmp_path / "link").symlink_to(source)
    os.link(source, tmp_path / "hard")
    for output in (source, tmp_path / "link", tmp_path / "hard"):
        with pytest.raises(InputError, match="would overwrite"):
            write(output, inputs=[source], force=True)
    with pytest.raises(InputError, match="would overwrite"):
        write_folder(tmp_path / "new", inputs=[tmp_path / "new/members"], force=True)


def test_only_one_run_writes_an_output(tmp_path):
    with claim(tmp_path / "out", "parse"), pytest.raises(InputError, match="another run"):
        write(tmp_path / "out")


def test_a_folder_is_no_place_for_a_file_nor_is_a_loop(tmp_path):
    with pytest.raises(InputError, match="names a folder"):
        write(f"{tmp_path}/new/")
    with pytest.raises(InputError, match="is a folder"):
        write(tmp_path, force=True)
    (tmp_path / "loop").symlink_to(tmp_path / "loop")
    with pytest.raises(OSError, match="symbolic links"):
        write(tmp_path / "loop")


@pytest.mark.parametrize(
    ("output", "mode", "result"), [("/dev/stdout", "stdout", "oldnew"), (None, "stdin", "old")]
)
def test_redirected_streams_lose_nothing(tmp_path, output, mode, result):
    write(path := tmp_path / "all", "old")
    script = (
        "from spacy_ensemble.outputs import claim\n"
        f"with claim({output or str(path)!r}, 'parse', inputs=['-']) as out, out.text() as file:\n"
        "    file.write('new')"
    )
    with path.open("a+") as stream:
        subprocess.run(
            [sys.executable, "-c", script], **{"stdin": subprocess.DEVNULL, mode: stream}
        )
    assert path.read_text() == result
