"""A run's folder after damage, after a user's edits, and on a file system without locks."""

import errno
import os
import shutil

import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.harness.run.sharing import Memo, sharing_folder

GRAIN = {
    "task": "fuzzy",
    "datasets": {"grain": {}},
    "methods": {"gp": {"population": 20, "generations": 2, "team_size": 1}},
    "seeds": 2,
}
DAMAGES = {
    "empty": lambda content: b"",
    "cut": lambda content: content[: len(content) // 2],
    "changed": lambda content: content.replace(b"0.", b"1.").replace(b"\0", b"\1"),
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return gpvision.run(GRAIN, tmp_path_factory.mktemp("whole")).folder


@pytest.mark.parametrize(
    ("path", "damage"),
    [
        ("history/grain/gp/1.csv", "empty"),
        ("history/grain/gp/1.csv", "cut"),
        ("models/grain/gp/1.gpv", "empty"),
        ("figures/grain/gp/0-1.png", "changed"),
        ("jobs/grain/gp/1.json", "changed"),
        ("run.json", "empty"),
    ],
)
def test_a_damaged_file_is_made_again(whole, tmp_path, path, damage):
    folder = shutil.copytree(whole, tmp_path / "run")
    (folder / path).write_bytes(DAMAGES[damage]((whole / path).read_bytes()))
    gpvision.run(GRAIN, folder)
    for name in {path, "metrics.csv", "report.html"} - {"jobs/grain/gp/1.json"}:
        assert (folder / name).read_bytes() == (whole / name).read_bytes()


@pytest.mark.parametrize("record", ["", "[1]", '{"key": "1"}'])
def test_a_record_that_is_none_is_made_again(config, tmp_path, record):
    metrics = gpvision.run(config, tmp_path / "run").metrics
    (tmp_path / "run/jobs/few/guess@noise=2/0.json").write_text(record)
    assert gpvision.run(config, tmp_path / "run").metrics.equals(metrics)


def test_reading_a_damaged_history_names_it(whole, tmp_path):
    history = shutil.copytree(whole, tmp_path / "run") / "history/grain/gp/1.csv"
    history.write_bytes(DAMAGES["cut"](history.read_bytes()))
    with pytest.raises(InputError, match=r"1\.csv is damaged; run the config again"):
        gpvision.Run(tmp_path / "run").histories()


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_config_that_is_run_is_left_as_it_is(config, tmp_path, link):
    own = gpvision.run(config, tmp_path / "run").folder / "config.yaml"
    own.write_text(text := "# Mine.\n" + own.read_text())
    if link:
        link(own, tmp_path / "alias.yaml")
    run = gpvision.run(tmp_path / "alias.yaml" if link else own, own.parent, ["seeds=1"])
    assert (own.read_text(), run.config["seeds"]) == (text, [0])


def test_an_edited_config_is_moved_aside_and_no_other(config, tmp_path):
    own = gpvision.run(config, tmp_path / "run").folder / "config.yaml"
    gpvision.run(config, own.parent)
    assert not (own.parent / "superseded").exists()
    own.write_text(text := "# Mine.\n" + own.read_text())
    gpvision.run(config, own.parent)
    assert [path.read_text() for path in own.parent.glob("superseded/*/config.yaml")] == [text]


def test_a_summary_that_is_an_input_is_not_replaced(config, tmp_path):
    metrics = gpvision.run(config, tmp_path / "run").folder / "metrics.csv"
    with pytest.raises(InputError, match=r"metrics\.csv is an input"):
        gpvision.run(config, metrics.parent, {"datasets.few.path": str(metrics)})


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_serves(config, tmp_path, monkeypatch, caplog, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    gpvision.run(config, tmp_path / "run")
    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    assert len(gpvision.run(config, tmp_path / "run", ["seeds=3"]).metrics) == 6
    assert "has no locks" in caplog.text
    with sharing_folder() as folder:
        assert [Memo(folder).get("key", lambda value=value: value) for value in (1, 2)] == [1, 1]
