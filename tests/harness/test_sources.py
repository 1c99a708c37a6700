import hashlib
import io
import json
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import gpvision
from gpvision.cli import main
from gpvision.errors import InputError
from gpvision.harness.documents import read_yaml
from gpvision.harness.sources import archives
from gpvision.harness.sources import downloads as sources

EXPERIMENTS = Path(__file__).parents[2] / "experiments"
FILES = {"set/frames/1.txt": b"one", "set/frames/._1.txt": b"litter", "set/notes.md": b"notes"}
# digests.checksum of frames/1.txt alone. The catalogue holds such a digest, so the function may never change.
CONTENT = hashlib.sha256(b"frames/1.txt" + hashlib.sha256(b"one").digest()).hexdigest()


def packed(suffix, files):
    content = io.BytesIO()
    if suffix == ".zip":
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=content, mode="w:gz") as archive:
            for name, data in files.items():
                member = tarfile.TarInfo(name)
                if isinstance(data, str):
                    member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


class Site:
    """A server on loopback, and a catalogue whose links all point to it."""

    def __init__(self, folder, port):
        self.folder, self.port, self.catalogue = folder, port, {}

    def link(self, name, served, **changes):
        (self.folder / name).write_bytes(served)
        checksum = f"sha256:{hashlib.sha256(served).hexdigest()}"
        return {"url": f"http://127.0.0.1:{self.port}/{name}", "checksum": checksum} | changes

    def offer(self, name, paths):
        facts = {"title": "a toy", "citation": "a paper", "page": "its page", "by_hand": "unpack it"}
        self.catalogue[name] = facts | {"paths": paths}
        sources.CATALOGUE.write_text(json.dumps(self.catalogue))


@pytest.fixture
def site(tmp_path, monkeypatch):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    (tmp_path / "site").mkdir()
    monkeypatch.setattr(sources, "CATALOGUE", tmp_path / "catalogue.yaml")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GPVISION_DATA", str(tmp_path / "data"))
    with HTTPServer(("127.0.0.1", 0), partial(Quiet, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield Site(tmp_path / "site", server.server_port)
        server.shutdown()


@pytest.fixture
def held(tmp_path):
    """The data folder's files, hidden ones too, with their content."""
    root = tmp_path / "data"
    return lambda: {
        path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()
    }


@pytest.fixture
def command(capsys):
    def run(*words):
        with pytest.raises(SystemExit) as stopped:
            main(["data", *words])
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.mark.parametrize("suffix", [".zip", ".tar.gz"])
@pytest.mark.parametrize("check", [{}, {"checksum": None, "content": CONTENT}])
def test_an_archive_lands_where_the_configs_look(site, held, tmp_path, suffix, check):
    site.offer("toy", {"a/b": site.link(f"toy{suffix}", packed(suffix, FILES), take="frames/.+", **check)})
    (tmp_path / "data/a/b").mkdir(parents=True)
    assert gpvision.download("toy") == [tmp_path / "data/a/b"]
    assert held() == {"a/b/frames/1.txt": b"one"}


@pytest.mark.parametrize(
    ("name", "served", "changes", "message"),
    [
        ("x.txt", b"x", {"checksum": "md5:" + "0" * 32}, "does not match the known hash"),
        ("x.zip", packed(".zip", FILES), {"checksum": None, "content": CONTENT, "take": ".+"}, "not match"),
        ("x.zip", b"<html>Moved</html>", {"take": ".+"}, "not a zip or tar"),
        ("x.tgz", packed(".tgz", FILES)[:90], {"take": ".+"}, "damaged"),
        ("x.zip", packed(".zip", FILES), {"take": "other"}, "none of the expected files"),
        ("x.zip", packed(".zip", {"../../../escaped": b""}), {"take": ".+"}, "outside the folder"),
        ("x.tgz", packed(".tgz", {"link": "../first.txt"}), {"take": ".+"}, "none of the expected files"),
        ("x.zip", packed(".zip", {"big": bytes(2000)}), {"take": ".+"}, "more than the limit"),
        ("x.tgz", packed(".tgz", dict.fromkeys("abcdef", b"")), {"take": ".+"}, "more than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_download_leaves_nothing(site, held, monkeypatch, name, served, changes, message):
    monkeypatch.setattr(archives, "MAX_BYTES", 1000)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 5)
    site.offer("toy", {"first.txt": site.link("a.txt", b"a"), "second": site.link(name, served, **changes)})
    with pytest.raises(InputError, match=f"{name}: .*{message}.*its page"):
        gpvision.download("toy")
    assert held() == {}


def test_a_users_files_stay(site, held, tmp_path):
    site.offer("toy", {"a.txt": site.link("a.txt", b"a"), "b.txt": site.link("b.txt", b"b")})
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.txt").write_text("mine")
    with pytest.raises(InputError, match=r"a\.txt is in the way"):
        gpvision.download("toy")
    (tmp_path / "data/b.txt").write_text("mine too")
    gpvision.download("toy")
    assert held() == {"a.txt": b"mine", "b.txt": b"mine too"}


def test_a_dead_link_does_not_stop_the_others(site, held, command):
    site.offer("dead", {"dead.txt": site.link("dead.txt", b"x")})
    site.offer("manual", {"manual": None})
    site.offer("toy", {"toy.txt": site.link("toy.txt", b"toy")})
    (site.folder / "dead.txt").unlink()
    status, _, messages = command("--all")
    assert (status, held()) == (2, {"toy.txt": b"toy"})
    assert "404" in messages and "please cite a paper" in messages and "manual" not in messages
    listing = command()[1]
    assert "dead: a toy [missing]" in listing and "toy: a toy [present]" in listing


def test_mistakes_are_explained(site, command, monkeypatch, tmp_path):
    site.offer("manual", {"manual": None})
    site.offer("toy", {"toy.txt": site.link("toy.txt", b"toy")})
    assert "get it from its page" in command("manual")[2]
    assert "did you mean 'toy'" in command("toys")[2]
    monkeypatch.delenv("GPVISION_DATA")
    assert "--out" in command("toy")[2]
    assert command("toy", "--out", str(tmp_path / "other"))[0] == 0
    assert (tmp_path / "other/toy.txt").read_text() == "toy"


def test_the_catalogue_has_all_that_the_experiments_name():
    listed = [path for source in gpvision.data_sets().values() for path in source.paths]
    folders = {path.partition("/")[0] for path in listed}
    for config in EXPERIMENTS.glob("*/*.yaml"):
        for settings in filter(None, read_yaml(config)["datasets"].values()):
            for key, value in settings.items():
                for path in map(str, value if isinstance(value, list) else [value]):
                    if key == "path" or ("/" in path and path.partition("/")[0] in folders):
                        known = any(Path(each).is_relative_to(path) for each in listed)
                        assert known or (config.parent / path).exists(), f"{config}: {path}"
