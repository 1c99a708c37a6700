"""Recording a video of each busy period, from a little before it began."""

from pathlib import Path

import numpy as np

from gpvision.data.frames import DEFAULT_FPS, Frame
from gpvision.data.outputs.writers import VideoWriter, Writer, make_folder
from gpvision.files import unused

_LONGEST_VIDEO_SECONDS = 3600


class EventClipWriter(Writer):
    """Feed it every frame. Nothing is encoded until a period is confirmed, so quiet and flicker cost a copy.

    Frames wait in at most `memory` bytes. If that is too few, the lead has a lower frame rate.
    """

    NAMES = r"event-[0-9]{6,}\.mp4"
    """Those of a recording's videos. A camera's also have the time, and are never replaced."""

    def __init__(
        self,
        folder: str | Path,
        fps: float | None,
        lead_seconds: float = 3.0,
        memory: int = 256 << 20,
        live: bool = True,
    ) -> None:
        self.folder = make_folder(folder)
        self.count = 0
        """The number of videos begun."""
        self._fps = fps or DEFAULT_FPS
        self._lead_seconds = lead_seconds
        self._memory = memory
        self._live = live
        self._times: list[float] = []
        self._waiting: list[np.ndarray] = []
        self._period: tuple[float, str] | None = None
        self._video: VideoWriter | None = None
        self.latest: tuple[Path, float] | None = None
        """The video that was begun last, and the time of its first frame."""

    def write(self, frame: Frame, under_way: bool, confirmed: bool = True) -> None:
        """Take the next frame. A period that ends with `confirmed` never true leaves no file."""
        time = frame.seconds(self._fps)
        if not under_way or (self._period and time - self._period[0] > _LONGEST_VIDEO_SECONDS):
            self.close()
        if under_way and self._period is None:
            self._period = time, _file_name(frame, self._live)
        self._remember(frame.pixels, time)
        if self._video is not None:
            self._video.write(frame.pixels, time)
        elif self._period is not None and confirmed:
            self._video = VideoWriter(unused(self.folder / self._period[1]), self._fps)
            self.count, self.latest = self.count + 1, (self._video.path, self._times[0])
            for earlier, pixels in zip(self._times, self._waiting, strict=True):
                self._video.write(pixels, earlier)

    def close(self) -> None:
        """End the current period."""
        video, self._video, self._period = self._video, None, None
        if video is not None:
            video.close()

    def _remember(self, pixels: np.ndarray, time: float) -> None:
        self._times.append(time)
        self._waiting.append(pixels.copy())
        start = self._period[0] if self._period is not None and self._video is None else time
        while len(self._times) > 1 and self._times[0] < start - self._lead_seconds - 1e-6:
            del self._times[0], self._waiting[0]
        if len(self._times) > max(2, self._memory // pixels.nbytes):
            times = np.array(self._times)
            least_missed = 1 + int(np.argmin(times[2:] - times[:-2]))
            del self._times[least_missed], self._waiting[least_missed]


def _file_name(frame: Frame, live: bool) -> str:
    """The clock keeps a restarted camera, whose numbers begin again, from overwriting earlier videos."""
    clock = f"{frame.clock:%Y%m%d-%H%M%S}-" if live and frame.clock else ""
    return f"event-{clock}{frame.number:06d}.mp4"
