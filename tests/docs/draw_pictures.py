"""Follow the tutorials with the real defaults, and keep what they show in docs/images. `make pictures` runs this.

It prints what the commands print, against which to check the tutorials' text.
"""

import contextlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from playwright.sync_api import expect, sync_playwright

from gpvision import open_clip, read_picture
from tests.docs.stand_ins import ROOT
from tests.docs.test_examples import blocks_of

IMAGES = ROOT / "docs/images"


def follow(page):
    for block in (block for block in blocks_of(page) if block.runs):
        if block.file:
            Path(block.file).write_text(block.text, "utf-8")
        elif block.language == "python":
            subprocess.run([sys.executable, "-c", block.text], check=True)
        else:
            for words in block.commands():
                print("$", shlex.join(words), flush=True)
                subprocess.run([sys.executable, "-m", *words], check=True)


def side_by_side(name, pictures):
    framed = [
        cv2.copyMakeBorder(each, 0, 0, 3, 3, cv2.BORDER_CONSTANT, value=(255,) * 3) for each in pictures
    ]
    cv2.imwrite(str(IMAGES / name), cv2.hconcat(framed), [cv2.IMWRITE_JPEG_QUALITY, 80])


def explorer(tab):
    """Each view, down to the end of one panel."""
    tab.set_viewport_size({"width": 1200, "height": 1400})
    for name, view, last in (("explorer-model", "", "#front"), ("explorer", "stage=scout&tree=1", "#trees")):
        tab.goto(f"{Path('vehicles.html').resolve().as_uri()}#{view}")
        expect(tab.locator("[aria-busy=true]")).to_have_count(0)
        box = tab.locator(last).bounding_box()
        area = {"x": 0, "y": 0, "width": 1200, "height": box["y"] + box["height"] + 6}
        tab.screenshot(path=IMAGES / f"{name}.png", clip=area)


def video():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1100, "height": 900})
        tab.goto(Path("found/index.html").resolve().as_uri())
        tab.screenshot(path=IMAGES / "tutorial-scan.jpg")
        explorer(tab)
    side_by_side("tutorial-check.jpg", [read_picture("vehicles-check.jpg")])
    side_by_side(
        "tutorial-marked.jpg", [frame.pixels for frame in open_clip("marked.mp4").read([60, 130, 200])]
    )


def pictures():
    side_by_side(
        "tutorial-dish.jpg",
        map(read_picture, ["dishes/new/images/5.png", *sorted(Path("outlined").iterdir())]),
    )
    side_by_side("tutorial-kinds.jpg", map(read_picture, sorted(Path("labelled").glob("*-[01].png"))))


def experiment():
    plots = sorted(Path("comparison").glob("*.png"))
    shutil.copy(plots[0], IMAGES / "tutorial-scores.png")
    shutil.copy(plots[-1], IMAGES / "tutorial-convergence.png")


if __name__ == "__main__":
    for draw in (video, pictures, experiment):
        if draw.__name__ in (sys.argv[1:] or [draw.__name__]):
            with TemporaryDirectory() as folder, contextlib.chdir(folder):
                follow(ROOT / f"docs/tutorials/{draw.__name__}.md")
                draw()
