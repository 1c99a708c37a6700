"""Commands that make and use one model."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import gpvision
from gpvision.cli.common import Inputs, MaxNodes, Model, Overrides, Overwrite, print_scores, progress, tell

app = typer.Typer()

_FRONT_ROWS = 8
_SCREEN_LINES = 30

Classes = Annotated[str, Option(metavar="A,B", help="The labelled classes that count; by default all.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]


def _split(classes: str) -> list[str]:
    return [name.strip() for name in classes.split(",") if name.strip()]


@app.command()
def demo(out: Annotated[Path, Option(metavar="DIR")] = Path("demo"), overwrite: Overwrite = False) -> None:
    """Evolve a detector on a generated street, and write a marked video, an explorer page and a report."""
    with progress():
        written = gpvision.demo(out, overwrite=overwrite)
    print(*written, sep="\n")


@app.command()
def label(
    source: Annotated[str, Argument(metavar="INPUT", help="A video, or a folder of frames or pictures.")],
    task: Annotated[str | None, Option(metavar="NAME", help="motion, the default, or segmentation.")] = None,
    labels: Annotated[
        Path | None, Option(metavar="PATH", help="Where labels are kept; by default beside the input.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="MODEL", help="By default model.gpv among the labels.")
    ] = None,
    classes: Annotated[str, Option(metavar="A,B", help="The names of the classes.")] = "",
    events: Annotated[
        Path | None, Option(metavar="DIR", help="A scan's folder, to mark false events.")
    ] = None,
    overrides: Overrides = None,
    seed: Seed = 0,
    port: Annotated[int | None, Option(min=1, max=65535, help="By default any free one.")] = None,
    browser: Annotated[bool, Option(help="Open the page, besides printing its address.")] = True,
    overwrite: Overwrite = False,
) -> None:
    """Label and correct in the browser, while a model learns."""
    labelled = gpvision.label(
        source,
        task=task,
        labels=labels,
        out=out,
        classes=_split(classes),
        events=events,
        overrides=overrides or (),
        seed=seed,
        port=port,
        browser=browser,
        overwrite=overwrite,
    )
    if labelled.out:
        tell(f"wrote {labelled.out}")
    else:
        tell(
            f"no model has learnt from all the labels in {labelled.labels}; the same command goes on from here"
        )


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
    task: Annotated[str | None, Option(metavar="NAME", help=f"By default {gpvision.DEFAULT_TASK}.")] = None,
    method: Annotated[str | None, Option(metavar="NAME", help="By default the task's best.")] = None,
    classes: Classes = "",
    background: Annotated[list[str] | None, Option(metavar="CLIP", help="Shows nothing of interest.")] = None,
    max_nodes: MaxNodes = None,
    overrides: Overrides = None,
    seed: Seed = 0,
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

    front, task = gpvision.front(model), task_of(model)
    lines = [f"{title} = {root}" for title, root in task.filters(model, None)]
    if front and not task.logs_program:
        words = {
            stage.team: {name: meaning.label for name, meaning in stage.inputs.items()}
            for stage in task.describe(model)
            if stage.team
        }
        lines += program_lines(front[-1].teams, words)
    if 0 < len(lines) <= _SCREEN_LINES:
        tell("\n".join(["", *lines]))
    if len(front) > 1:
        tell("\n`gpvision export --max-nodes N` picks a smaller model:\nnodes  added loss")
        for each in front[:: -math.ceil(len(front) / _FRONT_ROWS)]:
            tell(f"{each.size:>5}  {each.added_loss:>10.2%}")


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
