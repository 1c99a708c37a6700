import numpy as np
from PIL import Image

from gpvision.data.labels.formats import files_around
from gpvision.data.labels.mask_values import read_values


def test_an_uncompressed_tiff_is_turned_upright(tmp_path):
    stored = np.arange(12, dtype=np.uint8).reshape(3, 4)
    Image.fromarray(stored).save(tmp_path / "mask.tif", tiffinfo={274: 6})
    np.testing.assert_array_equal(read_values(tmp_path / "mask.tif"), np.rot90(stored, -1))


def test_the_range_of_labelled_frames_above_the_masks_belongs_to_them(write):
    limits = write("deep/down/set/temporalROI.txt", "1 2")
    assert files_around(limits.parent / "groundtruth") == [limits]
