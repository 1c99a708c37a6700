"""Exported detectors give the same masks as the model."""

import runpy
import subprocess
import sys
from dataclasses import fields, replace
from functools import cache, partial
from itertools import islice

import cv2
import numpy as np
import pytest

import gpvision
from gpvision.data.frames import ArrayClip, open_clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.scenes import Scene
from gpvision.gp import Language, Program, Team
from gpvision.harness import registry
from gpvision.plugins.motion.best import Best
from gpvision.plugins.motion.cues import cue_graph
from gpvision.plugins.motion.footage import Footage, Video
from gpvision.vision.planes.export import c, python
from gpvision.vision.planes.export.pipeline import Pipeline
from gpvision.vision.planes.graph import NEIGHBOURS, Graph
from gpvision.vision.planes.runtime import Runtime
from tests.compiling import c_masks

METHODS = ["paper", "threshold", "best"]


def fitted(method, footage, **settings):
    kind = registry.method_class("motion", method)
    return kind.parse({each.name: settings[each.name] for each in fields(kind) if each.name in settings}).fit(
        [footage]
    )


@cache
def toy_model(method):
    toy = registry.task("motion").toy()
    return fitted(method, toy.training[0][0], **toy.settings)


def python_masks(path, frames, fps=None):
    return list(map(runpy.run_path(path)["Detector"](fps).apply, frames))


def assert_same_masks(model, frames, folder, fps=None):
    expected = np.array(list(map(model.stream(fps).apply, frames)))
    assert 0 < np.count_nonzero(expected) < expected.size
    for target, masks_of in (("python", python_masks), ("c", c_masks)):
        gpvision.export(model, folder / target, to=target)
        np.testing.assert_array_equal(masks_of(folder / target, frames, fps), expected, err_msg=target)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(72, 96), (151, 205), (50, 61)])
def test_on_frames_of_the_training_size_and_of_others(method, shape, tmp_path):
    frames = [cv2.resize(frame.pixels, shape[::-1]) for frame in Scene("ball", length=40, shape=(72, 96))]
    assert_same_masks(toy_model(method), frames, tmp_path)


def test_the_pretrained_detector_chooses_its_working_size(tmp_path):
    frames = [frame.pixels for frame in Scene("ball", length=25, shape=(151, 205))]
    assert_same_masks(Best.pretrained(working_pixels=4000), frames, tmp_path)


def test_with_odd_sides_another_frame_rate_and_a_stage_without_a_team(tmp_path):
    scene = Scene("ball", length=40, shape=(75, 101))
    footage = Footage(scene, scene.labels.subset(range(10, 40, 5)))
    model = fitted("best", footage, **registry.task("motion").toy().settings)
    del model.teams["fine"]
    assert_same_masks(model, [frame.pixels for frame in scene], tmp_path, fps=7)


def test_with_two_training_clips_and_frames_without_a_picture(tmp_path):
    scenes = [Scene("ball", seed=seed, length=30, shape=(48, 64)) for seed in (1, 2)]
    model = Best(team_size=2, generations=4).fit(
        [Footage(s, s.labels.subset(range(5, 30, 4))) for s in scenes]
    )
    rng = np.random.default_rng(0)
    black, grey = np.zeros((48, 64, 3), np.uint8), np.full((48, 64, 3), 128, np.uint8)
    for scene, before in ((scenes[0], []), (scenes[1], []), (scenes[1], [black])):
        frames = [frame.pixels for frame in scene]
        noisy = [cv2.add(frames[9], rng.normal(0, k, grey.shape), dtype=cv2.CV_8U) for k in range(0, 60, 4)]
        assert_same_masks(model, [*before, *frames[:9], grey, *noisy, *frames[9:]], tmp_path)


def test_a_users_cue_is_learnt_from_and_travels_in_the_model_file(tmp_path):
    scene = Scene("ball", length=40, shape=(72, 96))
    graph = cue_graph()
    graph.map("mine", "odd_avg + beyond_avg / 2")
    graph.planes["coarse"] = replace(graph["coarse"], inputs=graph["coarse"].inputs[:2])
    graph.offer("coarse", "mine")
    model = Best(planes=graph, team_size=2, generations=4)
    model.fit([Footage(scene, scene.labels.subset(range(10, 40, 5)))])
    assert model.teams["coarse"].columns_read == ["mine"]
    gpvision.save(model, tmp_path / "mine.gpv")
    loaded, frames = gpvision.load(tmp_path / "mine.gpv"), [frame.pixels for frame in scene]
    np.testing.assert_array_equal(list(map(loaded.apply, frames)), list(map(model.apply, frames)))
    assert_same_masks(loaded, frames, tmp_path)


def test_the_python_file_scales_deep_frames_as_the_model_does(tmp_path):
    scene = Scene("ball", length=20, shape=(48, 64))
    frames = [frame.pixels.astype(np.uint16) * 3 + 9000 for frame in scene]
    model = fitted("threshold", Footage(ArrayClip(frames), scene.labels), window=4)
    gpvision.export(model, tmp_path / "detector.py", to="python")
    masks = python_masks(tmp_path / "detector.py", frames)
    assert np.any(masks)
    np.testing.assert_array_equal(masks, list(map(model.apply, frames)))


@pytest.mark.parametrize("shape", [(37, 53), (3, 1030)])
def test_every_operation_to_the_last_bit(shape, tmp_path):
    """The mask is a low bit of a sum over all the planes, so that any other rounding would change it."""
    graph = Graph()
    graph.channel("now", -21, -106, 127)
    graph.state("before", 0, "after")
    graph.map("after", "(now + before) / 7")
    filtered = [graph.apply(operation, "before") for operation in ("avg", "max", "min", *NEIGHBOURS, "mean")]
    coarse = graph.apply("halve halve", "after")
    graph.decide("chosen", graph.apply("halve", "now"), "before", ["now", coarse])
    terms = [*filtered, graph.apply("double double", coarse), "chosen", graph.setting("lift")]
    graph.map("total", " + ".join(terms))
    graph.map("output", "total - ((total + 4096) - 4096)")
    language = Language(["mul"], 2, ["now", coarse])
    teams = {"chosen": Team([Program.parse(f"mul(now, {coarse})", language)], [[-9, 9]], [[0.3]], [0.1])}
    rng = np.random.default_rng(0)
    settings, start = {"lift": 0.7}, {"before": rng.normal(size=shape).astype(np.float32)}
    frames, expected = list(rng.integers(0, 256, (5, *shape, 3), np.uint8)), []
    runtime = Runtime(graph, ["output"], shape, settings=settings, teams=teams)
    runtime.set_states(start)
    for frame in frames:
        runtime.feed(frame)
        expected.append(255 * (runtime["output"] > 0))
    assert 0.3 < np.mean(expected) / 255 < 0.7
    for emitter, masks_of in ((python, python_masks), (c, c_masks), (c, partial(c_masks, flags=["-O2"]))):
        (tmp_path / "detector").write_text(
            emitter.source(Pipeline(graph, "output", shape, settings, [start], teams))
        )
        np.testing.assert_array_equal(masks_of(tmp_path / "detector", frames), expected)


@pytest.mark.parametrize("method", ["paper", "best"])
def test_on_100_real_frames(method, real_data, tmp_path):
    highway = Video(path=real_data("motion/highway")).load()
    model = fitted(method, Footage(highway.clip, highway.labels.subset(range(600, 700, 20))), generations=20)
    frames = [frame.pixels for frame in highway.clip.read(range(700, 800))]
    assert len(frames) == 100
    assert_same_masks(model, frames, tmp_path)


def test_the_python_file_is_a_command_that_needs_no_gpvision(tmp_path):
    model = toy_model("threshold")
    with VideoWriter(tmp_path / "ball.mp4", 25) as video:
        for frame in islice(Scene("ball", length=40, shape=(72, 96)), 20):
            video.write(frame.pixels, frame.time)
    gpvision.export(model, tmp_path / "detector.py", to="python")
    assert "import gpvision" not in (tmp_path / "detector.py").read_text()
    subprocess.run([sys.executable, "detector.py", "ball.mp4", "masks"], cwd=tmp_path, check=True)
    masks = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in sorted((tmp_path / "masks").iterdir())]
    # OpenCV's decoder may round colours differently from ours.
    assert np.mean(np.array(masks) == list(model.predict(open_clip(tmp_path / "ball.mp4")))) > 0.99
