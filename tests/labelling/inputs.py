"""Generated inputs on which nothing does well without labels."""

import cv2
import numpy as np

QUICK_SEGMENTER = {"stages": 2, "filter_population": 20, "filter_generations": 2, "generations": 10}


def yard(seed, length):
    """Frames with their masks. Red carts are wanted; the dark figures that walk among them are not."""
    rng, frames = np.random.default_rng(seed), []
    ground = cv2.resize(rng.uniform(110, 170, (12, 16, 1)) + rng.uniform(-8, 8, (12, 16, 3)), (128, 96))
    starts, speeds = rng.uniform(0, 160, 4), rng.uniform(1.2, 2.4, 4) * rng.choice((-1, 1), 4)
    for time in range(length):
        frame, mask = ground + rng.normal(0, 2, ground.shape), np.zeros((96, 128), np.uint8)
        for lane, x in enumerate(((starts + speeds * time) % 160 - 16).astype(int).tolist()):
            y = 12 + 24 * lane
            if lane % 2:
                cv2.ellipse(frame, (x, y), (7, 9), 0, 0, 360, (70, 55, 50), cv2.FILLED)
            else:
                for canvas, colour in ((frame, (40, 50, 210)), (mask, 1)):
                    cv2.rectangle(canvas, (x - 12, y - 7), (x + 12, y + 7), colour, cv2.FILLED)
        frames.append((frame.clip(0, 255).astype(np.uint8), mask > 0))
    return frames


def cells(seed):
    """A picture and its mask. Pink cells are wanted; the darker fibres and blue stains are not."""
    rng = np.random.default_rng(seed)
    mask, others = np.zeros((2, 128, 128), np.uint8)
    for canvas, count in ((mask, 4), (others, 2)):
        for centre in rng.integers(10, 118, (count, 2)).tolist():
            cv2.ellipse(canvas, centre, rng.integers(11, 17, 2).tolist(), rng.uniform(0, 180), 0, 360, 1, -1)
    cv2.polylines(others, list(rng.integers(0, 128, (2, 2, 2), np.int32)), False, 2, 2)
    colours = np.array([(1, 1, 1), (0.9, 0.7, 0.6), (0.5, 0.5, 0.5), (0.8, 0.65, 0.9)])
    light = cv2.resize(rng.uniform(130, 230, (3, 3)), (128, 128), interpolation=cv2.INTER_CUBIC)
    picture = cv2.GaussianBlur(colours[np.where(mask, 3, others)], (0, 0), 0.7) * light[..., np.newaxis]
    return (picture + rng.normal(0, 4, picture.shape)).clip(0, 255).astype(np.uint8), mask > 0
