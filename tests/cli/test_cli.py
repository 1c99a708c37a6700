import subprocess
import sys

import av
import pandas as pd
import pytest

from gpvision import __version__
from gpvision.cli import main
from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.bench import Comparison


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder, and return its status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        return stopped.value.code, *capsys.readouterr()

    return run


def test_help_imports_nothing_heavy():
    script = "import sys, gpvision.cli; print({'numpy', 'pandas', 'numba', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_version_needs_no_command(command):
    assert command("--version") == (0, f"gpvision {__version__}\n", "")


def test_init_writes_a_config_that_runs_and_overwrites_only_when_asked(command):
    assert command("init")[0] == 0
    status, jobs, _ = command("run experiment.yaml --dry-run --set seeds=1")
    assert (status, jobs.split()) == (
        0,
        ["street/best/0", *(f"street/paper@population={n}/0" for n in (30, 100))],
    )
    assert "experiment.yaml exists" in command("init")[2]
    assert command("init --task faces --overwrite")[0] == 0


@pytest.mark.parametrize(
    "line", ["run gone.yaml", "apply gone.gpv a.mp4 --csv c", "train gone.mp4 --out m", "list moton"]
)
def test_a_mistake_is_status_2_and_one_line(command, line):
    status, output, messages = command(line)
    assert (status, output, messages.count("\n")) == (2, "", 1)
    assert line.split()[1] in messages


def test_list_shows_parameters_with_their_defaults_and_meanings(command):
    assert "population = 30  Trees in each generation." in command("list motion")[1]
    assert "cannot be imported" not in command("list")[1]


def toy_benchmark():
    yield Comparison("gp toy", "peer", 1, 6, 2, "frames/s")


def test_bench_writes_ratios(command, monkeypatch):
    monkeypatch.setitem(registry.installed("benchmarks"), "toy", "tests.cli.test_cli:toy_benchmark")
    assert "3.00×" in command("bench toy --csv speed.csv")[1]
    assert pd.read_csv("speed.csv").to_numpy().tolist() == [["gp toy", "peer", 1, 6, 2, "frames/s", 3]]
    assert "speed.csv exists" in command("bench toy --csv speed.csv")[2]
    assert command("bench toy --csv speed.csv --overwrite")[0] == 0


def failing_benchmark():
    yield Comparison("gp toy", "peer", 2, 6000, 2, "frames/s", "one\ntwo")
    raise InputError("the second case fails")


def test_bench_prints_each_row_as_it_comes(command, monkeypatch):
    monkeypatch.setitem(registry.installed("benchmarks"), "toy", "tests.cli.test_cli:failing_benchmark")
    row = "gp toy, 2 threads: 6,000 against peer's 2 frames/s: 3,000.00×\n    one\n    two\n"
    assert command("bench toy")[:2] == (2, row)


def test_demo_ends_with_a_marked_video_and_a_report(command, tmp_path):
    assert command("demo")[0] == 0
    scores = pd.read_csv("demo/metrics.csv").query("metric == 'f_measure'").set_index("method").value
    assert scores.best > 0.9 > scores.threshold
    report = (tmp_path / "demo/report.html").read_text("utf-8")
    assert "“best” has the highest test f_measure on street" in report
    assert "data:image/png" in report
    for name in ("explorer.html", "marked.mp4", "metrics.csv"):
        assert f'href="{name}"' in report
        assert (tmp_path / "demo" / name).stat().st_size
    with av.open("demo/marked.mp4") as video:
        assert video.streams.video[0].frames == 600
    assert "marked.mp4 exists" in command("demo")[2]


@pytest.mark.parametrize(
    "line", ["apply {} m.gpv --csv c", "frames a {} --out f", "train {} --out m --labels l"]
)
@pytest.mark.parametrize("address", ["admin:hunter2@127.0.0.1/live", "./http://admin:hunter2@127.0.0.1/live"])
def test_a_misplaced_address_keeps_its_password(command, line, address):
    status, _, messages = command(line.format(address))
    assert status == 2
    assert "127.0.0.1" in messages
    assert "hunter2" not in messages


def test_train_prints_a_regressions_formula_once(command):
    pd.DataFrame({"side": range(40), "area": [n * n for n in range(40)]}).to_csv("t.csv", index=False)
    status, _, messages = command("train t.csv --task regression --method gp --out m.gpv --set generations=3")
    assert status == 0
    assert [line.split()[0] for line in messages.splitlines() if " = " in line and line[0] != " "] == ["area"]
