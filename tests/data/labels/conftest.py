import numpy as np
import pytest
from PIL import Image

from gpvision.data.frames import ArrayClip, open_clip
from tests.data.labels.street import LENGTH, frame


@pytest.fixture
def clip():
    """A hundred frames of 80×60, numbered as a video's are."""
    return ArrayClip([np.zeros((60, 80), np.uint8)] * 100, name="street.mp4")


@pytest.fixture(scope="session")
def street():
    return ArrayClip(map(frame, range(1, LENGTH + 1)), name="street.mp4")


@pytest.fixture
def folder_clip(tmp_path_factory):
    """Make a clip of 80×60 from pictures with the given names."""

    def make(names):
        folder = tmp_path_factory.mktemp("frames")
        for name in names:
            Image.new("L", (80, 60)).save(folder / name)
        return open_clip(folder)

    return make


@pytest.fixture
def write(tmp_path):
    """Write text, a picture or an array to a path under the test's folder, and return that path."""

    def save(relative, content):
        path = tmp_path / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            (content if isinstance(content, Image.Image) else Image.fromarray(content)).save(path)
        return path

    return save
