"""The command line: argument parsing and printing only. Commands import what they need when they run."""

import atexit
import gc
import logging
import sys
from typing import Annotated

import typer

from gpvision import __version__
from gpvision.cli import analysis, experiments, models, programs, sources, watching
from gpvision.errors import InputError
from gpvision.redaction import redact, redact_given

app = typer.Typer(
    help="Genetic programming for vision.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (watching, models, programs, experiments, analysis, sources):
    app.add_typer(commands.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"gpvision {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _Messages(logging.Handler):
    def __init__(self, arguments: list[str]) -> None:
        super().__init__()
        self._arguments = arguments

    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # Looked up each time, as a progress bar replaces sys.stderr in order to stay below the messages.
        print(prefix + redact_given(record.getMessage(), self._arguments), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # The default makes imports a fifth slower.
    atexit.register(gc.freeze)  # Python's last collections would take a third of a second.
    log = logging.getLogger("gpvision")
    log.handlers = [_Messages(arguments or sys.argv[1:])]
    log.setLevel(logging.INFO)
    try:
        sys.exit(app(arguments, prog_name="gpvision", standalone_mode=False) or 0)
    except typer.TyperException as error:
        log.error("%s (see --help)", redact(error.format_message()))
        sys.exit(2)
    except InputError as error:
        log.error("%s", error)
        sys.exit(2)
    except OSError as error:
        log.error("%s", redact(f"{error.filename}: {error.strerror}" if error.filename else str(error)))
        sys.exit(2)
