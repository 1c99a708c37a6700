"""What holds for every method of the task."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

from gpvision import InputError
from gpvision.harness import registry
from gpvision.plugins.prototypes.task import PrototypesTask

QUICK = {"gp": {"population": 30, "generations": 3, "team_size": 2, "threads": 1}, "best": {"steps": 5}}
# What a table of a few dozen rows needs in order to be learnt at all.
ROOMY = {"random": {"keep": 0.5}}
NAMES = list(PrototypesTask.methods)


def new(name):
    return registry.method_class("prototypes", name)(**QUICK.get(name, {}), **ROOMY.get(name, {}))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", NAMES)
def test_passes_scikit_learns_checks(name):
    results = check_estimator(new(name), on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", [name for name in NAMES if name != "last-label"])
def test_duplicates_ties_a_constant_column_and_a_class_of_one(name):
    rows = [(x, y, 0.1, "left" if x < 3 else "right") for x in range(6) for y in range(6)] * 3
    rows += [(0, 0, 0.1, "right"), (20, 20, 0.1, "alone")]
    X, y = np.array([row[:3] for row in rows]), np.array([row[3] for row in rows])
    model = new(name).fit(X, y)
    assert list(model.predict([[0, 2, 0.1], [5, 3, 0.1]])) == ["left", "right"]
    assert model.predict([[1e30, -1e30, 7]])[0] in model.classes_
    if hasattr(model, "fit_resample"):
        assert model.predict([[20, 20, 0.1]]) == ["alone"]
        assert model.weights_.sum() == len(y)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name", [name for name in NAMES if name not in ("last-label", "gmdh", "random", "best")]
)
def test_rows_that_are_all_equal_go_to_the_majority(name):
    assert new(name).fit(np.ones((5, 2)), [0, 1, 1, 1, 1]).predict([[1, 1]]) == [1]


@pytest.mark.parametrize("name", NAMES)
def test_a_bad_parameter_is_named_when_fitting(name):
    with pytest.raises(InputError, match="standardise"):
        clone(new(name)).set_params(standardise="yes").fit([[0], [1]], [0, 1])
