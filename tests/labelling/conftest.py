import pytest

from gpvision.data.pictures import write_picture
from tests.labelling.inputs import cells, yard


@pytest.fixture(autouse=True)
def own_state_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def photos(tmp_path):
    for seed in range(3):
        write_picture(tmp_path / "photos" / f"dish {seed + 1}.png", cells(seed)[0])
    return tmp_path / "photos"


@pytest.fixture(scope="session")
def yard_frames():
    return yard(0, 120)


@pytest.fixture
def clip(tmp_path, yard_frames):
    for number, (frame, _) in enumerate(yard_frames, 1):
        write_picture(tmp_path / "clip" / f"{number:04d}.png", frame)
    return tmp_path / "clip"


@pytest.fixture
def no_training(monkeypatch):
    """For tests of the labels alone."""
    from gpvision.labelling.trainer import Trainer

    monkeypatch.setattr(Trainer, "_warm_up", lambda self: None)
    monkeypatch.setattr(Trainer, "_learn", lambda self, labels: None)


@pytest.fixture
def page(browser):
    """Afterwards, check that it raised no error and asked nobody but its server."""
    context, problems = browser.new_context(viewport={"width": 1400, "height": 850}), []
    context.on("weberror", lambda error: problems.append(error.error))
    context.on(
        "request",
        lambda sent: sent.url.startswith(("http://127.0.0.1:", "about:")) or problems.append(sent.url),
    )
    yield context.new_page()
    context.close()
    assert problems == []
