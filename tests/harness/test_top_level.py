import numpy as np
import pandas as pd
import pytest

import gpvision


def test_every_public_name_is_listed():
    assert set(gpvision.__all__) <= set(dir(gpvision))


def test_a_table_is_learnt_within_a_size_and_its_rows_come_back(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=list("abc"))
    table.assign(y=table.a * table.b + table.c**2).to_csv(data := tmp_path / "data.csv", index=False)
    quick = {"population": 60, "generations": 4}
    trained = gpvision.train(data, tmp_path / "m.gpv", task="regression", max_nodes=12, overrides=quick)
    assert gpvision.front(trained.model)[-1].size <= 12
    applied = gpvision.apply(trained.model, data, csv=tmp_path / "out.csv")
    assert applied.written == [(tmp_path / "out.csv").resolve()]
    np.testing.assert_allclose(applied.rows().a, table.a)


def test_a_method_that_evolves_nothing_takes_no_size(tmp_path):
    with pytest.raises(gpvision.InputError, match="evolves nothing"):
        gpvision.train("clip.mp4", tmp_path / "m.gpv", method="mog2", max_nodes=60)
