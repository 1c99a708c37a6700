import numpy as np
import pytest

from gpvision.data import drawing

GREY = np.full((40, 60), 100, np.uint8)


def changed(picture):
    return (picture != 100).any(axis=2)


def test_an_outline_follows_edges_and_leaves_the_input_alone():
    pixels = np.dstack([GREY] * 3)
    mask = np.zeros(GREY.shape, bool)
    mask[10:20, 30:60] = True
    edge = mask.copy()
    edge[11:19, 31:59] = False
    np.testing.assert_array_equal(changed(drawing.outline(pixels, mask)), edge)
    assert not changed(pixels).any()
    assert not changed(drawing.outline(pixels, np.zeros_like(mask))).any()


def test_boxes_cover_their_own_pixels():
    rows, columns = np.nonzero(changed(drawing.draw_boxes(GREY, [[5.2, 20, 10, 8]])))
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (5, 14, 20, 27)
    assert not changed(drawing.draw_boxes(GREY, [])).any()


def test_a_label_stays_inside_the_picture():
    picture = drawing.draw_boxes(GREY, [[55, 0, 10, 8]], ["café"])
    assert changed(picture)[8:20, 40:55].all()


def test_letters_beyond_ascii_are_drawn():
    cat, dog = (drawing.draw_boxes(GREY, [[5, 20, 10, 8]], [name]) for name in ("кот", "пёс"))
    assert (cat != dog).any()


def test_errors_have_their_tints():
    mask, truth, ignored = np.array([[[1, 0, 1, 0, 1]], [[1, 1, 0, 0, 0]], [[0, 0, 0, 0, 1]]], bool)
    picture = drawing.mark_errors(GREY[:1, :5], mask, truth, ignored)
    tints = 25 + 0.75 * np.array([drawing.HIT, drawing.MISS, drawing.FALSE_ALARM])
    np.testing.assert_allclose(picture[0], [*tints, [100] * 3, [33] * 3], atol=1)


@pytest.mark.parametrize(("low", "high"), [(1, 5), (1, 1)])
def test_a_heat_map_is_clear_where_values_are_low(low, high):
    hot = changed(drawing.heat_map(GREY, np.array([[np.nan, 0, 1, 1, 9, np.inf]]), low, high))
    assert not hot[:, :30].any()
    assert hot[:, 45:].all()


def test_a_contact_sheet_holds_every_picture_and_caption():
    pictures = [np.full((90, 160 - level, 3), (level, 0, 200), np.uint8) for level in range(5)]
    sheet = drawing.contact_sheet(pictures, [f"frame {number}" for number in range(5)], columns=3)
    assert sheet.shape == (2 * 110 + 4, 3 * 164 + 4, 3)
    assert [sheet[50 + 110 * (n // 3), 80 + 164 * (n % 3), 0] for n in range(6)] == [0, 1, 2, 3, 4, 255]
    assert sheet[94:110, 4:164].min() < 100
    assert drawing.contact_sheet([], [], 3).min() == 255
