"""From no labels to a good model, with the mouse."""

import os

import numpy as np
import pytest
from playwright.sync_api import expect

import gpvision
from gpvision.data.pictures import write_picture
from gpvision.labelling.command import serving
from gpvision.metrics import Confusion
from tests.labelling.inputs import QUICK_SEGMENTER, cells, yard
from tests.labelling.user import PATIENCE, User

# Each takes some seconds, so more seeds are run only when asked for.
SEEDS = range(int(os.environ.get("GPVISION_LABEL_SEEDS", "1")))


def f_measure(truths, masks):
    return Confusion.of(np.array(truths), np.array(masks) > 0).f_measure


def finish(user):
    user.actions += 1
    user.page.click("#close")
    expect(user.page.get_by_text("The model is")).to_be_visible(timeout=PATIENCE)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_clip_is_labelled_in_thirty_clicks(page, tmp_path, seed):
    frames, truths = zip(*yard(seed, 260), strict=True)
    for number, frame in enumerate(frames[:160], 1):
        write_picture(tmp_path / "clip" / f"{number}.png", frame)

    def on_later_frames(model):
        return f_measure(truths[160:], list(model.predict(frames))[160:])

    with serving(tmp_path / "clip", seed=seed) as opened:
        user = User(page, opened.url)
        for index in range(6):
            user.correct_frame(truths[user.number - 1])
            user.press("#finish")
            if index == 2:
                user.settle("learnt", "saved")
        finish(user)
        assert opened.closed.wait(10)

    assert user.actions <= 30
    assert on_later_frames(gpvision.MotionDetector.pretrained()) < 0.85
    assert on_later_frames(gpvision.load(opened.out)) >= 0.9
    assert opened.project.trainer.held_out[0] > 0.85


@pytest.mark.parametrize("seed", SEEDS)
def test_pictures_are_scribbled_in_thirty_strokes(page, tmp_path, seed):
    pictures, truths = zip(*(cells(20 * seed + k) for k in range(12)), strict=True)
    for number, picture in enumerate(pictures[:5], 1):
        write_picture(tmp_path / "photos" / f"{number}.png", picture)

    with serving(tmp_path / "photos", "segmentation", overrides=QUICK_SEGMENTER, seed=seed) as opened:
        user = User(page, opened.url)
        for index in range(3):
            if index:
                user.press("#skip")
                user.settle("learnt", "saved")
            user.scribble(truths[user.number - 1], 9)
        finish(user)

    assert user.actions <= 30
    assert not any(each.finished for each in opened.project.folder.labels.values())
    assert f_measure(truths[5:], list(map(gpvision.load(opened.out).predict, pictures[5:]))) >= 0.9
