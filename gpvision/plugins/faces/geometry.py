"""How a face's points and its box relate.

A face has six points: the eyes, the nose, and the mouth's left corner, centre and right corner.
"""

import numpy as np

# A box is centred between the eyes and the mouth, and is this many times the mean of their two distances.
BOX_SPANS = 2.55
# A tight crop, from the brows to below the mouth, as a share of the box.
TIGHT = 0.7

_EYE, _MOUTH = 0.95 / BOX_SPANS / 2, 1.05 / BOX_SPANS / 2
_USUAL_POINTS = np.array(
    [(-_EYE, -_MOUTH), (_EYE, -_MOUTH), (0, 0), (-0.15, _MOUTH), (0, _MOUTH), (0.15, _MOUTH)]
)


def eye_distances(faces: np.ndarray) -> np.ndarray:
    return np.linalg.norm(faces[:, 1] - faces[:, 0], axis=1)


def squares_of(faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each face's box as x, y and side, and how far it leans clockwise, in radians."""
    eyes, mouths = faces[:, :2].mean(axis=1), faces[:, 4]
    across, down = faces[:, 1] - faces[:, 0], mouths - eyes
    sides = BOX_SPANS * (eye_distances(faces) + np.linalg.norm(down, axis=1)) / 2
    # Some call the picture's left eye the left, and some the person's.
    across = across * np.sign(across[:, :1])
    angles = np.arctan2(across[:, 1] - down[:, 0], across[:, 0] + down[:, 1])
    return np.column_stack(((eyes + mouths) / 2, sides)), angles


def usual_points(boxes: np.ndarray) -> np.ndarray:
    """Where the points lie in most faces, for rows of left, top, width and height."""
    sides = np.sqrt(boxes[:, 2] * boxes[:, 3])[:, np.newaxis, np.newaxis]
    return (boxes[:, :2] + boxes[:, 2:] / 2)[:, np.newaxis] + sides * _USUAL_POINTS
