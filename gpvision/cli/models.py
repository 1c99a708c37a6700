"""Commands that make and use one model."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import gpvision
from gpvision.cli.common import MaxNodes, Overrides, Overwrite, print_scores, progress, tell

app = typer.Typer()

_FRONT_ROWS = 8
_SCREEN_LINES = 30

Model = Annotated[Path, Argument(metavar="MODEL", help="A .gpv file.")]
Inputs = Annotated[
    list[str], Argument(metavar="INPUT...", help="Videos, folders of frames, pictures or tables.")
]
Classes = Annotated[str, Option(metavar="A,B", help="The labelled classes that count; by default all.")]


def _split(classes: str) -> list[str]:
    return [name.strip() for name in classes.split(",") if name.strip()]


@app.command()
def demo(out: Annotated[Path, Option(metavar="DIR")] = Path("demo"), overwrite: Overwrite = False) -> None:
    """Evolve a detector on a generated street, and write a marked video and a report."""
    with progress():
        written = gpvision.demo(out, overwrite=overwrite)
    print(*written, sep="\n")


@app.command()
def frames(
    video: Annotated[str, Argument(metavar="VIDEO", help="A video or a folder of frames.")],
    out: Annotated[Path, Option(metavar="DIR")],
    count: Annotated[int, Option(min=1, help="How many frames.")] = 25,
    overwrite: Overwrite = False,
) -> None:
    """Write the frames most worth labelling, as numbered PNGs."""
    with progress():
        written = gpvision.frames(video, out, count, overwrite=overwrite)
    tell(f"wrote {len(written)} frames to {out}; keep their names when you label them")


@app.command()
def train(
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="MODEL", help="The .gpv file to write.")],
    labels: Annotated[list[Path] | None, Option(metavar="PATH", help="One for each input, in order.")] = None,
    task: Annotated[str, Option(metavar="NAME")] = gpvision.DEFAULT_TASK,
    method: Annotated[str | None, Option(metavar="NAME", help="By default the task's best.")] = None,
    classes: Classes = "",
    background: Annotated[list[str] | None, Option(metavar="CLIP", help="Shows nothing of interest.")] = None,
    max_nodes: MaxNodes = None,
    overrides: Overrides = None,
    seed: Annotated[int, Option(min=0, max=2**32 - 1)] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Train a model on your own files."""
    with progress():
        trained = gpvision.train(
            inputs,
            out,
            labels=labels or (),
            task=task,
            method=method,
            classes=_split(classes),
            background=background or (),
            max_nodes=max_nodes,
            overrides=overrides or (),
            seed=seed,
            overwrite=overwrite,
        )
    tell(f"wrote {out}" + ("; on labels that were held out:" if trained.held_out else ""))
    print_scores(trained.held_out)
    _show_programs(trained.model)


def _show_programs(model: Any) -> None:
    from gpvision.gp.export.formula import program_lines
    from gpvision.harness.registry import task_of

    front = gpvision.front(model)
    lines = [] if not front or task_of(model).logs_program else program_lines(front[-1].teams)
    lines = lines if front else [f"{title} = {root}" for title, root in task_of(model).filters(model, None)]
    if 0 < len(lines) <= _SCREEN_LINES:
        tell("\n".join(["", *lines]))
    if len(front) > 1:
        tell("\n`gpvision export --max-nodes N` picks a smaller model:\nnodes  added loss")
        for each in front[:: -math.ceil(len(front) / _FRONT_ROWS)]:
            tell(f"{each.size:>5}  {each.added_loss:>10.2%}")


@app.command()
def apply(
    model: Model,
    inputs: Inputs,
    masks: Annotated[Path | None, Option(metavar="DIR", help="One 0/255 PNG a frame.")] = None,
    video: Annotated[Path | None, Option(metavar="FILE", help="Marked H.264 video.")] = None,
    pictures: Annotated[Path | None, Option(metavar="DIR", help="Marked pictures.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE", help="One row a result.")] = None,
    events: Annotated[Path | None, Option(metavar="FILE", help="One row an event.")] = None,
    clips: Annotated[Path | None, Option(metavar="DIR", help="A short video of each event.")] = None,
    classify: Annotated[Path | None, Option(metavar="MODEL", help="Labels each object by its shape.")] = None,
    subtract: Annotated[Path | None, Option(metavar="PICTURE", help="The stills' empty scene.")] = None,
    ignore: Annotated[list[str] | None, Option(metavar="ZONE", help="x,y,w,h, a polygon or a mask.")] = None,
    min_size: Annotated[int | None, Option(metavar="PIXELS", min=0, help="An object's least area.")] = None,
    min_duration: Annotated[float | None, Option(metavar="SECONDS", min=0, help="Of an event.")] = None,
    lead: Annotated[float | None, Option(metavar="SECONDS", min=0, help="How early clips begin.")] = None,
    sensitivity: Annotated[float | None, Option(help="Between 0 and 1; 0.5 is as trained.")] = None,
    absorb_after: Annotated[
        float | None, Option(metavar="SECONDS", help="When a stopped object becomes background.")
    ] = None,
    overrides: Overrides = None,
    overwrite: Overwrite = False,
) -> None:
    """Run a model on videos, pictures or tables, or on a camera or a stream."""
    named = {"sensitivity": sensitivity, "absorb_after": absorb_after}
    changes = [f"{key}={value}" for key, value in named.items() if value is not None]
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
            ignore=tuple(ignore or ()),
            min_size=min_size,
            min_duration=min_duration,
            lead=lead,
            overwrite=overwrite,
            overrides=[*(overrides or ()), *changes],
        )


@app.command()
def evaluate(
    model: Model,
    source: Annotated[str, Argument(metavar="INPUT")],
    labels: Annotated[Path | None, Option(metavar="PATH")] = None,
    classes: Classes = "",
    overrides: Overrides = None,
) -> None:
    """Score a model on labelled files."""
    with progress():
        scores = gpvision.evaluate(model, source, labels, classes=_split(classes), overrides=overrides or ())
    print_scores(scores)
