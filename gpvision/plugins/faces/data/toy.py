"""Drawn faces on clutter, for trying the detectors without any files."""

import cv2
import numpy as np

from gpvision.plugins.faces.geometry import squares_of, usual_points
from gpvision.vision.windows.cutouts import WindowExamples, cut_examples
from gpvision.vision.windows.pyramid import Pyramid

SIZE = 128
QUICK = {
    "population": 40,
    "generations": 6,
    "stages": 2,
    "team_size": 3,
    "stage_cases": 400,
    "mining_megapixels": 0.3,
    "faces": 200,
    "non_faces": 600,
    "first_non_faces": 200,
    "epochs": 25,
    "steps": 25,
}


def clutter(rng: np.random.Generator) -> np.ndarray:
    picture = cv2.resize(rng.integers(40, 200, (6, 6), np.uint8), (SIZE, SIZE))
    for x, y, width, height, angle, grey in rng.integers(0, (SIZE, SIZE, 30, 12, 180, 256), (40, 6)).tolist():
        cv2.ellipse(picture, ((x, y), (width, height), angle), grey, cv2.FILLED, cv2.LINE_AA)
    return picture


def photo(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Clutter with a face in its left half and one in its right, and their points."""
    picture, sides = clutter(rng), rng.uniform(32, 50, 2)
    corners = np.array([(0, 0), (SIZE / 2, 0)]) + rng.uniform(4, (10, 70), (2, 2))
    faces = usual_points(np.column_stack((corners, sides, sides)))
    for (left, right, nose, _, mouth, _), side in zip(faces.tolist(), sides, strict=True):
        skin, ink = rng.uniform(150, 230), rng.uniform(20, 80)
        for centre, width, height, grey in (
            (nose, 0.85, 1.05, skin),
            (left, 0.18, 0.1, ink),
            (right, 0.18, 0.1, ink),
            (nose, 0.1, 0.06, (skin + ink) / 2),
            (mouth, 0.32, 0.07, ink),
        ):
            cv2.ellipse(picture, (centre, (width * side, height * side), 0), grey, cv2.FILLED, cv2.LINE_AA)
    return picture, faces


def examples(rng: np.random.Generator) -> WindowExamples:
    photos = (photo(rng) for _ in range(20))
    faces = np.concatenate([cut_examples(Pyramid(pixels, 20), *squares_of(each)) for pixels, each in photos])
    return WindowExamples(faces, [clutter(rng) for _ in range(12)])
