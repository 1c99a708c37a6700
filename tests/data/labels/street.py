"""A clip in which one cart moves over a textured ground, and its true labels."""

import json

import cv2
import numpy as np

HEIGHT, WIDTH, LENGTH = 60, 80, 120
CHOSEN = [14, 37, 60, 83, 98]
GROUND = cv2.GaussianBlur(np.random.default_rng(0).uniform(0, 190, (HEIGHT, WIDTH)), (0, 0), 1.2)


def box(number):
    return 2 + number * 3 % 62, 5 + 12 * (number * 3 // 62 % 4), 14, 10


def mask(number, value=255, dtype=np.uint8):
    x, y, width, height = box(number)
    marked = np.zeros((HEIGHT, WIDTH), dtype)
    marked[y : y + height, x : x + width] = value
    return marked


def frame(number):
    noise = np.random.default_rng(number).normal(0, 1.5, GROUND.shape)
    return (GROUND + noise + mask(number, 90)).clip(0, 255).astype(np.uint8)


def yolo(marked):
    """The line for the one object of a mask."""
    x, y, width, height = np.array(cv2.boundingRect(np.ascontiguousarray(marked))) / np.tile(
        marked.shape[::-1], 2
    )
    return f"0 {x + width / 2:.6f} {y + height / 2:.6f} {width:.6f} {height:.6f}\n"


def coco(masks):
    """The document for masks of one object, by their pictures' names."""
    images = [
        {"id": name, "file_name": name, "height": marked.shape[0], "width": marked.shape[1]}
        for name, marked in masks.items()
    ]
    boxes = [{"image_id": name, "bbox": cv2.boundingRect(marked)} for name, marked in masks.items()]
    return json.dumps({"images": images, "annotations": boxes})


def assert_true(labels, numbers=CHOSEN):
    assert list(labels.numbers) == list(numbers)
    for number in numbers:
        np.testing.assert_allclose(labels.boxes(number), [box(number)], atol=0.01)
        np.testing.assert_array_equal(labels.mask(number), mask(number))
