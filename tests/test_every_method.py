"""What every registered method must do, on the toy data of its task."""

from dataclasses import fields

import numpy as np
import pandas as pd
import pytest

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.config import load_config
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
def test_fits_repeats_and_survives_saving(task, name, tmp_path):
    first, second, toy = fitted_on_toy(task, name), fitted_on_toy(task, name), registry.task(task).toy()
    answer = plain(first.predict(toy.inputs))
    assert len(answer) > 0
    np.testing.assert_equal(plain(second.predict(toy.inputs)), answer)
    if first.saved:
        save_model(first, tmp_path / "model.gpv")
        loaded = load_model(tmp_path / "model.gpv")
        np.testing.assert_equal(plain(loaded.predict(toy.inputs)), answer)
        np.testing.assert_equal(plain(with_teams(first, teams_of(loaded)).predict(toy.inputs)), answer)
        assert model_bytes(loaded) == model_bytes(second)


@pytest.mark.parametrize("task", TASKS)
def test_starter_config_is_valid_or_asks_for_the_users_files(task, tmp_path):
    (tmp_path / "start.yaml").write_text(registry.task(task).starter or pytest.skip("no starter"), "utf-8")
    try:
        assert load_config(tmp_path / "start.yaml").task == task
    except InputError as error:
        assert "is not in" in str(error)
