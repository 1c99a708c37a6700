"""The evolved segmenter on arrays: what it learns, and that every way of running it answers alike."""

import cv2
import numpy as np
import pytest

import gpvision
from gpvision import Graph, InputError, Segmenter, register_filter
from gpvision.harness.models import model_bytes
from gpvision.metrics import Confusion
from gpvision.plugins.segmentation.baselines import GreyThreshold
from gpvision.plugins.segmentation.generated import dish
from gpvision.vision.segmentation import sample, tiles
from gpvision.vision.segmentation.objects import measure_objects, number_objects
from tests.compiling import c_masks
from tests.plugins.segmentation import conftest

QUICK = conftest.QUICK | {"crop_pixels": 100_000}
TINY = QUICK | {"stages": 1, "filter_population": 8, "filter_generations": 0, "team_size": 1}


def f_measure(truth, found):
    return Confusion.of(truth, found).f_measure


def discs(seed, side=96, radius=12):
    rng, mask = np.random.default_rng(seed), np.zeros((side, side), np.uint8)
    for centre in rng.integers(radius, side - radius, (2, 2)).tolist():
        cv2.circle(mask, centre, radius, 255, cv2.FILLED)
    return np.uint8(rng.normal(70 + mask / 3, 6)), mask


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr(sample, "PIXELS", 12_000)


@pytest.mark.parametrize("seed", range(10))
def test_it_finds_fibres_that_no_threshold_can(seed):
    *training, (picture, mask) = (dish(10 * seed + k, 112) for k in range(4))
    pictures, masks = [each for each, _ in training], [each == 2 for _, each in training]
    evolved = Segmenter(random_state=seed, **QUICK | {"stages": 1}).fit(pictures, masks).predict(picture)
    assert set(np.unique(evolved)) == {0, 255}
    assert f_measure(mask == 2, evolved) > 0.5
    assert f_measure(mask == 2, evolved) > 0.2 + f_measure(
        mask == 2, GreyThreshold().fit(pictures, masks).predict(picture)
    )


def test_any_number_of_threads_gives_one_model():
    pictures, masks = zip(*(dish(seed, 64) for seed in range(2)), strict=True)
    models = [Segmenter(threads=threads, **TINY).fit(pictures, masks) for threads in (1, 3)]
    models[1].threads = 1
    assert model_bytes(models[0]) == model_bytes(models[1])


def test_tiles_give_exactly_the_whole_pictures_answer(model, monkeypatch):
    picture = np.tile(dish(7, 233)[0], (1, 5, 1))
    whole = model.answer(picture)
    monkeypatch.setattr(tiles, "BUDGET_BYTES", 2**24)
    tiled = gpvision.Segmenter(**QUICK).restore(model.state())
    np.testing.assert_array_equal(tiled.answer(picture), whole)
    assert len(list(tiled._tiler(picture, []))) > 1
    assert set(np.unique(whole[0])) == {0, 1, 2}


def test_both_exports_give_the_models_class_ids(model, tmp_path):
    names, pictures = {}, [dish(seed, 75)[0] for seed in (8, 9)]
    exec(gpvision.export(model, to="python"), names)
    gpvision.export(model, tmp_path / "model.c", to="c")
    expected = list(map(model.predict, pictures))
    np.testing.assert_array_equal(list(map(names["Detector"]().apply, pictures)), expected)
    np.testing.assert_array_equal(c_masks(tmp_path / "model.c", pictures), expected)


def test_large_objects_in_deep_pictures_are_learnt_at_a_smaller_size():
    def deep(seed):
        picture, mask = discs(seed, 451, 90)
        return 3000 + 4 * picture.astype(np.uint16), mask

    model, names = Segmenter(**TINY).fit(*zip(deep(0), deep(1), strict=True)), {}
    picture, mask = deep(2)
    assert model.graph["grey"].level == 1
    assert f_measure(mask, model.predict(picture)) > 0.97
    exec(gpvision.export(model, to="python"), names)
    np.testing.assert_array_equal(names["Detector"]().apply(picture), model.predict(picture))


def scribbled(seed):
    picture, mask = discs(seed)
    strokes = np.zeros_like(mask)
    strokes[5::14][cv2.dilate(mask, np.ones((7, 7)))[5::14] == 0] = 1
    strokes[2::5][cv2.erode(mask, np.ones((7, 7)))[2::5] > 0] = 2
    return picture, strokes


@pytest.mark.parametrize(
    "written",
    [
        lambda strokes: strokes,
        lambda strokes: strokes.astype(int) - 1,
        lambda strokes: np.array([128, 0, 255], np.uint8)[strokes],
        lambda strokes: np.array([255, 0, 1], np.uint8)[strokes],
        lambda strokes: np.ma.array(strokes == 2, mask=strokes == 0),
    ],
)
def test_scribbles_are_understood_however_they_are_written(written):
    pictures, strokes = zip(*map(scribbled, range(2)), strict=True)
    picture, mask = discs(5)
    answer = GreyThreshold().fit(pictures, map(written, strokes)).predict(picture)
    assert answer.max() == 255 and f_measure(mask, answer) > 0.9


def test_thin_classes_that_follow_edges_are_no_scribbles_and_keep_their_values():
    pictures, masks = zip(*(dish(seed) for seed in range(2)), strict=True)
    fibres_first = [np.array([0, 7, 3], np.uint8)[mask] for mask in masks]
    model = GreyThreshold().fit(pictures, fibres_first)
    assert (model.classes_, model.ids_) == (["3", "7"], [3, 7])


def test_values_that_number_the_objects_are_one_class():
    pictures, masks = zip(*(dish(seed, side) for seed, side in ((0, 160), (1, 200))), strict=True)
    model = GreyThreshold().fit(pictures, [cv2.connectedComponents(np.uint8(mask == 1))[1] for mask in masks])
    assert model.ids_ == [255]


def test_limits_on_nodes_and_a_users_filter_are_kept():
    @register_filter
    def lifted(graph: Graph, plane: str) -> str:
        return graph.formula(f"{graph.apply('avg', plane)} + 1")

    pictures, masks = zip(*map(discs, range(2)), strict=True)
    model = Segmenter(**QUICK | {"filters": ("lifted",), "max_nodes": 20}).fit(pictures, masks)
    labels = {node.label for root in model.filter_trees().values() for node in root.walk()}
    assert 0 < model.size <= 20 and "lifted" in labels and labels <= {"lifted", "grey", "detail"}


def test_sensitivity_can_be_changed_afterwards(model):
    picture, areas = dish(4)[0], []
    for sensitivity in (0.1, 0.9):
        copy = Segmenter(sensitivity=sensitivity, **QUICK).restore(model.state())
        areas.append(np.count_nonzero(copy.predict(picture)))
    assert areas[0] < np.count_nonzero(model.predict(picture)) < areas[1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda picture, mask: ([picture], []), "1 pictures and 0 masks"),
        (lambda picture, mask: ([picture], [mask[1:]]), r"masks\[0\].*\(95, 96\)"),
        (lambda picture, mask: ([picture], [mask / 300]), "fractions"),
        (lambda picture, mask: ([picture], [0 * mask]), "only one class"),
        (lambda picture, mask: ([picture], [picture]), "limit is 32"),
        (lambda picture, mask: (picture, mask), "a picture must be"),
        (lambda picture, mask: ([picture], [mask], ["disc"]), "names only the values up to 1"),
        (lambda picture, mask: ([picture], [mask > 0], ["disc", "ring"]), "no pixel is marked as 'ring'"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(InputError, match=message):
        Segmenter().fit(*change(*discs(0)))


def test_touching_discs_are_cut_apart_and_long_shapes_are_not():
    mask = np.zeros((90, 200), np.uint8)
    for centre, radius in (((25, 25), 14), ((48, 28), 12), ((38, 48), 11)):
        cv2.circle(mask, centre, radius, 1, cv2.FILLED)
    cv2.ellipse(mask, (130, 30), (45, 12), 20, 0, 360, 1, cv2.FILLED)
    mask[75:78, 10:190] = 1
    assert number_objects(mask > 0).max() == 3
    numbers = number_objects(mask > 0, split=True)
    assert numbers.max() == 5 and ((numbers > 0) == mask).all()
    table = measure_objects(numbers, np.full_like(mask, 51))
    assert table[-1].tolist() == [10, 75, 180, 3, 540, 100, 76.5, 0.2]
    assert np.abs(table[numbers[25, 25] - 1, 5:7] - 25.5).max() < 1.5
