import numpy as np
import pytest

from spacy_ensemble import files
from spacy_ensemble.errors import InputError


def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path):
    path = tmp_path / "out.conllu"
    path.write_text("earlier")
    with pytest.raises(OSError, match="No space"), files.write_text(path) as stream:
        stream.write("half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.conllu", "earlier")]


def test_an_input_is_recognised_through_a_link_or_inside_the_output_folder(tmp_path):
    (tmp_path / "in").write_text("x")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    for output in (tmp_path / "link", tmp_path):
        with pytest.raises(InputError, match="would overwrite"):
            files.refuse_overwrite(output, [tmp_path / "in"])


def test_damage_and_newer_formats_are_noticed(monkeypatch):
    data = files.pack({"a": 1}, {"w": np.arange(50.0)})
    assert files.unpack(data, "x")[0] == {"a": 1}
    for damaged in (data[:-5], data[:-200] + b"\1" + data[-199:], b""):
        with pytest.raises(InputError, match="damaged"):
            files.unpack(damaged, "x")
    monkeypatch.setattr(files, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="upgrade spacy-ensemble"):
        files.unpack(data, "x")
