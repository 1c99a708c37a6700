import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpvision.errors import InputError
from gpvision.learn.fuzzy import Mamdani, centroid, membership, partition

CORNERS = st.lists(st.integers(0, 12), min_size=3, max_size=4).map(sorted).filter(lambda c: c[0] < c[-1])
SIDES = {"range": [0, 10], "sets": {"low": [0, 0, 4], "high": [6, 10, 10]}}


def system(*rules, **changes):
    return Mamdani.parse(
        {"inputs": {"a": SIDES, "b": SIDES}, "output": {"y": SIDES}, "rules": rules} | changes
    )


@given(st.lists(st.tuples(CORNERS, st.floats(0.05, 1)), min_size=1, max_size=5))
def test_the_centroid_is_that_of_a_fine_grid(clipped):
    sets, heights = zip(*clipped, strict=True)
    grid = 1 + (np.arange(100_000) + 0.5) / 10_000
    outline = np.max([np.minimum(membership(corners, grid), height) for corners, height in clipped], axis=0)
    expected = np.average(grid, weights=outline) if outline.any() else np.nan
    np.testing.assert_allclose(centroid(sets, np.array([heights]), 1, 11), expected, rtol=1e-6)


def test_membership_of_a_trapezoid_with_a_vertical_side():
    assert membership([1, 1, 2, 4], np.array([0.9, 1, 2, 3, 4, 5])).tolist() == [0, 1, 1, 0.5, 0, 0]


@pytest.mark.parametrize("peaks", [[4], [2, 3, 7]])
def test_a_partition_adds_up_to_one(peaks):
    values = np.linspace(0, 9, 50)
    np.testing.assert_allclose(sum(membership(each, values) for each in partition(peaks, 0, 9)), 1)


def test_and_binds_tighter_than_or():
    rules = system("IF A is high or a is low AND b is not low, then y is High.")
    np.testing.assert_allclose(rules([[10, 0], [0, 5], [0, 0]]), [26 / 3, 26 / 3, np.nan])


def test_no_answer_out_of_range_or_without_a_value():
    assert np.isnan(system("if a is low then y is low")([[0, 11], [0, np.nan], [-1, 0]])).all()


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("a is low, y is low", "rule 1.*expected `if"),
        ("if a is lov then y is low", "unknown a set 'lov'; did you mean 'low'"),
        ("if c is low then y is low", "unknown input 'c'"),
        ("if (a is low or b is low) and a is high then y is low", "no brackets"),
        ("if a is low then y is not low", "cannot have `not`"),
    ],
)
def test_a_bad_rule_is_named(rule, message):
    with pytest.raises(InputError, match=message):
        system(rule)


@pytest.mark.parametrize(
    ("corners", "message"), [([3, 2, 4], r"output\.y\.sets\.low: .*rising order"), ([10, 11, 12], "outside")]
)
def test_a_bad_set_is_named(corners, message):
    with pytest.raises(InputError, match=message):
        system("if a is low then y is low", output={"y": SIDES | {"sets": {"low": corners}}})
