"""The package as a user gets it: built from a clone, installed elsewhere, and read-only."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pandas as pd
import pytest
from uv import find_uv_bin

from tests.docs import stand_ins

ROOT = Path(__file__).parents[1]
UV = find_uv_bin()


def output_of(*command, **options):
    finished = subprocess.run(command, capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def contents_of(package):
    return {path.relative_to(package): path.read_bytes() for path in package.rglob("*") if path.is_file()}


def stamps_of(folder):
    return {path: path.lstat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree without its ignored files, as a stale egg-info hides what a build omits."""
    folder = tmp_path_factory.mktemp("clone")
    git = ("git", "--git-dir", folder / ".git", "-c", "user.name=test", "-c", "user.email=test@example.org")
    output_of("git", "init", folder)
    output_of(*git, "--work-tree", ROOT, "add", "--all", cwd=ROOT)
    output_of(*git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Snapshot", cwd=folder)
    output_of(*git, "restore", ".", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone):
    """uv builds the sdist, and then the wheel from that."""
    output_of(UV, "build", "--python", sys.executable, cwd=clone)
    (built,) = clone.glob("dist/*.whl")
    return built


@pytest.fixture
def environment(wheel):
    with TemporaryDirectory() as name:
        folder = Path(name) / "environment"
        output_of(UV, "venv", "--python", sys.executable, folder)
        # Copied, since a hard link would share its permissions with uv's cache.
        output_of(UV, "pip", "install", "--python", folder, "--link-mode", "copy", wheel, cwd=name)
        output_of("chmod", "-R", "a-w", folder)
        yield folder


def test_the_commands_work_from_a_read_only_install(environment, tmp_path):
    home, before = tmp_path / "home", stamps_of(environment)
    # Root may write anywhere, so Python's own bytecode is sent elsewhere, and the rest is checked below.
    variables = {"PATH": os.defpath, "HOME": str(home), "PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
    variables |= {name: value for name, value in os.environ.items() if name.endswith("_NUM_THREADS")}

    def call(program, *arguments):
        return output_of(environment / "bin" / program, *arguments, cwd=tmp_path, env=variables)

    stand_ins.street(tmp_path)
    for line in (
        "init",
        "run experiment.yaml --out run --set seeds=1 --set datasets.street.length=200"
        " --set methods.best.generations=5 --set methods.paper.generations=5",
        "train street.mp4 --labels labels --out street.gpv --set generations=5",
        "explore street.gpv --on later.mp4 --out street.html",
        "apply street.gpv later.mp4 --video marked.mp4 --csv boxes.csv",
        "tables ranking --jobs 1 --set seeds=1 --set methods.gp.generations=2",
    ):
        call("gpvision", *line.split())

    scores = pd.read_csv(tmp_path / "run/metrics.csv").query("metric == 'f_measure'")
    assert scores.set_index("method").value.best > 0.8
    assert len(pd.read_csv(tmp_path / "boxes.csv")) > 0
    assert pd.read_csv(tmp_path / "results/ranking-candidates.csv").seeds.tolist() == [1, 1, 1]
    assert all((tmp_path / name).stat().st_size for name in ("marked.mp4", "street.html"))
    # The bench extra holds the other tests' environment to OpenCV 4.
    assert int(call("python", "-c", "import cv2; print(cv2.getVersionMajor())")) >= 5
    assert any(home.rglob("*.nbc"))
    assert stamps_of(environment) == before


def test_the_wheel_is_whole_and_a_git_url_installs_the_same(clone, wheel, tmp_path):
    with ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "wheel")
    install = (UV, "pip", "install", "--python", sys.executable, "--no-deps", "--target", tmp_path / "git")
    output_of(*install, f"git+{clone.as_uri()}", cwd=tmp_path)
    shipped = contents_of(tmp_path / "wheel/gpvision")
    assert contents_of(clone / "gpvision").keys() - shipped.keys() == set()
    configs = {path.relative_to(clone) for path in clone.glob("experiments/*/*.yaml")}
    assert configs - shipped.keys() == set()
    assert contents_of(tmp_path / "git/gpvision") == shipped
