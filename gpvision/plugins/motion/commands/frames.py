"""`gpvision frames`: the frames most worth labelling."""

from pathlib import Path

import numpy as np

from gpvision.data.frames import Clip, open_clip
from gpvision.data.labels import frame_file_name
from gpvision.data.outputs.writers import make_folder
from gpvision.data.pictures import resized, write_picture
from gpvision.harness.outputs import OutputGuard
from gpvision.harness.progress import track
from gpvision.vision.footage import evenly

CANDIDATES = 600
THUMBNAIL, CELL = (48, 64), 8
# The background is the median of this many neighbouring candidates or so, so that it follows the light.
STRETCH = 150
# The first frames have no history to show motion with.
SKIPPED = 5


def frames(source: str | Path, out: str | Path, count: int = 25, *, overwrite: bool = False) -> list[Path]:
    """Write the frames most worth labelling as numbered PNGs, and return their paths.

    Parameters
    ----------
    source : a video or a folder of frames.
    out : the folder to write to. Frames of other numbers are never removed from it.
    count : how many frames to choose.
    overwrite : whether frames that are already there may be replaced.
    """
    folder = OutputGuard([source], overwrite).claim_folder(Path(out), r"[0-9]{6,}\.png")
    clip = open_clip(str(source))
    chosen = sorted(choose_frames(clip, count))
    paths = {number: make_folder(folder) / frame_file_name(number) for number in chosen}
    for frame in clip.read(paths):
        write_picture(paths[frame.number], frame.pixels)
    return list(paths.values())


def choose_frames(clip: Clip, count: int, candidates: int = CANDIDATES, skipped: int = SKIPPED) -> list[int]:
    """Frames that between them resemble all others in where things are, in light and in time.

    Each next one is that which most shortens the distances to the nearest chosen frame (greedy facility
    location). Busy frames count for more, and the empty ones, being alike, get only a few places. They
    come in the order of choosing.
    """
    numbers = clip.numbers()
    offered = numbers[skipped:] if len(numbers) >= count + skipped else numbers
    candidates, keys = max(candidates, 2 * count), [key for key in clip.key_frames() if key >= offered[0]]
    # In a long video, reaching other frames would mean decoding most of it.
    wanted = evenly(keys if len(keys) >= max(candidates / 2, 2 * count) else offered, candidates)
    read = track(clip.read(wanted), "looking", len(wanted))
    small = {frame.number: resized(frame.pixels, THUMBNAIL) for frame in read}
    frames = np.array(list(small.values()), np.float32)
    stretches = np.array_split(frames, max(1, len(frames) // STRETCH))
    activity = np.concatenate([_activity(stretch) for stretch in stretches])
    light, time = np.log(frames.mean(axis=(1, 2, 3)) + 1), np.linspace(0, 0.3, len(frames))
    features = np.column_stack((activity, light, time))
    distances = np.array([np.linalg.norm(features - each, axis=1) for each in features])
    busyness = np.linalg.norm(activity, axis=1)
    importance = np.minimum(busyness, np.quantile(busyness, 0.9)) + 0.05
    chosen: list[int] = []
    nearest = np.full(len(features), distances.max() + 1)
    for _ in range(min(count, len(features))):
        left = (np.minimum(distances, nearest) * importance).sum(axis=1)
        left[chosen] = np.inf
        chosen.append(int(left.argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return np.array(list(small))[chosen].tolist()


def _activity(frames: np.ndarray) -> np.ndarray:
    """For each frame and cell, the root of the share of pixels that are far from what is usual there."""
    frames = frames * (128 / (np.median(frames, axis=(1, 2, 3), keepdims=True) + 1))
    differences = np.abs(frames - np.median(frames, axis=0)).max(axis=3)
    unusual = differences > 4 * np.median(differences, axis=0) + 15
    shares = unusual.reshape(len(frames), THUMBNAIL[0] // CELL, CELL, -1, CELL).mean(axis=(2, 4))
    return np.sqrt(shares).reshape(len(frames), -1)
