import cv2
import numpy as np
import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.harness.requests import ShapeClassifier
from gpvision.plugins.silhouettes import puppets
from gpvision.plugins.silhouettes.base import AspectRatio
from gpvision.plugins.silhouettes.best import OutlineNetwork
from gpvision.plugins.silhouettes.evolved import ShapePrograms
from gpvision.plugins.silhouettes.features import ShapeFeatures
from gpvision.plugins.silhouettes.paper import ProfileNetwork
from gpvision.plugins.silhouettes.profiles import REGIONS, angles, distances, in_region, profiles
from gpvision.plugins.silhouettes.shapes import shrunk

RANDOM = np.random.default_rng(5)
SHAPES = [make(RANDOM) for make in (puppets.person, puppets.animal) * 100]
HUMAN = np.arange(200) % 2 == 0


@pytest.fixture(scope="module")
def best():
    return OutlineNetwork(worn_copies=400, generated=3000).fit(SHAPES[:120], HUMAN[:120])


def test_a_discs_profile_is_flat_whatever_its_holes():
    disc = cv2.circle(np.zeros((81, 81), np.uint8), (40, 40), 40, 1, cv2.FILLED)
    cv2.circle(disc, (25, 30), 10, 0, cv2.FILLED)
    np.testing.assert_allclose(distances(disc.view(bool), 5), 40, atol=0.8)


def test_ninety_degrees_is_up():
    spike = cv2.fillConvexPoly(np.zeros((90, 31), np.uint8), np.array([[15, 0], [0, 89], [30, 89]]), 1)
    assert angles(10)[profiles([spike.view(bool)], 10).argmax()] == 90


def test_the_papers_regions_hold_its_19_angles():
    assert [in_region(10, region).sum() for region in REGIONS] == [4, 6, 5, 4]


def test_anova_keeps_fewer_angles_at_a_stricter_level_and_within_regions():
    loose, strict, head = (
        ProfileNetwork(epochs=1, **options).fit(SHAPES, HUMAN).kept_
        for options in ({}, {"alpha": 1e-30}, {"regions": ("R1",)})
    )
    assert 0 < strict.sum() < loose.sum()
    np.testing.assert_array_equal(head, loose & in_region(10, "R1"))
    with pytest.raises(InputError, match="no angle is left"):
        ProfileNetwork().fit(SHAPES[:1] * 4, HUMAN[:4])
    with pytest.raises(InputError, match="must divide 360"):
        ProfileNetwork.parse({"step": 7})


@pytest.mark.parametrize(
    "method", [ProfileNetwork(), ShapePrograms(team_size=3, generations=5), AspectRatio()]
)
def test_methods_tell_people_from_animals(method):
    scores = method.fit(SHAPES[:120], HUMAN[:120]).predict(SHAPES[120:])
    assert np.mean((scores > 0.5) == HUMAN[120:]) > 0.8
    assert isinstance(method, ShapeClassifier)
    odd = [np.ones((1, 1), bool), np.ones((1, 500), bool), np.eye(300, dtype=bool)]
    assert all(0 <= score <= 1 for _, score in method.classify_shapes(odd))


def test_best_knows_small_people_and_rejects_things_that_the_user_never_showed(best):
    people = best.classify_shapes([shrunk(shape, 26) for shape in SHAPES[120::2]])
    assert np.mean([label == "human" for label, _ in people]) > 0.85
    random = np.random.default_rng(6)
    things = [puppets.vehicle(random) for _ in range(20)] + [np.ones((90, 30), bool), np.ones((2, 1), bool)]
    assert {label for label, _ in best.classify_shapes(things)} == {"not human"}


def test_no_masks_give_no_labels_and_an_empty_one_a_message(best):
    assert best.classify_shapes([]) == []
    with pytest.raises(InputError, match="empty mask"):
        best.classify_shapes([np.zeros((5, 5), bool)])


def test_feature_programs_tell_people_from_animals_and_show_their_planes():
    model = ShapeFeatures(programs=3, population=10).fit(SHAPES[:60], HUMAN[:60])
    assert np.mean((model.predict(SHAPES[60:]) > 0.5) == HUMAN[60:]) > 0.9
    assert model.filter_trees(SHAPES[0])[0][1].values.ndim == 1
    with pytest.raises(InputError, match="use gpv"):
        gpvision.export(model, to="c")
