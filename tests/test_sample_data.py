import pytest

import gpvision


def test_a_sample_replaces_no_file_unasked(tmp_path):
    table = gpvision.generate("pendulum", tmp_path) / "swings.csv"
    generated = table.read_text()
    table.write_text("mine")
    with pytest.raises(gpvision.InputError, match="--overwrite"):
        gpvision.generate("pendulum", tmp_path)
    assert table.read_text() == "mine"
    gpvision.generate("pendulum", tmp_path, overwrite=True)
    assert table.read_text() == generated


def test_an_unknown_sample_is_refused_with_the_right_name(tmp_path):
    with pytest.raises(gpvision.InputError, match="street"):
        gpvision.generate("stret", tmp_path)
