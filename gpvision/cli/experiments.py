"""Commands for experiments and benchmarks."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from gpvision import DEFAULT_TASK
from gpvision.cli.common import Overrides, Overwrite, Scheduler, running_jobs, tell
from gpvision.errors import InputError

app = typer.Typer()


@app.command()
def run(
    config: Annotated[Path, Argument(metavar="CONFIG", help="A YAML file.")],
    out: Annotated[Path | None, Option(metavar="DIR", help="By default under results/runs.")] = None,
    overrides: Overrides = None,
    jobs: Annotated[int, Option(metavar="N", min=1, help="Processes to run jobs in.")] = 1,
    scheduler: Scheduler = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the config and list its jobs.")] = False,
) -> None:
    """Run an experiment, or what is missing of it, and write its report."""
    from gpvision.harness.config.experiment import load_config

    if dry_run:
        for job in load_config(config, overrides or ()).jobs():
            print(*job, sep="/")
        return

    from gpvision.harness.report.estimates import PLUS_MINUS
    from gpvision.harness.report.tables import summary
    from gpvision.harness.run import runner

    with running_jobs():
        finished = runner.run(config, out, overrides or (), jobs=jobs, scheduler=scheduler)
    print(summary(finished.metrics.query("split == 'test'")).to_string(index=False))
    tell(f"scores are {PLUS_MINUS} over the seeds")
    tell(f"wrote {finished.folder / 'report.html'}")


@app.command()
def bench(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="By default all.")] = None,
    csv: Annotated[Path | None, Option(metavar="FILE")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure our speed beside a peer's. Run it on an idle machine."""
    from gpvision.data.outputs.writers import RowWriter
    from gpvision.harness.bench import COLUMNS, comparisons
    from gpvision.harness.outputs import OutputGuard

    guard = OutputGuard(overwrite=overwrite)
    csv = csv and guard.claim(csv)
    with guard.replacing(), ExitStack() as stack:
        rows = stack.enter_context(RowWriter(csv, COLUMNS)) if csv else None
        for each in comparisons(names or ()):
            print(each.text(), flush=True)
            if rows:
                rows.write(each.row())


@app.command("list")
def list_plugins(
    task: Annotated[str | None, Argument(help="Show this task's parameters too.")] = None,
) -> None:
    """List the tasks, with their datasets, methods and parameters."""
    from gpvision.harness.config.catalogue import describe

    print(*describe(task), sep="\n")
    if not task:
        tell("\n`gpvision list TASK` shows every parameter.")


@app.command()
def init(
    config: Annotated[Path, Argument(metavar="[CONFIG]")] = Path("experiment.yaml"),
    task: Annotated[str, Option(metavar="NAME")] = DEFAULT_TASK,
    overwrite: Overwrite = False,
) -> None:
    """Write a starter config."""
    from gpvision.files import write_whole
    from gpvision.harness import registry
    from gpvision.harness.outputs import OutputGuard

    starter = registry.task(task).starter
    if not starter:
        raise InputError(f"{task} has no starter config")
    write_whole(OutputGuard(overwrite=overwrite).claim(config), starter)
    tell(f"wrote {config}; run it with `gpvision run {config}`")
