"""What is saved, what is loaded, and who is answered."""

import json
import shutil
from contextlib import contextmanager

import cv2
import numpy as np
import pytest
import requests
from hypothesis import given
from hypothesis.extra.numpy import arrays

import gpvision
from gpvision import InputError
from gpvision.data.class_masks import UNLABELLED, read_class_masks
from gpvision.data.frames import open_clip
from gpvision.data.labels import IGNORED, MOVING, read_labels
from gpvision.data.markup import Markup
from gpvision.data.outputs.writers import VideoWriter
from gpvision.data.pictures import write_picture
from gpvision.harness.models import model_bytes
from gpvision.labelling.command import serving
from gpvision.labelling.edits import Edit, Paint, edited
from gpvision.labelling.marks import outline_of
from tests.labelling.inputs import cells


def brush(number, *points, label="object", width=5, finish=False):
    paint = Paint(label=label, tool="brush", lines=[list(points)], width=width)
    return [Edit(number=number, paints=[paint], finish=finish)]


def outlined(number, mask, label="object"):
    paints = [Paint(label=label, tool="outline", lines=outline_of(mask))]
    return [Edit(number=number, paints=paints, finish=True)]


@contextmanager
def project_of(*arguments, **options):
    with serving(*arguments, **options) as opened:
        yield opened.project


@given(arrays(bool, (7, 9)).filter(np.any))
def test_an_accepted_outline_gives_exactly_its_pixels(mask):
    (edit,) = outlined(1, mask)
    assert np.array_equal(edited(Markup.unlabelled(mask.shape), edit, ["object"], None).ids(["object"]), mask)


@pytest.mark.parametrize("width", [1, 3, 9])
def test_a_stroke_is_as_wide_as_its_brush(width):
    (edit,) = brush(1, (-30, 10.5), (50, 10.5), width=width)
    ids = edited(Markup.unlabelled((20, 20)), edit, ["object"], None).ids(["object"])
    assert (ids == 1).sum(axis=0).tolist() == [width] * 20


def test_the_saved_model_is_the_one_that_train_gives(clip, yard_frames, tmp_path):
    quick = {"generations": 3, "team_size": 3}
    with serving(clip, overrides=quick, seed=3) as opened:
        for number in (60, 100):
            opened.project.edit(outlined(number, yard_frames[number - 1][1]))
        opened.project.trainer.wait()
    trained = gpvision.train(
        clip, tmp_path / "t.gpv", labels=tmp_path / "clip-labels", overrides=quick, seed=3
    )
    assert model_bytes(gpvision.load(opened.out)) == model_bytes(trained.model)


@pytest.mark.usefixtures("no_training")
class TestWithoutTraining:
    def test_a_videos_labels_are_read_back_on_their_frames(self, yard_frames, tmp_path):
        with VideoWriter(video := tmp_path / "yard.mp4", 25) as writer:
            for frame, _ in yard_frames:
                writer.write(frame)
        with project_of(video) as project:
            project.edit(outlined(70, yard_frames[69][1]))
            project.edit(brush(5, (10, 10), label=None))
        labels = read_labels(tmp_path / "yard-labels", open_clip(video))
        assert list(labels.numbers) == [5, 70]
        assert np.array_equal(labels.mask(70) == MOVING, yard_frames[69][1])
        assert labels.mask(5)[[10, 50], 10].tolist() == [0, IGNORED]
        with project_of(video) as project:
            assert project.state()["labelled"] == [[5, False], [70, True]]

    def test_a_box_finds_the_object_in_it(self, clip, yard_frames, photos):
        for source, task, number, truth in (
            (clip, "motion", 60, yard_frames[59][1]),
            (photos, "segmentation", 1, cells(0)[1]),
        ):
            _, parts, boxes, _ = cv2.connectedComponentsWithStats(truth.view(np.uint8))
            x, y, width, height, _ = boxes[largest := 1 + boxes[1:, 4].argmax()].tolist()
            paint = Paint(
                label="object", tool="box", lines=[[(x - 3, y - 3), (x + width + 3, y + height + 3)]]
            )
            with project_of(source, task) as project:
                project.edit([Edit(number=number, paints=[paint])])
                found = project.folder.labels[number].ids(["object"]) == 1
            assert (found & (parts == largest)).sum() / (found | (parts == largest)).sum() > 0.8

    def test_another_tools_boxes_are_copied_and_left_as_they_were(self, clip, tmp_path):
        (boxes := tmp_path / "boxes.csv").write_text(
            "frame,id,x,y,width,height\n30,1,4,5,20,10\n30,2,50,50,8,8\n90,1,9,9,9,9\n"
        )
        before = boxes.read_bytes()
        with project_of(clip, labels=boxes) as project:
            first, _ = [each for each in project.view(30)["objects"] if each["kind"] == "labelled"]
            project.edit(
                [Edit(number=30, paints=[Paint(label=None, tool="outline", lines=first["outline"])])]
            )
        with project_of(clip, labels=boxes) as project:
            assert project.folder.path == tmp_path / "boxes-corrected"
        labels = read_labels(tmp_path / "boxes-corrected", open_clip(clip))
        assert [labels.boxes(n).tolist() for n in labels.numbers] == [[[50, 50, 8, 8]], [[9, 9, 9, 9]]]
        assert not labels.outlined
        assert boxes.read_bytes() == before

    def test_masks_beside_the_pictures_load_with_their_classes(self, tmp_path):
        ids = np.zeros((128, 128), np.uint8)
        ids[10:30, 10:30], ids[50:60, 10:20], ids[50:60, 40:90], ids[100:] = 1, 2, 2, UNLABELLED
        for name in ("a/1", "b/1", "b/2"):
            write_picture(tmp_path / "set" / "images" / f"{name}.png", cells(len(name))[0])
        write_picture(tmp_path / "set" / "masks" / "2.png", ids)
        with project_of(tmp_path / "set", "segmentation") as project:
            assert (len(project.pool.numbers), project.classes) == (3, ["1", "2"])
            project.edit(brush(2, (70, 70), label="2"))
        names, masks = read_class_masks(tmp_path / "set", tmp_path / "set-labels")
        assert names == ("1", "2")
        assert np.array_equal(masks[tmp_path / "set/images/b/2.png"], ids)
        assert masks[tmp_path / "set/images/b/1.png"][70, 70] == 2

    def test_a_scans_false_event_becomes_background(self, clip, yard_frames, tmp_path):
        gpvision.scan(clip, tmp_path / "found", clips=False)
        with project_of(clip, events=tmp_path / "found") as project:
            listed = project.listed_events()
            index, event = next((k, each) for k, each in enumerate(listed) if 20 < each["box"][1] < 40)
            project.reject(project.events[index])
            assert [each["wrong"] for each in project.listed_events()] == [each is event for each in listed]
            for number, markup in project.folder.labels.items():
                background = markup.ids([]) == 0
                assert background.any()
                assert not yard_frames[number - 1][1][background].any()
            project.undo()
            assert not project.folder.labels

    def test_only_its_own_page_is_answered(self, photos):
        (photos / "secret.txt").write_text("secret")
        with serving(photos, "segmentation") as opened, requests.Session() as session:
            session.trust_env = False
            url, origin = opened.url, opened.url.rsplit("/", 2)[0]

            def status(path, method="GET", base=url, **headers):
                body = json.dumps([{"number": 1, "finish": True}]) if method == "POST" else None
                return session.request(method, base + path, headers=headers, data=body).status_code

            assert status("state") == status("pictures/1") == status("web/page.js") == 200
            assert status("state", base=f"{origin}/") == status("state", base=f"{origin}/wrong/") == 403
            assert status("state", Host="rebound.example") == 400
            assert status("edits", "POST") == status("edits", "POST", Origin="http://other.example") == 403
            assert status("pictures/1", **{"Sec-Fetch-Site": "cross-site"}) == 403
            assert status("pictures/4") == status("secret.txt") == status("web/..%2Fserver.py") == 404
            assert not opened.project.folder.labels
            assert status("edits", "POST", Origin=origin) == 200

    def test_mistakes_are_named(self, clip, photos, tmp_path):
        with project_of(photos, "segmentation") as project:
            project.edit(brush(1, (5, 5)))
            with pytest.raises(InputError, match="open in another"), project_of(photos, "segmentation"):
                pass
            with pytest.raises(InputError, match="cannot name a class"):
                project.edit(brush(1, (5, 5), label="background"))
        shutil.copytree(photos, others := tmp_path / "others")
        write_picture(others / "dish 1.png", cells(9)[0])
        for arguments, problem in (
            ((others, "segmentation", tmp_path / "photos-labels"), "labels another input"),
            ((clip, "motion", tmp_path / "photos-labels"), "labels another input"),
            ((clip, "motion", clip), "found no labels|holds pictures|names a frame|marks most"),
            ((clip, "fuzzy"), "does not offer"),
            (("rtsp://camera/secret",), "is a URL"),
        ):
            with pytest.raises(InputError, match=problem), project_of(*arguments):
                pass
