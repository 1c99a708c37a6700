"""The command line: argument parsing and printing only. Commands import what they need when they run."""

import logging
import sys

import typer

from gpvision.cli import experiments, models, programs
from gpvision.errors import InputError

app = typer.Typer(
    help="Genetic programming for vision.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(models.app)
app.add_typer(programs.app)
app.add_typer(experiments.app)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # Looked up each time, as a progress bar replaces sys.stderr in order to stay below the messages.
        print(prefix + record.getMessage(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    log = logging.getLogger("gpvision")
    log.handlers, log.level = [_Messages()], logging.INFO
    try:
        app(arguments, prog_name="gpvision")
    except InputError as error:
        log.error("%s", error)
        sys.exit(2)
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(2)
