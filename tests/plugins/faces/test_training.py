import numpy as np
import pytest

from gpvision.errors import InputError
from gpvision.gp import evolve_team
from gpvision.harness.requests import TrainRequest
from gpvision.plugins.faces.data import toy
from gpvision.plugins.faces.data.folders import FaceFolders
from gpvision.plugins.faces.methods.evolved import FaceCascade
from gpvision.plugins.faces.methods.template import MeanFace
from gpvision.plugins.faces.task import FacesTask
from gpvision.vision.windows import cascade


def test_train_scores_on_held_out_photos_and_then_learns_from_all(folders, tmp_path):
    seen = []

    class Spy(MeanFace):
        def fit(self, examples):
            seen.append((len(examples.positives), len(examples.scenery)))
            return super().fit(examples)

    _, scores = FacesTask().train(Spy, TrainRequest((str(folders / "training"),), tmp_path / "m.gpv"))
    assert seen == [(40, 20), (50, 25)]
    assert scores["detection_rate"] >= 0.8


def test_fit_chooses_the_threshold_and_score_reads_the_test_photos(folders):
    dataset = FaceFolders(
        path=folders / "test", validation=folders / "validation", faces=(folders / "training",)
    )
    task, data = FacesTask(), dataset.load()
    model = task.fit(MeanFace, data, dataset)
    assert model.threshold is not None
    assert task.score(model, data, dataset) == task.evaluate(model, str(folders / "test"), None, ())


def test_the_stages_share_max_nodes():
    model = FaceCascade(
        stages=3, max_nodes=24, population=40, generations=4, stage_cases=400, mining_megapixels=0.1
    )
    sizes = [team.size for team in model.fit(toy.examples(np.random.default_rng(0))).state()["stages"]]
    assert len(sizes) == 3
    assert sum(sizes) <= 24
    with pytest.raises(InputError, match="raise max_nodes"):
        FaceCascade.parse({"stages": 3, "max_nodes": 2})


def test_the_stages_share_max_seconds(monkeypatch):
    allowed = []

    def evolve_and_note(cases, truth, settings, **options):
        allowed.append(settings.max_seconds)
        return evolve_team(cases, truth, settings, **options)

    monkeypatch.setattr(cascade, "evolve_team", evolve_and_note)
    quick = {"population": 40, "generations": 4, "stage_cases": 400, "mining_megapixels": 0.1}
    FaceCascade(stages=2, max_seconds=900, **quick).fit(toy.examples(np.random.default_rng(0)))
    # The first has a third of the trees, and ends long before its time.
    assert 280 < allowed[0] < 300
    assert 840 < allowed[1] < 900
