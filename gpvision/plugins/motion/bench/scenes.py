"""The footage that the motion benchmarks run on."""

import logging

from gpvision.errors import InputError
from gpvision.plugins.motion.footage import GeneratedScene, Video
from gpvision.vision.footage import Footage

log = logging.getLogger(__name__)


def real_scenes(*names: str) -> dict[str, Footage]:
    """Those scenes from under $GPVISION_DATA; if none is there, the generated street."""
    scenes = {}
    for name in names:
        try:
            scenes[name] = Video.parse({"path": f"motion/{name}"}).load()
        except InputError as error:
            log.warning("leaving out %s: %s", name, error)
    return scenes or {"generated street": GeneratedScene().load()}
