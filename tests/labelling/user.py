"""Someone who labels with the mouse, sees what the page draws, and knows what is true."""

import cv2
import numpy as np
from playwright.sync_api import expect

from gpvision.data.markup import components

PATIENCE = 120_000


class User:
    def __init__(self, page, url):
        self.page, self.actions = page, 0
        page.goto(url)
        self.settle()

    def settle(self, *states):
        """Wait until the page has drawn the server's answer, and if given, is in one of `states`."""
        wanted = "|".join(states or ("behind", "learnt", "saved"))
        self.page.wait_for_selector(
            ", ".join(f"body[data-state={state}]" for state in wanted.split("|")), timeout=PATIENCE
        )

    @property
    def number(self):
        return int(self.page.url.partition("=")[2].partition("&")[0])

    def objects(self, kind, shape):
        """Each drawn object of that kind, as a mask."""
        masks = []
        for path in self.page.locator(f"#marks .{kind}").evaluate_all(
            "all => all.map(p => p.getAttribute('d'))"
        ):
            lines = [
                [point.split(",") for point in line.split("L")] for line in path[1:-1].split("ZM") if line
            ]
            mask = np.zeros(shape, np.uint8)
            masks.append(
                cv2.fillPoly(mask, [np.array(line, float).astype(np.int32) for line in lines], 1) > 0
            )
        return masks

    def drawn(self, shape):
        return np.any(
            [np.zeros(shape, bool), *self.objects("proposed", shape), *self.objects("labelled", shape)], 0
        )

    def press(self, button):
        self.actions += 1
        self.page.click(button)
        self.settle()

    def drag(self, *points, button="left"):
        self.actions += 1
        canvas = self.page.locator("#canvas")
        box, width = canvas.bounding_box(), float(canvas.get_attribute("viewBox").split()[2])
        first, *rest = (np.array(points) * box["width"] / width + (box["x"], box["y"])).tolist()
        self.page.mouse.move(*first)
        self.page.mouse.down(button=button)
        for point in rest:
            self.page.mouse.move(*point)
        self.page.mouse.up(button=button)

    def click_on(self, mask, button="left"):
        self.drag(deepest(mask), button=button)
        self.settle()

    def correct_frame(self, truth):
        """Reject the false objects, and box the missed ones."""
        for found in self.objects("proposed", truth.shape):
            if truth[found].mean() < 0.5 and found.sum() > 10:
                self.click_on(found, "right")
        found = self.drawn(truth.shape)
        for patch, left, top in components(truth):
            (height, width), own = patch.shape, found[top:, left:][: len(patch), : patch.shape[1]]
            if own[patch].mean() < 0.6 and patch.sum() > 30:
                self.drag((max(left, 0.1), top), (min(left + width, truth.shape[1] - 0.1), top + height))
                self.settle()

    def scribble(self, truth, strokes):
        """Paint over the largest mistakes, and at first on one object and the background around it."""
        square, painted = np.ones((3, 3), np.uint8), np.zeros(truth.shape, np.uint8)
        inside, outside = (cv2.erode(each.view(np.uint8), square) > 0 for each in (truth, ~truth))
        found = self.drawn(truth.shape)
        near = cv2.dilate(truth.view(np.uint8), square, iterations=4) > 0
        wrong = {"left": inside & ~found, "right": outside & (found if found.any() else near)}
        for index in range(strokes):
            left = {button: mask & (painted == 0) for button, mask in wrong.items()}
            button = [*left][index] if index < 2 else max(left, key=lambda each: left[each].sum())
            if left[button].sum() > 5:
                points = stroke_through(left[button], inside if button == "left" else outside, steps=30)
                cv2.polylines(painted, [np.array(points, np.int32)], False, 1, 9)
                self.drag(*points, button=button)
        self.settle()

    def expect_saved(self):
        expect(self.page.locator("#saving")).to_have_text("Every change is saved.", timeout=PATIENCE)


def deepest(mask):
    """The x and y of the point that lies farthest within a mask."""
    depths = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    return np.add(np.unravel_index(depths.argmax(), mask.shape)[::-1], 0.5)


def stroke_through(wanted, allowed, steps=14, stride=5):
    """A scribble that stays in `allowed`, and wanders over as much of `wanted` as it can."""
    left, point, points = wanted.astype(np.float32), deepest(wanted & allowed), []
    turns = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    for _ in range(steps):
        points.append(point)
        cv2.circle(left, point.astype(int).tolist(), stride - 1, 0, cv2.FILLED)
        pull = cv2.GaussianBlur(left, (0, 0), 2) + 0.3 * cv2.GaussianBlur(left, (0, 0), 8)
        moves = stride * np.column_stack((np.cos(turns), np.sin(turns)))
        ways = (point + np.linspace(0, 1, stride + 1)[:, None, None] * moves).astype(int)
        inside = ((ways >= 1) & (ways < np.subtract(wanted.shape[::-1], 1))).all(axis=(0, 2))
        x, y = ways[:, inside].transpose(2, 0, 1)
        gains = np.where(allowed[y, x].all(axis=0), pull[y[-1], x[-1]], -1)
        if not gains.size or gains.max() < 0.02:
            break
        point = point + moves[inside][gains.argmax()]
    return points
