import pytest

import gpvision
from gpvision.data.labels import frame_file_name
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import write_picture
from gpvision.data.scenes import Scene


@pytest.fixture(scope="session")
def street():
    return Scene("vehicles", seed=1, length=330, shape=(120, 160))


@pytest.fixture(scope="session")
def files(street, tmp_path_factory):
    """A user's folder: the street as a video, masks for 15 of its early frames, and masks for its later ones."""
    folder = tmp_path_factory.mktemp("Straße")
    with VideoWriter(folder / "street.mp4", 25) as video:
        for frame in street:
            video.write(frame.pixels)
    for name, numbers in (("masks", range(10, 220, 14)), ("later", range(240, 330, 10))):
        for number in numbers:
            write_picture(folder / name / frame_file_name(number), street.labels.mask(number))
    return folder


@pytest.fixture(scope="session")
def trained(files):
    return gpvision.train(files / "street.mp4", files / "best.gpv", labels=files / "masks")
