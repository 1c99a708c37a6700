import pickle
from enum import StrEnum

import numpy as np
import pytest

import gpvision
from gpvision import ImageClassifier, InputError
from gpvision.data.pictures import write_picture
from gpvision.vision.pictures.canvas import compact

Half = StrEnum("Half", "top bottom")


def drawn(count, seed):
    """Grey, of many sizes, and bright at the top and at the bottom in turn."""
    rng = np.random.default_rng(seed)
    images = [rng.integers(0, 90, rng.integers(16, 30, 2), np.uint8) for _ in range(count)]
    for index, image in enumerate(images):
        image[:: (-1) ** index][:8] += 150
    return images


IMAGES, NEW = drawn(12, 0), drawn(4, 1)


@pytest.fixture(scope="module")
def classifier():
    return ImageClassifier().fit(IMAGES, [7, 3] * 6)


@pytest.mark.parametrize("pair", [("b", "a"), (10, 9), (True, False), (0.5, 0.25), (1, "1"), (None, "a")])
def test_labels_come_back_as_they_came_after_saving_too(pair, tmp_path):
    model = ImageClassifier(programs=2).fit(iter(IMAGES), pair * 6)
    gpvision.save(model, tmp_path / "m.gpv")
    for each in (model, gpvision.load(tmp_path / "m.gpv")):
        assert list(map(repr, each.predict(NEW).tolist())) == list(map(repr, pair * 2))


@pytest.mark.parametrize("pair", [((0, 1), (1, 0)), tuple(Half)])
def test_labels_that_no_model_file_holds_can_be_pickled(pair, tmp_path):
    model = pickle.loads(pickle.dumps(ImageClassifier(programs=2).fit(IMAGES, pair * 6)))
    assert list(map(repr, model.predict(NEW))) == list(map(repr, pair * 2))
    with pytest.raises(InputError, match="cannot hold the label"):
        gpvision.save(model, tmp_path / "m.gpv")


def test_a_picture_gets_one_answer_in_any_form(classifier, tmp_path):
    grey, path = NEW[0], tmp_path / "a.png"
    write_picture(path, grey)
    channels = [np.dstack([grey] * count) for count in (1, 3, 4)]
    rows = classifier.predict_proba([grey, path, str(path), grey / 255, grey * np.uint16(257), *channels])
    assert classifier.classes_.tolist() == [3, 7]
    assert rows[0, 1] > 0.5
    np.testing.assert_allclose(rows, np.tile(rows[0], (8, 1)), atol=1e-5)
    assert classifier.predict([]).shape == (0,)


def test_compacting_twice_changes_nothing():
    for shape in ((700, 2213), (3000, 301), (1000, 1001)):
        once = compact(np.zeros(shape, np.uint8))
        assert compact(once) is once


def test_the_commands_take_a_model_that_was_fitted_on_numbers(classifier, tmp_path):
    for index, image in enumerate(NEW):
        write_picture(tmp_path / "set" / "73"[index % 2] / f"{index}.png", image)
    gpvision.save(classifier, tmp_path / "m.gpv")
    assert gpvision.evaluate(tmp_path / "m.gpv", tmp_path / "set")["accuracy"] == 1


@pytest.mark.parametrize(
    ("images", "labels", "message"),
    [
        (IMAGES, [0, 1], "12 pictures and 2 labels"),
        (IMAGES, np.eye(12), r"labels\[0\] is"),
        (IMAGES[:2], [0, np.nan], r"labels\[1\] is nan"),
        (np.zeros((2, 9, 3)), [0, 1], "give a list of pictures"),
        ("a.png", [0], "give a list of pictures"),
        ([np.zeros(5)] * 2, [0, 1], r"of shape \(5,\)"),
        ([np.zeros((9, 9), np.uint8)] * 4, [0, 1] * 2, "check that they differ"),
        ([None] * 2, [0, 1], "array or a path"),
    ],
)
def test_mistakes_get_a_message(images, labels, message):
    with pytest.raises(InputError, match=message):
        ImageClassifier().fit(images, labels)


def test_predicting_before_fitting_gets_a_message():
    with pytest.raises(InputError, match="call `fit` first"):
        ImageClassifier().predict(NEW)
