import pickle
from collections import defaultdict
from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_curve

from gpvision.data.labels import MOVING, STATIC
from gpvision.data.scenes import SCENES, Scene
from gpvision.data.scenes.traffic import CENTRE_LINE, FAR_KERB, NEAR_KERB, Traffic
from gpvision.data.scenes.vehicles import vehicle_sprites
from gpvision.errors import InputError

HOUR = 90_000


@pytest.fixture(scope="module")
def scenes():
    return {name: Scene(name, length=HOUR) for name in SCENES}


def pixels(scene, number):
    return next(scene.read([number])).pixels


def grey(scene, number):
    return cv2.cvtColor(pixels(scene, number), cv2.COLOR_BGR2GRAY).astype(float)


def cutout_means(picture, side=20):
    return picture.reshape(len(picture) // side, side, -1, side).mean(axis=(1, 3)).ravel()


@pytest.mark.parametrize("name", SCENES)
def test_a_frame_does_not_depend_on_the_length_or_on_what_was_read(scenes, name):
    frames = list(Scene(name, length=12).read())
    assert [frame.number for frame in frames] == list(range(1, 13))
    assert frames[5].time == pytest.approx(0.2)
    assert frames[5].pixels.shape == (240, 320, 3) and frames[5].pixels.dtype == np.uint8
    pixels(scenes[name], 70_000)
    np.testing.assert_array_equal(pixels(scenes[name], 6), frames[5].pixels)


def test_a_scene_pickles_without_its_pictures(scenes):
    expected = scenes["vehicles"].labels.mask(60)
    saved = pickle.dumps(scenes["vehicles"].labels)
    assert len(saved) < 1000
    np.testing.assert_array_equal(pickle.loads(saved).mask(60), expected)


@pytest.mark.parametrize("name", SCENES)
def test_the_seed_changes_the_view_and_the_events(scenes, name):
    other = Scene(name, seed=1)
    assert np.abs(grey(other, 40) - grey(scenes[name], 40)).mean() > 5
    assert (other.labels.mask(40) != scenes[name].labels.mask(40)).any()


def test_light_scales_the_brightness_and_leaves_the_labels(scenes):
    dim = Scene("vehicles", light=0.5)
    assert grey(dim, 60).mean() == pytest.approx(grey(scenes["vehicles"], 60).mean() / 2, rel=0.02)
    np.testing.assert_array_equal(dim.labels.mask(60), scenes["vehicles"].labels.mask(60))


@pytest.mark.parametrize(
    ("name", "wanted", "unwanted"),
    [
        ("ball", {"ball"}, set()),
        ("vehicles", {"vehicle"}, {"pedestrian"}),
        ("boats", {"boat"}, {"moored boat"}),
    ],
)
def test_labels_are_the_wanted_objects(scenes, name, wanted, unwanted):
    kinds = {True: set(), False: set()}
    for number in range(1, 600, 37):
        objects = scenes[name].objects(number)
        expected = np.full((240, 320), STATIC)
        for thing in objects:
            kinds[thing.wanted].add(thing.kind)
            expected[thing.mask] = MOVING if thing.wanted else STATIC
        assert not any((a.mask & b.mask).any() for a, b in combinations(objects, 2))
        assert len({thing.identity for thing in objects}) == len(objects)
        np.testing.assert_array_equal(scenes[name].labels.mask(number), expected)
        assert len(scenes[name].labels.boxes(number)) == sum(thing.wanted for thing in objects)
    assert kinds == {True: wanted, False: unwanted}


def test_the_mask_lies_where_the_picture_changes(scenes):
    scene = scenes["ball"]
    empty = next(number for number in range(1, 200) if not scene.objects(number))
    changed = np.abs(pixels(scene, 30).astype(int) - pixels(scene, empty)).max(axis=2) > 18
    ball = scene.labels.mask(30) == MOVING
    assert (changed & ball).sum() / (changed | ball).sum() > 0.7


@pytest.mark.parametrize(("name", "window"), [("ball", 32), ("vehicles", 20), ("boats", 20)])
def test_objects_are_large_come_throughout_and_move_smoothly(scenes, name, window):
    sightings = defaultdict(list)
    for number in range(1, 601, 4):
        for thing in scenes[name].objects(number):
            if thing.wanted:
                cover = cv2.blur(thing.mask.astype(np.float32), (window, window)).max()
                sightings[thing.identity].append((number, np.nonzero(thing.mask)[1].mean(), cover))
    tracks = list(sightings.values())
    assert len(tracks) >= 3
    assert {number // 150 for track in tracks for number, _, _ in track} == {0, 1, 2, 3}
    assert np.mean([cover > 0.5 for track in tracks for _, _, cover in track]) > 0.8
    assert all(abs(b[1] - a[1]) < 12 * (b[0] - a[0]) for track in tracks for a, b in pairwise(track))


@pytest.mark.parametrize("name", ["vehicles", "boats"])
def test_frame_differencing_fails_on_trees_and_ripples(scenes, name):
    differences, covers = [], []
    for number in range(10, 600, 12):
        differences += list(cutout_means(np.abs(grey(scenes[name], number) - grey(scenes[name], number - 1))))
        covers += list(cutout_means(scenes[name].labels.mask(number) == MOVING))
    differences, covers = np.array(differences), np.array(covers)
    clear = (covers >= 0.5) | (covers == 0)
    false_rates, true_rates, _ = roc_curve(covers[clear] >= 0.5, differences[clear])
    assert 0.6 < max((true_rates + 1 - false_rates) / 2) < 0.93


def test_the_lamp_comes_on_suddenly(scenes):
    brightness = [frame.pixels.mean() for frame in scenes["ball"].read(range(250, 350))]
    steps = np.sort(np.abs(np.diff(brightness)))
    assert steps[-1] > 20 and steps[-2] < 1


@pytest.mark.parametrize("name", ["vehicles", "boats"])
def test_an_hour_brings_dusk_slowly_and_new_traffic(scenes, name):
    scene = scenes[name]
    assert grey(scene, HOUR).mean() < 0.65 * grey(scene, 1).mean()
    assert abs(grey(scene, 50_000).mean() - grey(scene, 50_001).mean()) < 1
    early, late = (
        {
            thing.identity
            for number in range(start, start + 500, 50)
            for thing in scene.objects(number)
            if thing.wanted
        }
        for start in (1, HOUR - 500)
    )
    assert early and late and not early & late


def test_boats_pause_while_the_moored_one_bobs(scenes):
    views = [scenes["boats"].objects(number) for number in range(1, 600, 10)]
    moored = [view[0].mask for view in views if len(view) == 1]
    assert 6 <= len(moored) <= 30
    assert (moored[0] != moored[1]).any() and (moored[0] & moored[-1]).sum() > 0.7 * moored[0].sum()


@pytest.mark.parametrize("width", [320, 427])
def test_pedestrians_cross_and_nothing_collides(width):
    traffic, crossers = Traffic(seed=3, width=width, crossing_x=160), set()
    for number in range(1, 4000, 5):
        on_road = [(journey, at) for journey, at in traffic.at(number) if FAR_KERB < at[1] < NEAR_KERB]
        crossers |= {journey.identity for journey, _ in on_road if journey.kind == "pedestrian"}
        for (a, (a_x, a_y)), (b, (b_x, b_y)) in combinations(on_road, 2):
            if (a_y < CENTRE_LINE) == (b_y < CENTRE_LINE):
                vehicles = [journey for journey in (a, b) if journey.kind == "vehicle"]
                reach = sum(-vehicle_sprites(each.look, each.heading, 1)[0].left for each in vehicles)
                assert abs(a_x - b_x) > reach
    assert len(crossers) >= 6


@pytest.mark.parametrize("name", SCENES)
def test_another_resolution_shows_the_same_events(scenes, name):
    small = Scene(name, shape=(120, 160))
    shrunk = cv2.resize(grey(scenes[name], 60), (160, 120), interpolation=cv2.INTER_AREA)
    assert np.corrcoef(shrunk.ravel(), grey(small, 60).ravel())[0, 1] > 0.95
    np.testing.assert_allclose(2 * small.labels.boxes(60), scenes[name].labels.boxes(60), atol=6)


@pytest.mark.parametrize("name", SCENES)
@pytest.mark.parametrize("shape", [(17, 31), (101, 57)])
def test_odd_shapes(name, shape):
    scene = Scene(name, shape=shape)
    assert pixels(scene, 50).shape == (*shape, 3)
    assert scene.labels.mask(50).shape == shape


def test_mistakes_are_named():
    with pytest.raises(InputError, match="did you mean 'boats'"):
        Scene("boat")
    with pytest.raises(InputError, match="length=0"):
        Scene("ball", length=0)
    with pytest.raises(InputError, match="frames 1 to 600, not 601"):
        Scene("ball").objects(601)


def test_numbers_beyond_the_end_are_left_out():
    assert [frame.number for frame in Scene("ball", length=5, shape=(24, 32)).read([9, 4, 0, 2])] == [2, 4]
