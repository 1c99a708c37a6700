import numpy as np
import pytest

from gpvision.data.pictures import write_picture
from gpvision.plugins.faces.data import toy


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    """Labelled photos in training, validation and test, and clutter in scenery."""
    root, random = tmp_path_factory.mktemp("faces"), np.random.default_rng(1)
    for part, count in (("training", 25), ("validation", 4), ("test", 5)):
        lines = []
        for index in range(count):
            pixels, faces = toy.photo(random)
            write_picture(root / part / f"photo {index + 1}.png", pixels)
            lines += [f"photo {index + 1}.png {' '.join(map(str, face.ravel()))}\n" for face in faces]
        (root / part / "landmarks.txt").write_text("".join(lines), "utf-8")
    for index in range(12):
        write_picture(root / "scenery" / f"{index}.png", toy.clutter(random))
    return root
