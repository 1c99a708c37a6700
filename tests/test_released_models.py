"""Models that a released version wrote must still open and give the same answers on their task's toy data.

Files in `released/` are never rewritten. For a new method or format, add a folder with

    python -m tests.test_released_models tests/released/format-N
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.harness import registry
from tests.test_every_method import fitted_on_toy, plain

RELEASED = Path(__file__).parent / "released"


def flattened(answer):
    if isinstance(answer, list):
        return [leaf for each in answer for leaf in flattened(each)]
    values = np.ravel(answer)
    return [values.astype(str) if values.dtype == object else values]


def answers_of(model, task):
    return flattened(plain(model.predict(registry.task(task).toy().inputs)))


@pytest.mark.parametrize("path", sorted(RELEASED.glob("format-*/*.gpv")), ids=lambda path: path.stem)
def test_a_released_model_gives_its_answers(path):
    answers = answers_of(gpvision.load(path), path.stem.partition(".")[0])
    for answer, expected in zip(answers, np.load(path.with_suffix(".npz")).values(), strict=True):
        if expected.dtype.kind == "f":
            np.testing.assert_allclose(answer, expected, rtol=1e-3, atol=1e-3)
        else:
            # Another OpenCV draws the toy frames a little differently.
            assert np.count_nonzero(answer != expected) <= 0.01 * expected.size


@pytest.mark.parametrize("folder", sorted(RELEASED.glob("format-*/run")), ids=lambda path: path.parent.name)
def test_a_released_run_opens_whole(folder, tmp_path):
    run = gpvision.Run(folder)
    pd.testing.assert_frame_equal(run.metrics, pd.read_csv(folder / "metrics.csv"))
    assert len([gpvision.load(path) for path in run.models().values()]) == 4
    assert set(run.histories().seed) == {0, 1}
    assert '"stages"' in gpvision.explorer(folder)
    shutil.copytree(folder, tmp_path / "run")
    gpvision.run(folder / "config.yaml", tmp_path / "run", ["seeds=1"])
    assert (folder / "metrics.csv").read_bytes() in map(Path.read_bytes, tmp_path.rglob("metrics.csv"))


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    for task in registry.installed("tasks"):
        for name in {"paper", "gp", "best"} & registry.offered(task, "methods").keys():
            model = fitted_on_toy(task, name)
            gpvision.save(model, folder / f"{task}.{name}.gpv")
            np.savez_compressed(folder / f"{task}.{name}.npz", *answers_of(model, task))
