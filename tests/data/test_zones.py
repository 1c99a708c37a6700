import numpy as np
import pytest

from gpvision.data.pictures import write_picture
from gpvision.data.zones import zone_mask
from gpvision.errors import InputError


def test_boxes_and_polygons_add_up():
    expected = np.zeros((10, 20), bool)
    assert not zone_mask((10, 20), []).any()
    expected[:2, 17:] = True
    expected[:5, :5] = np.tri(5)
    np.testing.assert_array_equal(zone_mask((10, 20), ["17,-3,9,5", "0,0, 4,4, 0,4"]), expected)


@pytest.mark.parametrize("colour", [(1, 1, 1), (255, 255, 255), (0, 0, 128)])
def test_a_mask_picture_scales_to_the_frame(tmp_path, colour):
    pixels = np.zeros((5, 10, 3), np.uint8)
    pixels[:, 5:] = colour
    write_picture(tmp_path / "zone.png", pixels)
    assert zone_mask((10, 20), [tmp_path / "zone.png"]).sum(axis=0).tolist() == [0] * 10 + [10] * 10
    with pytest.raises(InputError, match="is 10×5 but the frames are 20×20"):
        zone_mask((20, 20), [tmp_path / "zone.png"])


@pytest.mark.parametrize(
    "zone", ["", "1,2,3", "1,2,3,4,5", "a,b,c,d", "0,0,inf,1", "0,0,1e12,1,5,5", "50,0,5,5", "5,5,-2,2"]
)
def test_a_bad_zone_is_refused_with_the_forms(zone):
    with pytest.raises(InputError, match="x,y,width,height"):
        zone_mask((10, 20), [zone])
