import pytest

import gpvision
from gpvision.data.labels.formats import files_around
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.run import code
from gpvision.harness.store import digests


def test_runs_and_hidden_files_beside_the_data_are_no_change_of_data(config, tmp_path):
    before = digests.checksum(tmp_path)
    gpvision.run(config, tmp_path / "results/run")
    (tmp_path / ".DS_Store").write_text("noise")
    assert digests.checksum(tmp_path) == before
    (tmp_path / "results/more.txt").touch()
    assert digests.checksum(tmp_path) != before


def test_an_edit_to_what_a_lone_module_imports_is_noticed(config, tmp_path, monkeypatch):
    imports = "from lone_helper import SCALE\nfrom tests.harness.guessing import Guessing"
    (tmp_path / "lone_plugin.py").write_text(f"{imports}\nclass Lone(Guessing): ...")
    (tmp_path / "lone_helper.py").write_text("SCALE = 1")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(registry.installed("tasks"), "lone", "lone_plugin:Lone")
    gpvision.run(config, tmp_path / "run", ["task=lone"])
    (tmp_path / "lone_helper.py").write_text("SCALE = 2")
    with pytest.raises(InputError, match="lone_plugin has changed"):
        gpvision.run(config, tmp_path / "run", ["task=lone"])
    assert len(gpvision.run(config, tmp_path / "unconcerned").metrics) == 4


def test_class_names_above_the_labels_belong_to_the_data(tmp_path):
    labels = tmp_path / "deep/down/set/labels/train"
    labels.mkdir(parents=True)
    (tmp_path / "deep/down/set/classes.txt").write_text("car")
    assert files_around(labels) == [tmp_path / "deep/down/set/classes.txt"]


def test_a_plugin_reaches_no_other():
    for name in ("motion", "rainfall"):
        assert code.units_of([f"gpvision.plugins.{name}.task"]) == ["gpvision", f"gpvision.plugins.{name}"]
    (root,) = code._places("gpvision")
    core = {file.relative_to(root).parts[0] for file in code._files_of("gpvision", root)}
    assert {"gp", "data", "jit.py"} <= core
    assert "plugins" not in core


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("lazily", "def later():\n    from gpvision.plugins.rainfall.days import Days"),
        ("by_string", "methods = {'gp': 'gpvision.plugins.rainfall.evolved:Evolved'}"),
        ("by_name", "registry.method_class('rainfall', 'gp')"),
        ("unseen", "registry.task(chosen)"),
        ("from_the_top", "import gpvision"),
    ],
)
def test_a_plugin_that_code_can_reach_counts(name, line, tmp_path, monkeypatch):
    (tmp_path / f"reaching_{name}.py").write_text(line)
    monkeypatch.syspath_prepend(tmp_path)
    assert "gpvision.plugins.rainfall" in code.units_of([f"reaching_{name}"])
