import numpy as np
import pandas as pd

import gpvision
from gpvision.data.pictures import write_picture


def test_deep_stills_share_one_scaling_that_the_model_keeps(tmp_path):
    """The classes differ only in warmth, by a third of the high byte's step."""
    rng = np.random.default_rng(0)
    for name, counts in {"cold": 7950, "warm": 8030}.items():
        for number in range(8):
            pixels = rng.normal(counts, 4, (16, 16)).astype(np.uint16)
            write_picture(tmp_path / "set" / name / f"{number}.png", pixels)
    gpvision.train(tmp_path / "set", tmp_path / "m.gpv", task="pictures", max_nodes=30)
    for name in ("cold", "warm"):
        gpvision.apply(tmp_path / "m.gpv", tmp_path / "set" / name, csv=tmp_path / f"{name}.csv")
        assert set(pd.read_csv(tmp_path / f"{name}.csv").label) == {name}
