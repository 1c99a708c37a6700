"""Commands that run a model on a user's files or cameras."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import gpvision
from gpvision.cli.common import Inputs, Model, Overrides, Overwrite, progress

app = typer.Typer()

Masks = Annotated[Path | None, Option(metavar="DIR", help="One PNG a frame or picture.")]
Video = Annotated[Path | None, Option(metavar="FILE", help="Marked H.264 video.")]
Pictures = Annotated[Path | None, Option(metavar="DIR", help="Marked pictures.")]
Csv = Annotated[Path | None, Option(metavar="FILE", help="One row a result.")]
Events = Annotated[Path | None, Option(metavar="FILE", help="One row an event; - prints JSON lines.")]
Clips = Annotated[Path | None, Option(metavar="DIR", help="A short video of each event.")]
Classify = Annotated[Path | None, Option(metavar="MODEL", help="Labels each object by its shape.")]
Ignore = Annotated[list[str] | None, Option(metavar="ZONE", help="x,y,w,h, a polygon or a mask.")]
Lines = Annotated[
    list[str] | None, Option(metavar="X0,Y0,X1,Y1", help="Count what crosses it; may be repeated.")
]
Start = Annotated[str | None, Option(metavar="TIME", help="Where to begin, in seconds or as H:MM:SS.")]
End = Annotated[str | None, Option(metavar="TIME", help="Where to stop.")]
MinSize = Annotated[int | None, Option(metavar="PIXELS", min=0, help="An object's least area.")]
MinDuration = Annotated[float | None, Option(metavar="SECONDS", min=0, help="An event's least length.")]
Lead = Annotated[float | None, Option(metavar="SECONDS", min=0, help="How early clips begin.")]
Sensitivity = Annotated[float | None, Option(help="Between 0 and 1; 0.5 is as trained.")]
AbsorbAfter = Annotated[
    float | None, Option(metavar="SECONDS", help="When a stopped object becomes background.")
]
Alerts = Annotated[bool, Option("--alerts", help="With --events -, also print each start and crossing.")]


def _settings(overrides: list[str] | None, **named: float | None) -> list[str]:
    return [*(overrides or ()), *(f"{key}={value}" for key, value in named.items() if value is not None)]


@app.command()
def scan(
    inputs: Annotated[
        list[str], Argument(metavar="INPUT...", help="Videos, folders of frames, cameras or streams.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="For events.csv, tracks.csv and index.html.")] = Path(
        "scan"
    ),
    model: Annotated[
        Path | None, Option("--model", metavar="MODEL", help="By default the detector that ships.")
    ] = None,
    quick: Annotated[
        bool, Option("--quick", help="Skip stretches in which nothing seems to happen.")
    ] = False,
    line: Lines = None,
    start: Start = None,
    end: End = None,
    rate: Annotated[
        float | None, Option(metavar="FPS", help="Frames to examine in a second; by default 5.")
    ] = None,
    ignore: Ignore = None,
    min_size: MinSize = None,
    min_duration: MinDuration = None,
    sensitivity: Sensitivity = None,
    absorb_after: AbsorbAfter = None,
    events: Events = None,
    alerts: Alerts = False,
    clips: Clips = None,
    no_clips: Annotated[bool, Option("--no-clips", help="Write no clips.")] = False,
    lead: Lead = None,
    masks: Masks = None,
    video: Video = None,
    pictures: Pictures = None,
    csv: Csv = None,
    classify: Classify = None,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Find, follow and count what moves in videos or on cameras. It needs no model."""
    with progress():
        gpvision.scan(
            inputs,
            out,
            model=model,
            quick=quick,
            lines=line or (),
            start=start,
            end=end,
            rate=rate,
            masks=masks,
            video=video,
            pictures=pictures,
            csv=csv,
            events=events,
            clips=not no_clips and (clips or True),
            classify=classify,
            ignore=ignore or (),
            min_size=min_size,
            min_duration=min_duration,
            lead=lead,
            alerts=alerts,
            overrides=_settings(overrides, sensitivity=sensitivity, absorb_after=absorb_after),
            overwrite=overwrite,
        )


@app.command()
def apply(
    model: Model,
    inputs: Inputs,
    masks: Masks = None,
    video: Video = None,
    pictures: Pictures = None,
    csv: Csv = None,
    events: Events = None,
    clips: Clips = None,
    classify: Classify = None,
    subtract: Annotated[Path | None, Option(metavar="PICTURE", help="The stills' empty scene.")] = None,
    ignore: Ignore = None,
    line: Lines = None,
    start: Start = None,
    end: End = None,
    min_size: MinSize = None,
    min_duration: MinDuration = None,
    lead: Lead = None,
    sensitivity: Sensitivity = None,
    absorb_after: AbsorbAfter = None,
    split: Annotated[bool, Option("--split", help="In segmentation, cut touching objects apart.")] = False,
    alerts: Alerts = False,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a model on videos, pictures or tables, or on cameras and streams."""
    with progress():
        gpvision.apply(
            model,
            inputs,
            masks=masks,
            video=video,
            pictures=pictures,
            csv=csv,
            events=events,
            clips=clips,
            classify=classify,
            subtract=subtract,
            ignore=ignore or (),
            min_size=min_size,
            min_duration=min_duration,
            lead=lead,
            start=start,
            end=end,
            lines=line or (),
            alerts=alerts,
            overrides=_settings(
                overrides, sensitivity=sensitivity, absorb_after=absorb_after, split=split or None
            ),
            overwrite=overwrite,
        )
