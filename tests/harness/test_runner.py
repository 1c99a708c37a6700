import json

import pandas as pd
import pytest
from filelock import FileLock

import gpvision
from gpvision.errors import InputError
from gpvision.harness.run import runner
from gpvision.harness.store import digests


@pytest.fixture
def ran(monkeypatch):
    """The names of the jobs that really ran."""
    names, run_job = [], runner.run_job
    monkeypatch.setattr(runner, "run_job", lambda spec: names.append(spec.name) or run_job(spec))
    return names


def test_the_run_folder(config, tmp_path):
    out = gpvision.run(config, tmp_path / "run").folder
    metrics = pd.read_csv(out / "metrics.csv")
    assert list(metrics) == ["dataset", "method", "seed", "split", "metric", "value"]
    for row in metrics.itertuples():
        assert abs(
            gpvision.load(out / f"models/few/{row.method}/{row.seed}.gpv").predict(1)[0] - 3
        ) == pytest.approx(row.value, 1e-12)
    assert pd.read_csv(out / "params.csv").noise.tolist() == [0.001, 2]
    assert list(json.loads((out / "run.json").read_text())["checksums"]) == [str(tmp_path / "numbers.txt")]
    again = gpvision.run(out / "config.yaml", tmp_path / "again").folder
    for name in ("metrics.csv", "report.html", "models/few/guess@noise=2/1.gpv"):
        assert (again / name).read_bytes() == (out / name).read_bytes()


def test_more_seeds_run_only_the_new_jobs(config, tmp_path, ran):
    gpvision.run(config, tmp_path / "run")
    ran.clear()
    assert len(gpvision.run(config, tmp_path / "run", ["seeds=3"]).metrics) == 6
    assert ran == ["few/guess@noise=0.001/2", "few/guess@noise=2/2"]


@pytest.mark.parametrize("change", ["setting", "data"])
def test_a_change_reruns_the_jobs_and_keeps_the_earlier_results(config, tmp_path, ran, caplog, change):
    earlier = gpvision.run(config, tmp_path / "run").models()["few/guess@noise=2/0"].read_bytes()
    if change == "data":
        (tmp_path / "numbers.txt").write_text("1 2 7")
    gpvision.run(config, tmp_path / "run", ["methods.guess.note=new"] if change == "setting" else [])
    assert len(ran) == 8
    assert earlier in [path.read_bytes() for path in (tmp_path / "run/superseded").rglob("*.gpv")]
    assert "4 earlier results" in caplog.text


@pytest.mark.parametrize(
    ("fault", "error"),
    [("user", InputError), ("bug", runner.JobsCrashedError), ("exit", runner.JobsCrashedError)],
)
def test_one_failing_job_does_not_stop_the_others(config, tmp_path, fault, error):
    with pytest.raises(error) as raised:
        gpvision.run(config, tmp_path / "run", {"methods.bad": {"method": "guess", "fails": fault}})
    assert "\n" not in str(raised.value)
    assert len(pd.read_csv(tmp_path / "run/metrics.csv")) == 4
    assert "2 jobs failed" in (tmp_path / "run/report.html").read_text()


def test_a_folder_that_is_busy_or_foreign_is_refused(config, tmp_path):
    with pytest.raises(InputError, match="not a run folder"):
        gpvision.run(config, tmp_path)
    with FileLock(tmp_path / "run/.lock"), pytest.raises(InputError, match="another run"):
        gpvision.run(config, tmp_path / "run")


def test_users_text_stays_text(config, tmp_path):
    out = gpvision.run(
        config, tmp_path / "run", {"title": "<script>x</script>", "methods.guess.note": "=1+1"}
    ).folder
    assert "<script>" not in (out / "report.html").read_text()
    assert pd.read_csv(out / "params.csv").note[0] == "'=1+1"


def test_processes_give_the_same_results(tmp_path):
    ball = {"kind": "scene", "length": 30, "scene": "ball", "protocol": "cutouts"}
    config = {
        "task": "motion",
        "seeds": 2,
        "datasets": {"ball": ball, "pixels": ball | {"protocol": "few-labels"}},
        "methods": {"paper": {"generations": 2}},
    }
    alone, shared = (gpvision.run(config, tmp_path / str(jobs), jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(*(run.metrics.query("metric != 'fps'") for run in (alone, shared)))
    assert {"generation", "best_loss", "mean_size"} < set(shared.histories())


def test_a_setting_that_returns_finds_its_results_again(config, tmp_path, ran):
    first = gpvision.run(config, tmp_path / "run").metrics
    gpvision.run(config, tmp_path / "run", ["methods.guess.note=new"])
    ran.clear()
    pd.testing.assert_frame_equal(gpvision.run(config, tmp_path / "run").metrics, first)
    assert not ran


def test_results_that_leave_the_config_are_kept_and_named(config, tmp_path, caplog):
    earlier = (gpvision.run(config, tmp_path / "run").folder / "metrics.csv").read_bytes()
    assert len(gpvision.run(config, tmp_path / "run", ["seeds=1"]).metrics) == 2
    assert [path.read_bytes() for path in tmp_path.glob("run/superseded/*/metrics.csv")] == [earlier]
    assert "2 earlier results are not in this config" in caplog.text


def test_data_that_moves_is_reused_and_a_new_version_is_not(config, tmp_path, ran, monkeypatch):
    gpvision.run(config, tmp_path / "run")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "numbers.txt").rename(tmp_path / "elsewhere/numbers.txt")
    monkeypatch.setenv("GPVISION_DATA", str(tmp_path / "elsewhere"))
    gpvision.run(config, tmp_path / "run")
    assert len(ran) == 4
    monkeypatch.setitem(digests.versions(), "numpy", "0.1")
    gpvision.run(config, tmp_path / "run")
    assert len(ran) == 8
