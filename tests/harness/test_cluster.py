"""What a worker checks before it runs a job. test_faults.py has the real cluster."""

import socket
from types import SimpleNamespace

import pytest

import gpvision
from gpvision.errors import InputError
from gpvision.harness.config.experiment import load_config
from gpvision.harness.run.jobs import forget_data, run_job
from gpvision.harness.run.specs import plan_jobs
from gpvision.harness.store import digests

distributed = pytest.importorskip("distributed")

from gpvision.harness.run import cluster  # noqa: E402


@pytest.fixture
def spec(config, tmp_path, monkeypatch):
    """A job of the client's, in a process that passes for a worker."""
    worker = SimpleNamespace(address="w1", state=SimpleNamespace(nthreads=1))
    monkeypatch.setattr(distributed, "get_worker", lambda: worker)
    monkeypatch.setattr(cluster, "keep_to", lambda threads: None)
    resolved = load_config(config)
    checksums = {path: digests.checksum(path) for path in resolved.paths()}
    return plan_jobs(resolved, checksums, tmp_path / "unseen")[0]


def test_a_worker_finds_the_data_under_its_own_root_and_needs_no_run_folder(spec, tmp_path, monkeypatch):
    expected = run_job(spec)
    forget_data()
    (tmp_path / "node").mkdir()
    (tmp_path / "numbers.txt").rename(tmp_path / "node/numbers.txt")
    monkeypatch.delenv("GPVISION_DATA", raising=False)
    assert "the worker w1: numbers.txt is not in" in cluster._run_on_worker(spec).mistake
    monkeypatch.setenv("GPVISION_DATA", str(tmp_path / "node"))
    assert cluster._run_on_worker(spec).files == expected.files != {}
    assert not spec.folder.exists()


def test_a_worker_refuses_other_data_and_other_code(spec, tmp_path, monkeypatch):
    monkeypatch.setitem(digests.versions(), "numba", "0.1")
    assert "the worker has another numba" in cluster._run_on_worker(spec).mistake
    (tmp_path / "numbers.txt").write_text("9 9 9")
    cluster._verified.cache_clear()
    assert "differs from the client's" in cluster._run_on_worker(spec).mistake


def test_a_scheduler_that_does_not_answer_is_a_clear_error(config, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            gpvision.run(config, tmp_path / "run", scheduler=f"127.0.0.1:{closed.getsockname()[1]}")
