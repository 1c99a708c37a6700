"""`gpvision demo`: from a generated street to a marked video, an explorer page and a report."""

from pathlib import Path

from gpvision.data.scenes import Scene
from gpvision.explore.commands import explorer
from gpvision.files import write_whole
from gpvision.harness.models import load_model
from gpvision.harness.outputs import OutputGuard
from gpvision.harness.report.page import EXPLORER, VIDEO, report_html
from gpvision.harness.requests import ApplyRequest
from gpvision.harness.run.runner import run
from gpvision.vision.watching import apply_to_clips

CONFIG = {
    "task": "motion",
    "title": "Vehicles on a generated street",
    "notes": (
        "Each method learns from 25 labelled frames of the first half, and is scored on every pixel of the "
        "second. Vehicles count; swaying trees, shadows and pedestrians do not. best is the detector that "
        "marked the video, paper the published method, and threshold plain frame differencing."
    ),
    "datasets": {"street": {"kind": "scene", "scene": "vehicles"}},
    "methods": {"best": {}, "paper": {}, "threshold": {}},
}


def demo(out: str | Path = "demo", *, overwrite: bool = False) -> list[Path]:
    """Evolve a detector on a generated scene, and return the paths of its video, report, model and explorer.

    Parameters
    ----------
    out : the folder to write to.
    overwrite : whether an earlier marked video may be replaced.
    """
    guard, video = OutputGuard(overwrite=overwrite), Path(out, VIDEO)
    guard.claim(video)
    with guard.replacing():
        finished = run(CONFIG, out)
        model = finished.models()["street/best/0"]
        apply_to_clips(load_model(model), [Scene("vehicles")], ApplyRequest((), video=video))
        explorer(out, Path(out, EXPLORER), overwrite=overwrite)
    # Once more, as it links only to files that exist.
    write_whole(report := Path(out, "report.html"), report_html(finished))
    return [video, report, model, Path(out, EXPLORER)]
