import pytest

import gpvision
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene


@pytest.fixture(scope="session")
def motion_run(tmp_path_factory):
    config = {
        "task": "motion",
        "datasets": {"room": {"kind": "scene", "scene": "ball", "length": 50, "labelled_frames": 6}},
        "methods": {"paper": {"generations": 12, "window": 12, "max_size": 60, "stop_at": None}},
        "seeds": 2,
    }
    return gpvision.run(config, tmp_path_factory.mktemp("run"))


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """A folder with the folders `frames` and `masks`."""
    folder, scene = tmp_path_factory.mktemp("clip"), Scene("ball", seed=1, length=30, shape=(144, 192))
    for name in ("frames", "masks"):
        (folder / name).mkdir()
    for frame in scene:
        write_picture(folder / "frames" / f"{frame.number}.png", frame.pixels)
        write_picture(folder / "masks" / f"{frame.number}.png", scene.labels.mask(frame.number))
    return folder
