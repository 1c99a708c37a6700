import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gpvision
from gpvision.data.frames import ArrayClip
from gpvision.data.labels import IGNORED, MOVING, Labels
from gpvision.errors import InputError
from gpvision.gp import Language, Program
from gpvision.plugins.motion.cutout_protocol import Sampling
from gpvision.plugins.motion.evaluation.scoring import tally
from gpvision.plugins.motion.footage import Footage, GeneratedScene
from gpvision.plugins.motion.paper import Paper, Threshold
from gpvision.plugins.motion.windows import cutouts
from gpvision.plugins.motion.windows.sweep import Sweep


@settings(max_examples=25)
@given(height=st.integers(6, 30), width=st.integers(6, 40), overlap=st.integers(0, 5))
def test_a_pixel_moves_when_most_of_its_windows_say_so(height, width, overlap):
    frames = np.random.default_rng(0).integers(0, 256, (2, height, width), np.uint8)
    program = Program.parse("sub(AVG(0, 0, 5, 5), 85)", Language(["sub", "AVG"], (6, 6)))
    sweep = Sweep(program, 1, overlap)
    assert not sweep.apply(frames[0]).any()
    motion, votes = np.abs(frames[1].astype(int) - frames[0]), np.zeros((height, width))
    for top in {*range(0, height - 5, 6 - overlap), height - 6}:
        for left in {*range(0, width - 5, 6 - overlap), width - 6}:
            window = np.s_[top : top + 6, left : left + 6]
            votes[window] += 1 if motion[window].mean() > 85 else -1
    np.testing.assert_array_equal(sweep.apply(frames[1]), 255 * (votes > 0))


def square_footage(frames=12, side=12):
    mask = np.zeros((40, 50), np.uint8)
    mask[10 : 10 + side, 20 : 20 + side], mask[:, :6] = MOVING, IGNORED
    pictures = np.random.default_rng(0).integers(0, 256, (frames, 40, 50), np.uint8) * (mask == MOVING)
    return Footage(ArrayClip(pictures), Labels.from_masks(dict.fromkeys(range(1, frames + 1), mask))), mask


def test_positives_are_half_covered_and_negatives_are_clear():
    footage, mask = square_footage()
    negatives, positives = cutouts.draw_places(footage, [7, 8], 10, np.random.default_rng(0), 2048)
    for corners, holds in (
        (negatives, lambda c: not c.any()),
        (positives, lambda c: (c == MOVING).mean() >= 0.5),
    ):
        grid = [
            (y, x) for y in range(0, 31, 2) for x in range(0, 41, 2) if holds(mask[y : y + 10, x : x + 10])
        ]
        assert sorted(map(tuple, corners)) == [(number, *corner) for number in (7, 8) for corner in grid]


def test_the_parts_are_balanced_and_follow_one_another_in_time():
    footage, sampling = square_footage(frames=25)[0], Sampling(10, 5)
    places = [sampling.places(footage, part) for part in ("training", "evaluation", "test")]
    assert [(part.corners[:, 0].min(), part.corners[:, 0].max()) for part in places] == [
        (6, 15),
        (16, 20),
        (21, 25),
    ]
    assert all(part.truth.mean() == 0.5 for part in places)


def test_the_threshold_is_the_best_cut():
    values = np.array([0, 1, 2, 6, 3, 4, 5, 7], np.float32).reshape(-1, 1, 1) * np.ones((1, 4, 4), np.float32)
    examples = cutouts.Cutouts(values, np.arange(8) >= 4)
    assert Threshold().fit_cutouts(examples, examples).classify(values).tolist() == [0, 0, 0, 1, 1, 1, 1, 1]


def test_a_short_video_and_one_class_get_clear_messages():
    with pytest.raises(InputError, match="has 4 frames, and the motion value needs 6"):
        Paper().fit([square_footage(frames=4)[0]])
    with pytest.raises(InputError, match="only one class"):
        Paper().fit([square_footage(side=3)[0]])


def test_a_saved_model_scores_what_the_run_reported(tmp_path):
    dataset = {"scene": "ball", "protocol": "cutouts", "length": 50, "window": 12}
    config = {
        "task": "motion",
        "datasets": {"ball": {"kind": "scene", **dataset}},
        "methods": {"paper": {"generations": 30}},
    }
    run = gpvision.run(config, tmp_path)
    test = Sampling(12, 5).cutouts(GeneratedScene(**dataset).load(), "test")
    accuracy = np.mean(
        gpvision.load(tmp_path / "models/ball/paper/0.gpv").classify(test.values) == test.truth
    )
    assert run.metrics.query("split == 'test' and metric == 'accuracy'").value.item() == accuracy > 0.9
    assert "Scored the paper&#39;s way" in (tmp_path / "report.html").read_text()


def test_on_the_real_highway(real_data, tmp_path):
    config = {"vehicles": {"path": real_data("motion/highway"), "protocol": "cutouts"}}
    run = gpvision.run(
        {"task": "motion", "datasets": config, "methods": {"paper": {"generations": 60}}}, tmp_path
    )
    assert run.metrics.query("split == 'evaluation' and metric == 'accuracy'").value.item() > 0.97


def test_a_dataset_may_name_its_own_test_part(tmp_path):
    dataset = {"kind": "scene", "scene": "ball", "length": 30, "test": {"seed": 1}}
    config = {"task": "motion", "seeds": 1, "datasets": {"ball": dataset}, "methods": {"threshold": {}}}
    run = gpvision.run(config, tmp_path)
    other = GeneratedScene(scene="ball", length=30, seed=1).load()
    expected = tally(gpvision.load(run.models()["ball/threshold/0"]), other, range(1, 31)).pixels.f_measure
    assert run.metrics.query("metric == 'f_measure'").value.item() == pytest.approx(expected)
    assert expected > 0
