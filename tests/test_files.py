import numpy as np
import pytest

from spacy_ensemble import files
from spacy_ensemble.errors import InputError


def test_damage_and_newer_formats_are_noticed(monkeypatch):
    data = files.pack({"a": 1}, {"w": np.arange(50.0)})
    assert files.unpack(data, "x")[0] == {"a": 1}
    for damaged in (data[:-5], data[:-200] + b"\1" + data[-199:], b""):
        with pytest.raises(InputError, match="damaged"):
            files.unpack(damaged, "x")
    monkeypatch.setattr(files, "FORMAT_VERSION", 0)
    with pytest.raises(InputError, match="upgrade spacy-ensemble"):
        files.unpack(data, "x")
