import shutil

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.frames import open_clip
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import read_picture, write_picture
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.models import load_model
from gpvision.plugins.anomaly.datasets import Ucsd, read_ranges
from gpvision.plugins.anomaly.scoring import abnormal_frames


def save_frames(clip, folder):
    for frame in clip:
        write_picture(folder / f"{frame.number:03d}.tif", frame.pixels)


@pytest.fixture(scope="module")
def ucsd(tmp_path_factory, normal, running):
    """The original layout. As in Ped1, only some clips have masks, and one frame is damaged."""
    root = tmp_path_factory.mktemp("UCSDped")
    for index, clip in enumerate(normal[:4], start=1):
        save_frames(clip, root / f"Train/Train{index:03d}")
    save_frames(running, root / "Test/Test001")
    save_frames(normal[-1], root / "Test/Test002")
    labels = running.labels
    for number in running.numbers():
        write_picture(root / f"Test/Test001_gt/frame{number:03d}.bmp", labels.mask(number))
    (root / "Test/Test002/017.tif").write_bytes(b"II*\0damaged")
    (root / "Test/.DS_Store").touch()
    (root / "Test/UCSDped.m~").touch()
    lines = "TestVideoFile = {};", *(f"TestVideoFile{{end+1}}.gt_frame = [{each}];" for each in ("31:70", ""))
    (root / "Test/UCSDped.m").write_text("\n".join(lines))
    return root


def test_a_run_reads_the_original_layout_and_reports_a_damaged_frame(ucsd, tmp_path, caplog):
    config = tmp_path / "config.yaml"
    config.write_text(
        f"task: anomaly\ndatasets: {{mine: {{path: '{ucsd}'}}}}\nmethods: {{energy: }}\nseeds: 1"
    )
    run = gpvision.run(config, tmp_path / "run", jobs=1)
    assert "017.tif" in caplog.text
    assert {"frame_auc", "frame_eer", "pixel_auc", "pixel_precision", "fps"} <= set(run.metrics.metric)
    frames = run.table("frames")
    assert (len(frames), frames.abnormal.sum()) == (159, 40)
    assert "ROC curves" in (tmp_path / "run/report.html").read_text("utf-8")


def test_a_dataset_may_name_its_test_clips(ucsd, tmp_path):
    datasets = {
        "whole": {"path": str(ucsd)},
        "parts": {"path": str(ucsd / "Train"), "test": str(ucsd / "Test")},
    }
    config = {"task": "anomaly", "datasets": datasets, "methods": {"energy": {}}, "seeds": 1}
    aucs = gpvision.run(config, tmp_path / "run", jobs=1).metrics.query("metric == 'frame_auc'").value
    assert (len(aucs), aucs.nunique()) == (2, 1)


@pytest.mark.parametrize(
    ("target", "suffix"), [("python", "py"), ("c", "c"), ("latex", "tex"), ("dot", "dot")]
)
def test_an_export_says_what_the_score_adds_to_the_team(best, target, suffix, tmp_path):
    gpvision.export(best, tmp_path / f"team.{suffix}", to=target)
    formula = "support * age * (1 / (1 + exp(-team)) + 3 * max(speed, 0))"
    assert formula in (tmp_path / f"team.{suffix}").read_text("utf-8")


def test_train_needs_no_labels_and_never_reads_test_clips(ucsd, tmp_path):
    trained = gpvision.train(ucsd / "Train", tmp_path / "m.gpv", task="anomaly", method="energy")
    assert load_model(tmp_path / "m.gpv").threshold == trained.model.threshold > 0
    with pytest.raises(InputError, match="both Train and Test"):
        gpvision.train(ucsd, tmp_path / "m.gpv", task="anomaly")


def test_apply_writes_scores_events_masks_and_video(best, ucsd, running, tmp_path):
    outputs = {"csv": "s.csv", "events": "e.csv", "masks": "masks", "video": "v.mp4", "clips": "clips"}
    gpvision.apply(best, ucsd / "Test/Test001", **{key: tmp_path / name for key, name in outputs.items()})
    scores, events = pd.read_csv(tmp_path / "s.csv"), pd.read_csv(tmp_path / "e.csv")
    assert scores.frame.tolist() == [*range(1, 101)]
    assert scores.score.tolist() == pytest.approx(best.predict(running))
    event = events.loc[events.score.idxmax()]
    assert (event.start_frame, event.end_frame) == pytest.approx((31, 70), abs=8)
    flagged = [read_picture(path).any() for path in sorted((tmp_path / "masks").iterdir())]
    assert flagged == scores.alarm.astype(bool).tolist()
    video = open_clip(tmp_path / "v.mp4")
    assert video.length == 100
    assert video.shape[0] > running.shape[0]
    assert any((tmp_path / "clips").iterdir())


def test_events_in_a_video_have_times(best, running, tmp_path):
    with VideoWriter(tmp_path / "clip.mp4", 25) as video:
        for frame in running:
            video.write(frame.pixels)
    gpvision.apply(best, tmp_path / "clip.mp4", events=tmp_path / "e.csv")
    event = pd.read_csv(tmp_path / "e.csv").nlargest(1, "score").squeeze()
    assert (event.start_time, event.end_time) == pytest.approx((1.2, 2.76), abs=0.32)


def test_apply_takes_another_rate_ignored_zones_and_a_folder_of_clips(best, ucsd, tmp_path):
    def alarms(**options):
        gpvision.apply(best, ucsd / "Test", csv=tmp_path / "s.csv", overwrite=True, **options)
        scores = pd.read_csv(tmp_path / "s.csv")
        assert scores.source.nunique() == 2
        return scores.alarm.sum()

    assert alarms(overrides=["false_alarm_rate=0.9"]) > alarms() > alarms(ignore=("0,24,160,72",)) == 0


def test_evaluate_finds_the_truth_beside_a_clip_or_takes_it_as_labels(best, ucsd):
    clip = ucsd / "Test/Test001"
    aucs = {
        gpvision.evaluate(best, clip, labels)["frame_auc"]
        for labels in (None, f"{clip}_gt", ucsd / "Test/UCSDped.m")
    }
    assert len(aucs) == 1
    assert aucs.pop() > 0.95
    assert set(gpvision.evaluate(best, ucsd / "Test/Test002")) == {"false_alarm_rate", "fps"}


def test_the_explorer_gets_both_classes(best, ucsd):
    task = registry.task("anomaly")
    specimens = task.specimens(best, task.data_to_explore(best, str(ucsd / "Train"), None), "team")
    votes = best.team_(specimens.cases)[:, 0]
    assert np.median(votes[specimens.targets == 1]) > np.quantile(votes[specimens.targets == 0], 0.9)


def test_ranges_are_read_as_matlab_reads_them(tmp_path):
    path = tmp_path / "truth.m"
    path.write_text(
        "% x.gt_frame = [1:2];\nx{1}.gt_frame = [5 : 90, 140:200 7];\nx{2}.gt_frame = 3:4; % late"
    )
    assert read_ranges(path) == [[range(5, 91), range(140, 201), range(7, 8)], [range(3, 5)]]
    path.write_text("\nx{1}.gt_frame = [90:5];")
    with pytest.raises(InputError, match=r"line 2.*90:5"):
        read_ranges(path)


def test_truth_that_is_missing_or_does_not_match_is_refused(ucsd, tmp_path):
    root = shutil.copytree(ucsd, tmp_path / "copy")
    (root / "Test/UCSDped.m").write_text("TestVideoFile{end+1}.gt_frame = [31:70];")
    with pytest.raises(InputError, match=r"1 gt_frame lines, but .* 2 clips"):
        Ucsd(path=root).load()
    (root / "Test/UCSDped.m").unlink()
    with pytest.raises(InputError, match="Test002: has no truth"):
        Ucsd(path=root).load()


def test_ped2_is_read_whole(real_data):
    footage = Ucsd(path=real_data("anomaly/ped2")).load()
    truth = [abnormal for clip in footage.test for abnormal in abnormal_frames(clip).values()]
    assert (len(footage.normal), len(footage.test), len(truth), sum(truth)) == (16, 12, 2010, 1648)
