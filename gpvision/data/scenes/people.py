"""How pedestrians look. The anchor is between the feet."""

import math
from functools import lru_cache

import numpy as np

from gpvision.data.scenes.canvas import Sprite
from gpvision.data.scenes.rng import pick
from gpvision.data.scenes.sketch import BLACK, Sketch, shade

POSES = 12
STRIDE = 20  # The distance walked in one round of the poses.
_COATS = (
    (186, 52, 48),
    (50, 92, 160),
    (224, 190, 70),
    (60, 124, 88),
    (226, 224, 216),
    (52, 52, 60),
    (150, 90, 150),
)
_TROUSERS = ((40, 52, 86), (38, 38, 42), (112, 96, 74), (76, 98, 134))
_SKINS = ((236, 196, 164), (204, 152, 112), (150, 102, 70), (102, 68, 48))
_HAIR = ((34, 28, 26), (92, 60, 36), (190, 156, 92), (168, 168, 168))


@lru_cache(maxsize=16 * POSES)
def person_sprite(look: int, heading: int, pose: int, scale: float) -> Sprite:
    """The person that the seed `look` gives, facing right if `heading` is 1."""
    rng = np.random.default_rng(look)
    coat, trousers, skin, hair = (pick(rng, options) for options in (_COATS, _TROUSERS, _SKINS, _HAIR))
    height = rng.uniform(23, 27)
    hip, shoulder, head = -0.46 * height, -0.8 * height, -0.91 * height
    phase = 2 * math.pi * pose / POSES
    sketch = Sketch((-8, -height - 2, 8, 2), scale)
    for side, dimming in ((-1, -0.3), (1, 0)):  # The far limbs, then the body and the near limbs.
        swing, lift = side * heading * math.sin(phase), max(0, side * math.cos(phase))
        knee, foot = (2.6 * swing + 1.5 * heading * lift, hip / 2), (5 * swing, -0.7 - 1.2 * lift)
        sketch.line([(0, hip), knee, foot], 2.6, shade(trousers, dimming))
        sketch.oval(foot[0] + 0.6 * heading, foot[1], 1.8, 0.9, (30, 28, 28))
        if side == 1:
            sketch.box(-2.7, shoulder + 1, 5.4, hip - shoulder, coat)
            sketch.oval(0, shoulder + 1.3, 2.7, 1.8, coat)
        sketch.line([(0, shoulder + 1), (-3.6 * swing, hip - 0.5)], 1.9, shade(coat, dimming - 0.18))
        sketch.oval(-3.8 * swing, hip + 0.3, 0.9, 0.9, skin)
    sketch.oval(-0.2 * heading, head - 0.3, 2.3, 2.3, hair)
    sketch.oval(0.6 * heading, head + 0.5, 1.7, 1.9, skin)
    return sketch.sprite()


@lru_cache(maxsize=4)
def person_shadow(scale: float) -> Sprite:
    sketch = Sketch((-5, -3, 10, 5), scale)
    sketch.oval(2.5, 1, 6, 1.9, BLACK)
    return sketch.sprite()
