import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpvision.errors import InputError
from gpvision.harness import models
from tests.harness.guessing import Guess

STATE = {"value": 2.0, "$array": "mine", "nested": [{"array": np.arange(4, dtype="u1")}, float("inf"), None]}


def rewritten(path, members=(), **changes):
    with zipfile.ZipFile(path) as archive:
        contents = {name: archive.read(name) for name in archive.namelist()} | dict(members)
    contents["model.json"] = json.dumps(json.loads(contents["model.json"]) | changes)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


@pytest.fixture
def saved(config, tmp_path):
    models.save_model(Guess(noise=3).restore(STATE), tmp_path / "guess.gpv")
    return tmp_path / "guess.gpv"


def test_state_and_settings_come_back(saved):
    loaded = models.load_model(saved)
    np.testing.assert_equal(loaded.state(), STATE)
    assert loaded.noise == 3


def test_newer_models_and_missing_plugins_are_named(saved):
    with pytest.raises(InputError, match="needs the packages birds: unknown task 'song'"):
        models.load_model(rewritten(saved, task="song", plugins=["birds"]))
    with pytest.raises(InputError, match=r"model format 99.*upgrade"):
        models.load_model(rewritten(saved, format=99))


def test_pickles_and_huge_archives_are_refused(saved, monkeypatch):
    np.save(buffer := io.BytesIO(), np.array([print], object))
    with pytest.raises(InputError, match="damaged"):
        models.load_model(rewritten(saved, {"arrays/0.npy": buffer.getvalue()}))
    monkeypatch.setattr(models, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="may unpack to 100 bytes"):
        models.load_model(saved)


@given(place=st.floats(0, 1, exclude_max=True), byte=st.integers(0, 255), truncate=st.booleans())
def test_a_damaged_file_is_refused_or_unchanged(saved, place, byte, truncate):
    content = bytearray(saved.read_bytes())
    index = int(place * len(content))
    content[index : None if truncate else index + 1] = [byte]
    (damaged := saved.with_name("damaged.gpv")).write_bytes(content)
    try:
        np.testing.assert_equal(models.load_model(damaged).state(), STATE)
    except InputError as error:
        assert "damaged.gpv" in str(error)
