"""The page: its keys, its history, and what a reload, a second tab or a killed server does to the labels."""

import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect

from gpvision.data.class_masks import UNLABELLED, read_class_masks
from gpvision.labelling.command import serving
from tests.labelling.user import PATIENCE, User

pytestmark = pytest.mark.usefixtures("no_training")


def saved(photos, name="dish 1.png"):
    """As `train` reads it."""
    return read_class_masks(photos, photos.with_name("photos-labels")).masks[photos / name]


@pytest.fixture
def user(page, photos):
    with serving(photos, "segmentation") as opened:
        user = User(page, f"{opened.url}#picture=1")
        user.url = opened.url
        yield user


def test_a_reload_and_back_keep_the_picture_and_its_labels(user, photos):
    user.drag((20, 20), (60, 20))
    user.page.reload()
    user.settle()
    assert user.objects("labelled", (128, 128))[0][20, 20:60].all()

    user.press("#skip")
    assert user.number != 1
    expect(user.page.locator("#marks .labelled")).to_have_count(0)
    user.page.go_back()
    expect(user.page.locator("#place")).to_have_text("Picture 1: dish 1 · partly labelled")
    expect(user.page.locator("#marks .labelled")).to_have_count(1)

    user.page.keyboard.press("z")
    expect(user.page.locator("#marks .labelled")).to_have_count(0)
    assert not list(photos.with_name("photos-labels").glob("*.json"))
    user.page.keyboard.press("y")
    expect(user.page.locator("#marks .labelled")).to_have_count(1)
    assert saved(photos)[20, 40] == 1
    assert saved(photos)[40, 40] == UNLABELLED


def test_two_tabs_add_to_each_other(user, photos):
    other = User(user.page.context.new_page(), user.page.url)
    user.drag((20, 20), (60, 20))
    other.drag((20, 90), (60, 90))
    for each in (user, other):
        expect(each.page.locator("#marks .labelled")).to_have_count(2)
    assert saved(photos)[[20, 90], 40].tolist() == [1, 1]


def test_the_keyboard_is_enough_and_keeps_its_focus(user, photos):
    page = user.page
    for key in ["c", *"<b>x", "Enter", "ArrowUp", " ", *["ArrowRight"] * 8, " "]:
        page.keyboard.press(key)
    expect(page.locator("#marks .labelled")).to_have_attribute("aria-label", "labelled <b>x")
    expect(page.locator("#classes button").last).to_have_text("<b>x 2")

    page.keyboard.press("j")
    page.keyboard.press("1")
    page.keyboard.press("a")
    expect(page.locator("#marks [aria-label='labelled object']")).to_be_focused()
    page.keyboard.press("Enter")
    user.settle()
    assert set(np.unique(saved(photos))) == {0, 1}

    thumbnail = page.locator("#labelled button")
    thumbnail.focus()
    page.keyboard.press("Enter")
    expect(page.locator("#place")).to_contain_text("dish 1 · finished")
    expect(thumbnail).to_be_focused()
    page.keyboard.press("j")
    page.keyboard.press("r")
    expect(page.locator("#marks .labelled")).to_have_count(0)


def test_it_fits_a_narrow_window(user):
    user.page.set_viewport_size({"width": 390, "height": 800})
    expect(user.page.locator("#canvas")).to_be_in_viewport(ratio=1)
    assert user.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_page_of_another_origin_gets_nothing_even_with_the_token(user, photos, tmp_path):
    (tmp_path / "index.html").write_text("<title>Another site</title>")
    other = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=other.serve_forever, args=[0.05], daemon=True).start()
    page = user.page.context.new_page()
    page.goto(f"http://127.0.0.1:{other.server_port}/")
    attempts = """async url => {
        const body = JSON.stringify([{number: 1, finish: true}]);
        await fetch(url + "edits", {method: "POST", mode: "no-cors", body}).catch(() => {});
        const image = Object.assign(new Image(), {src: url + "pictures/1"});
        const tries = [fetch(url + "state"), image.decode()];
        return (await Promise.allSettled(tries)).map(each => each.status);
    }"""
    assert page.evaluate(attempts, user.url) == ["rejected", "rejected"]
    assert not list(photos.with_name("photos-labels").glob("*.json"))
    other.shutdown()
    other.server_close()

    assert user.page.evaluate(attempts, user.url) == ["fulfilled", "fulfilled"]
    assert list(photos.with_name("photos-labels").glob("*.json"))


def test_a_killed_server_loses_nothing(page, photos):
    def start():
        command = [sys.executable, "-c", "from gpvision.cli import main; main()", "label", photos]
        server = subprocess.Popen(
            [*command, "--task=segmentation", "--no-browser"], stderr=subprocess.PIPE, text=True
        )
        servers.append(server)
        return next(found[0] for line in server.stderr if (found := re.search(r"http://\S+", line)))

    servers = []
    try:
        user = User(page, f"{(url := start())}#picture=1")
        user.drag((20, 20), (60, 20))
        user.settle()
        servers[0].kill()
        servers[0].wait()
        assert saved(photos)[20, 40] == 1

        user.drag((20, 90), (60, 90))
        expect(page.locator("#saving")).to_contain_text("This browser keeps 1 change")
        page.goto("about:blank")
        assert start() == url
        page.go_back()
        expect(page.locator("#marks .labelled")).to_have_count(2, timeout=PATIENCE)
        user.expect_saved()
        assert saved(photos)[[20, 90], 40].tolist() == [1, 1]
    finally:
        for server in servers:
            server.kill()
            server.communicate()
