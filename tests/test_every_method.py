"""What every registered method must do, on the toy data of its task."""

import pickle
from copy import deepcopy
from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config.experiment import load_config
from gpvision.harness.models import load_model, model_bytes, save_model, teams_of, with_teams

TASKS = list(registry.installed("tasks"))


def registered_methods():
    for task in TASKS:
        try:
            yield from ((task, name) for name in registry.offered(task, "methods"))
        except InputError:  # The test then fails for this task alone.
            yield task, "any"


def plain(answer):
    if isinstance(answer, pd.DataFrame | pd.Series):
        return answer.to_numpy()
    if hasattr(answer, "__dataclass_fields__"):
        return [plain(getattr(answer, field.name)) for field in fields(answer)]
    if isinstance(answer, list | tuple) or hasattr(answer, "__next__"):
        return [plain(each) for each in answer]
    return answer


def fitted_on_toy(task, name):
    kind, toy = registry.method_class(task, name), registry.task(task).toy()
    quick = {field.name: toy.settings[field.name] for field in fields(kind) if field.name in toy.settings}
    return kind.parse(quick | {"random_state": 3}).fit(*toy.training)


@pytest.mark.parametrize(("task", "name"), list(registered_methods()))
def test_fits_repeats_and_survives_saving_pickling_and_copying(task, name, tmp_path):
    def answer_of(model):
        return plain(model.predict(toy.inputs))

    def copies_of(model):
        return {"pickled": pickle.loads(pickle.dumps(model)), "copied": deepcopy(model)}

    used, unused, toy = fitted_on_toy(task, name), fitted_on_toy(task, name), registry.task(task).toy()
    answer = answer_of(used)
    assert len(answer) > 0
    models = {"used": used, "fitted again": unused, **copies_of(used)}
    models |= {f"{how} before use": copy for how, copy in copies_of(unused).items()}
    if used.saved:
        save_model(used, tmp_path / "model.gpv")
        loaded = load_model(tmp_path / "model.gpv")
        assert model_bytes(loaded) == model_bytes(unused)
        np.testing.assert_equal(answer_of(loaded), answer)
        models |= {f"loaded and {how}": copy for how, copy in copies_of(loaded).items()}
        models["given its teams anew"] = with_teams(used, teams_of(loaded))
    for how, model in models.items():
        np.testing.assert_equal(answer_of(model), answer, how)


@pytest.mark.parametrize("task", TASKS)
def test_starter_config_is_valid_or_asks_for_the_users_files(task, tmp_path):
    (tmp_path / "start.yaml").write_text(registry.task(task).starter or pytest.skip("no starter"), "utf-8")
    try:
        assert load_config(tmp_path / "start.yaml").task == task
    except InputError as error:
        assert "is not in" in str(error)
