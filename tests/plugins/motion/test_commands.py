"""A user's path: frames, train, evaluate and apply."""

import av
import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.frames import ArrayClip, open_clip
from gpvision.data.pictures import read_picture, write_picture
from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.harness.requests import ApplyRequest, TrainRequest
from gpvision.plugins.motion.commands.frames import choose_frames
from gpvision.plugins.motion.paper import Threshold
from gpvision.plugins.motion.task import MotionTask
from gpvision.vision.watching import apply_to_clips
from tests.data.test_video import make_video


def test_frames_are_mostly_busy_ones_and_keep_their_numbers(files, street, tmp_path):
    paths = gpvision.frames(files / "street.mp4", tmp_path, 10)
    numbers = [int(path.stem) for path in paths]
    assert len(set(numbers)) == 10
    assert max(np.diff(numbers)) < 110
    assert sum(street.labels.mask(number).any() for number in numbers) >= 8
    np.testing.assert_array_equal(
        read_picture(paths[3]), next(open_clip(files / "street.mp4").read(numbers[3:])).pixels
    )
    with pytest.raises(InputError, match="may have been labelled"):
        gpvision.frames(files / "street.mp4", tmp_path, 10)


def test_of_a_long_video_only_key_frames_are_looked_at(tmp_path):
    clip = open_clip(make_video(tmp_path / "groups-of-ten.mp4"))
    assert clip.key_frames() == list(range(1, clip.length, 10))
    assert set(choose_frames(clip, 2, candidates=8)) < set(clip.key_frames())
    assert set(choose_frames(clip, 6, candidates=30)) - set(clip.key_frames())


def test_train_scores_held_out_frames_and_draws_a_sheet(trained, files):
    assert trained.held_out["f_measure"] > 0.85
    assert read_picture(files / "best-check.jpg").shape[1] > 5 * 160


def test_the_saved_model_has_learnt_from_the_held_out_frames_too(files, tmp_path, monkeypatch):
    counts, fit = [], Threshold.fit_footage

    def counting(model, footage):
        counts.append((len(footage[0].labels.numbers), model))
        return fit(model, footage)

    monkeypatch.setattr(Threshold, "fit_footage", counting)
    request = TrainRequest((str(files / "street.mp4"),), tmp_path / "m.gpv", (files / "masks",))
    model, scores = MotionTask().train(lambda: Threshold(window=8), request)
    assert [count for count, _ in counts] == [12, 15]
    assert model is counts[1][1]
    assert scores["f_measure"] > 0


def test_evaluate_gives_cdnets_measures_of_the_masks_that_apply_writes(trained, files, tmp_path):
    scores = gpvision.evaluate(files / "best.gpv", files / "street.mp4", files / "later")
    gpvision.apply(files / "best.gpv", files / "street.mp4", masks=tmp_path)
    truth = np.array([read_picture(path, grey=True) > 0 for path in sorted((files / "later").iterdir())])
    masks = np.array([read_picture(tmp_path / f"bin{n:06d}.png", grey=True) > 0 for n in range(240, 330, 10)])
    assert len(scores) == 7
    assert scores["f_measure"] == pytest.approx(2 * (truth & masks).sum() / (truth.sum() + masks.sum()))
    assert scores["wrong_classifications"] == pytest.approx(np.mean(truth != masks))


def test_apply_writes_boxes_events_video_and_clips(trained, files, tmp_path):
    outputs = {
        name: tmp_path / f"{name}{end}"
        for name, end in [("csv", ".csv"), ("events", ".csv"), ("video", ".mp4"), ("clips", "")]
    }
    gpvision.apply(trained.model, files / "street.mp4", ignore=("0,0,40,120",), min_size=30, **outputs)
    boxes, events = pd.read_csv(outputs["csv"]), pd.read_csv(outputs["events"])
    assert boxes.x.min() == 40
    assert (boxes.width * boxes.height).min() >= 30
    assert boxes.score.between(0.5, 1).all()
    np.testing.assert_allclose(boxes.time, (boxes.frame - 1) / 25, atol=1e-3)
    assert 1 <= len(events) < 40
    assert (events.end_time - events.start_time).min() >= 0.4
    assert any(outputs["clips"].iterdir())
    with av.open(outputs["video"]) as video:
        assert (video.streams.video[0].codec_context.name, video.streams.video[0].frames) == ("h264", 330)


class ByWidth(Method):
    def fit(self):
        return self

    def predict(self, masks):
        return [("wide" if mask.shape[1] > mask.shape[0] else "tall", 1.0) for mask in masks]

    classify_shapes = predict


def test_several_inputs_get_their_own_outputs_and_objects_their_labels(trained, files, street, tmp_path):
    for frame in street.read(range(240, 245)):
        for folder in ("a", "b"):
            write_picture(tmp_path / folder / f"{frame.number}.png", frame.pixels)
    out = tmp_path / "out"
    gpvision.apply(
        trained.model,
        [tmp_path / "a", tmp_path / "b"],
        masks=out,
        video=out / "v.mp4",
        csv=out / "c.csv",
        classify=ByWidth(),
    )
    assert {path.name for path in out.iterdir()} == {"a", "b", "v-a.mp4", "v-b.mp4", "c.csv"}
    assert (out / "b" / "bin000244.png").exists()
    boxes = pd.read_csv(out / "c.csv")
    assert boxes.source.nunique() == 2
    assert ((boxes.label == "wide") == (boxes.width > boxes.height)).all()


def test_mistakes_are_refused_before_anything_is_lost(trained, files, tmp_path):
    video, model = files / "street.mp4", files / "best.gpv"
    for message, call in {
        "already an input": lambda: gpvision.apply(model, video, video=video),
        "nothing to write": lambda: gpvision.apply(model, video),
        "cannot be set on this model": lambda: gpvision.apply(
            model, video, csv=tmp_path / "c", overrides=["population=3"]
        ),
        "does not classify shapes": lambda: gpvision.apply(model, video, csv=tmp_path / "c", classify=model),
        "give them with --labels": lambda: gpvision.train(video, tmp_path / "m.gpv"),
        "2 inputs and 1 --labels": lambda: gpvision.train(
            [video, video], tmp_path / "m.gpv", labels=files / "masks"
        ),
    }.items():
        with pytest.raises(InputError, match=message):
            call()
    assert list(tmp_path.iterdir()) == []


def test_a_restarted_stream_adds_to_its_rows(trained, street, tmp_path):
    clip = ArrayClip(frame.pixels for frame in street.read(range(240, 244)))
    clip.live, counts = True, []
    for _ in range(2):
        apply_to_clips(trained.model, [clip], ApplyRequest((), csv=tmp_path / "boxes.csv"))
        counts.append(len(pd.read_csv(tmp_path / "boxes.csv")))
    assert counts[1] == 2 * counts[0] > 0
    with pytest.raises(InputError, match="other columns"):
        apply_to_clips(trained.model, [clip], ApplyRequest((), events=tmp_path / "boxes.csv"))
