"""The page's words and figures, against what the model really does."""

import numpy as np
import pandas as pd
import pytest

import gpvision
from gpvision.data.pictures import read_picture
from gpvision.explore.scales import usual_range
from gpvision.metrics import Confusion
from gpvision.plugins.motion.cues import MEANINGS, cue_graph
from gpvision.vision.filters.trees import Call, in_words
from gpvision.vision.planes.graph import Graph
from gpvision.vision.planes.wording import PlaneWording
from tests.explore.conftest import model_data, team_data


@pytest.mark.parametrize(
    ("operations", "words"),
    [
        ("halve halve halve avg", "averaged over 24 pixels"),
        ("avg avg", "averaged over 5 pixels"),
        ("halve max", "highest within 6 pixels"),
        ("halve avg left", "averaged over 6 pixels, 4 pixels to the left"),
    ],
)
def test_a_plane_is_told_from_its_operations(operations, words):
    graph = Graph()
    name = graph.apply(operations, graph.map("odd_grey", f"{graph.channel('grey', 29, 150, 77)} / 128"))
    assert PlaneWording(graph, MEANINGS).meaning(name).label == f"unusual brightness, {words}"
    assert PlaneWording(graph, {}).meaning(name) == (f"odd grey, {words}", "It is grey ÷ 128.")


def test_every_cue_of_the_motion_detector_has_its_own_words():
    graph = cue_graph()
    wording, known = PlaneWording(graph, MEANINGS), tuple(label for label, _ in MEANINGS.values())
    for decision in graph.names_of("decide"):
        labels = [wording.meaning(name).label for name in graph[decision].inputs[2:]]
        assert [label for label in labels if not label.startswith(known)] == []
        assert len(set(labels)) == len(set(graph[decision].inputs[2:]))


def test_a_filter_is_told_from_its_tree():
    tree = Call("sub", (Call("blur", (Call("abs", ("grey",)), 2.0)), "red"))
    assert in_words(tree, {"grey": "brightness"}) == "(brightness → its absolute value → blurred by 2) − red"


def test_an_outlier_does_not_flatten_a_scale():
    values = np.append(np.linspace(0, 1, 999), [1e9, -np.inf, np.nan])
    assert usual_range(values) == pytest.approx((0, 1), abs=0.03)
    assert usual_range(np.append(np.zeros(990), [1] * 9 + [1e9])) == (0, 1)


def test_the_error_is_the_detectors_own_and_each_team_has_its_thresholds(detector, clip):
    shown = model_data(gpvision.explorer(detector, on=clip / "frames", labels=clip / "masks"))
    masks, counts = list(detector.predict(clip / "frames")), Confusion()
    for number in (int(frame["caption"].split()[1]) for frame in shown["frames"]):
        truth = read_picture(clip / f"masks/{number}.png", grey=True)
        counts = counts.plus(Confusion.of(truth[truth % 255 == 0], masks[number - 1][truth % 255 == 0]))
    assert counts.tp > 0
    for part in (shown, *team_data(shown)):
        scores = part["evaluation"]["results"][0]["scores"]
        assert scores["F-measure"] == pytest.approx(counts.f_measure, abs=1e-3)
    scout, coarse, _ = team_data(shown)
    assert scout["thresholds"] == [-2.4] and scout["outcomes"] == ["static", "passed on to coarse"]
    assert coarse["outcomes"] == ["static", "passed on to fine", "moving"]
    assert "scout" in shown["stages"][2]["reads"]


def test_a_tables_mistakes_come_with_their_rows_and_in_its_units(tmp_path):
    rods = pd.DataFrame({"length": np.arange(1000, 5000, 100), "metal": ["iron", "tin"] * 20})
    rods.assign(mass=rods.length / 10).to_csv(tmp_path / "rods.csv", index=False)
    quick = ["population=30", "generations=3"]
    gpvision.train(tmp_path / "rods.csv", tmp_path / "m.gpv", task="regression", overrides=quick)
    rods.assign(mass=rods.length / 10 + 9000 * (rods.index == 7)).to_csv(tmp_path / "rods.csv", index=False)
    evaluation = model_data(gpvision.explorer(tmp_path / "m.gpv", on=tmp_path / "rods.csv"))["evaluation"]
    worst = evaluation["cases"][str(evaluation["results"][0]["answers"][0][0])]
    assert evaluation["columns"] == ["length", "metal"]
    assert worst == {"name": "row 9", "truth": "9170", "values": ["1700", "tin"]}
