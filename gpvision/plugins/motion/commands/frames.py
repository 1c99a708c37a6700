"""`gpvision frames`: the frames most worth labelling."""

from pathlib import Path

from gpvision.data.frames import open_clip
from gpvision.harness.outputs import OutputGuard
from gpvision.plugins.motion.choosing import write_frames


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
    return write_frames(open_clip(str(source)), count, folder)
