"""Notice when several builds of OpenCV are installed. Each owns `cv2`, and pip lets them overwrite it."""

import logging
import sys
from pathlib import Path


def warn_of_clash() -> None:
    # A glob, since importlib.metadata would slow every command's start.
    records = (record for folder in sys.path for record in Path(folder).glob("opencv*python*.dist-info"))
    builds = sorted({record.name.partition("-")[0].replace("_", "-") for record in records})
    if len(builds) > 1:
        own = next((name for name in builds if name != "opencv-python-headless"), builds[0])
        logging.getLogger(__name__).warning(
            f"{' and '.join(builds)} are installed together, and one has overwritten the other's cv2. gpvision "
            f"works with any one build: run `pip uninstall -y {' '.join(builds)}` and then `pip install {own}`"
        )
