"""The scanning kernels, against the slow and obvious way."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import rankdata

from gpvision.gp import Language, Program, Team
from gpvision.plugins.faces.methods.equalising import MASK, preprocessed
from gpvision.plugins.faces.methods.paper import PaperNetwork
from gpvision.plugins.faces.task import FacesTask
from gpvision.vision.windows.integral import CascadeJudge, CascadeStage, standardised

LANGUAGE = Language(("sub", "max", "abs", "AVG"), (20, 20), fixed_corners=True)


def windows_of(tile, stride):
    windows = sliding_window_view(tile, (20, 20))[::stride, ::stride]
    return windows.reshape(-1, 20, 20).astype(np.float32), windows.shape[:2]


def team(*texts):
    programs = [Program.parse(text, LANGUAGE) for text in texts]
    return Team(programs, [(-0.5, 0.8)] * len(texts), np.arange(1, len(texts) + 1)[:, None], [0.1])


@pytest.mark.parametrize("stride", [1, 2, 3])
def test_the_cascade_scores_as_the_engine_does(stride):
    tile = np.random.default_rng(0).integers(0, 256, (101, 118), np.uint8)
    stages = [
        CascadeStage(team("sub(AVG(3, 4, 9, 6), AVG(19, 19, 0, 12))", "abs(Att[399])"), 1.2),
        CascadeStage(team("max(Att[21], AVG(0, 19, 19, 19))", "-0.25"), -0.2),
    ]
    windows, shape = windows_of(tile, stride)
    first, last = (stage.team(standardised(windows))[:, 0] - stage.threshold for stage in stages)
    scores = CascadeJudge(stages)(tile, stride)
    clear = np.abs(first) > 1e-3
    assert scores.shape == shape
    assert 0.1 < (scores > 0).mean() < 0.9
    np.testing.assert_allclose(scores.ravel()[clear], np.where(first > 0, last.clip(0), 0)[clear], atol=1e-4)


def test_blank_windows_never_pass_even_where_the_sums_wrap_around():
    tile = np.full((400, 400), 255, np.uint8)
    tile[-1, -1] = 0
    assert np.argwhere(CascadeJudge([])(tile, 2) > 0).tolist() == [[190, 190]]


def test_preprocessing_ranks_the_pixels_and_masks_the_corners():
    windows = np.random.default_rng(0).integers(90, 120, (4, 20, 20))
    ranks = rankdata(windows.reshape(4, -1), axis=1).reshape(4, 20, 20)
    np.testing.assert_allclose(preprocessed(windows), (2 * ranks - 401) / 400 * MASK, atol=1e-6)
    assert (MASK == 0).sum() == 40


@pytest.mark.parametrize("stride", [1, 3])
def test_the_papers_883_weights_scan_as_they_were_trained(stride):
    toy = FacesTask().toy()
    model = PaperNetwork(faces=50, non_faces=50, epochs=5).fit(*toy.training)
    tile = np.ascontiguousarray(toy.inputs[0][:50, :61])
    assert model.network_.links().sum() == 883
    expected = model.network_(preprocessed(windows_of(tile, stride)[0]))
    np.testing.assert_allclose(model._judge()(tile, stride).ravel(), expected[:, 0], atol=1e-4)
