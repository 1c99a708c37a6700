import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import gpvision
from gpvision.plugins.prototypes.methods.streams import LastLabel, WindowNeighbours
from gpvision.plugins.prototypes.methods.temporal import TemporalWObjects
from gpvision.plugins.prototypes.protocols import follow_stream
from gpvision.plugins.prototypes.rows import Rows

X = np.random.default_rng(0).normal(size=(1500, 2))
ANGLES = np.arange(len(X)) / 150
TURNING = (X[:, 0] * np.cos(ANGLES) + X[:, 1] * np.sin(ANGLES) > 0).astype(int)


def test_the_window_is_knn_on_the_latest_rows():
    ours = WindowNeighbours(memory=100, k=3, standardise=False).fit(X[:1030], TURNING[:1030])
    theirs = KNeighborsClassifier(3).fit(X[930:1030], TURNING[930:1030])
    assert list(ours.predict(X)) == list(theirs.predict(X))


def test_each_row_is_tested_before_it_is_learnt():
    right = follow_stream(LastLabel(), Rows(pd.DataFrame(X[:6]), np.array(list("aabbab"))), 0.4)
    assert right.to_dict() == {3: False, 4: True, 5: False, 6: False}


def test_temporal_w_objects_follow_drift_better_than_a_window_of_their_size():
    rows, temporal = Rows(pd.DataFrame(X), TURNING), TemporalWObjects(memory=200)
    window = follow_stream(WindowNeighbours(memory=200), rows, 0.2).mean()
    assert follow_stream(temporal, rows, 0.2).mean() > window + 0.03
    assert temporal.kept_ <= 200


def test_a_row_merges_into_a_faded_object_and_the_lightest_makes_room():
    model = TemporalWObjects(memory=2, half_lives=(1,), standardise=False)
    model.fit([[0.0], [10.0], [1.0]], ["a", "b", "a"])
    np.testing.assert_allclose(model.values_.ravel(), [0.8, 10])
    np.testing.assert_allclose(model.weights_, [[1.25, 0.5]])
    model.partial_fit([[20.0]], ["A new class"])
    assert list(model.predict([[1.0], [19.0]])) == ["a", "A new class"]
    np.testing.assert_allclose(model.values_.ravel(), [0.8, 20])


@pytest.mark.parametrize("kind", [TemporalWObjects, WindowNeighbours])
def test_a_saved_model_goes_on_learning_as_if_it_had_never_stopped(kind, tmp_path):
    gpvision.save(kind(memory=50).fit(X[:300], TURNING[:300]), tmp_path / "model.gpv")
    resumed = gpvision.load(tmp_path / "model.gpv").partial_fit(X[300:500], TURNING[300:500])
    np.testing.assert_equal(resumed.state(), kind(memory=50).fit(X[:500], TURNING[:500]).state())
