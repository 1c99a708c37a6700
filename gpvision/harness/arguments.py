"""A command's arguments as users give them, and the forms in which tasks take them."""

import re
import signal
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gpvision.errors import InputError
from gpvision.harness.contracts import Method
from gpvision.harness.documents import parse_overrides
from gpvision.harness.models import load_model
from gpvision.harness.outputs import OutputGuard
from gpvision.harness.requests import (
    STANDARD_OUTPUT,
    ApplyRequest,
    ShapeClassifier,
)

if TYPE_CHECKING:
    import pandas as pd


Location = str | Path
Time = float | str
Lines = str | Iterable[str | Sequence[float]]
Overrides = Iterable[str] | Mapping[str, Any]


class Applied(NamedTuple):
    """The files and folders that `apply` wrote. Its tables are read only when they are asked for."""

    written: list[Path]
    tables: dict[str, Path]

    def rows(self, table: str = "csv") -> "pd.DataFrame":
        """The rows that were written to `csv`, or with "events" to `events`."""
        import pandas as pd

        if table not in self.tables or not self.tables[table].is_file():
            raise InputError(f"these rows were not kept; give `apply` a file as {table}=")
        # Names stay as they are, even "NA" and "007".
        return pd.read_csv(self.tables[table], converters={"source": str, "label": str})


def apply_request(
    model: object,
    inputs: Location | Iterable[Location],
    outputs: Mapping[str, Location | None],
    *,
    classify: Location | Method | None,
    ignore: Location | Iterable[Location],
    start: Time | None,
    end: Time | None,
    lines: Lines,
    overwrite: bool,
    subtract: Location | None = None,
    **plain: Any,
) -> ApplyRequest:
    """`apply`'s arguments in the forms that tasks take. Its outputs are not claimed yet."""
    inputs, ignore, classifier = (
        texts(inputs),
        texts(ignore),
        None if classify is None else fitted_model(classify),
    )
    if classifier is not None and not isinstance(classifier, ShapeClassifier):
        raise InputError(f"--classify {classify}: this model does not classify shapes; give one that does")
    paths: dict[str, Any] = {name: Path(path) for name, path in outputs.items() if path is not None}
    if plain["alerts"] and paths.get("events") != STANDARD_OUTPUT:
        raise InputError("--alerts adds to the JSON lines of `--events -`; give that too")
    start, end = _seconds(start, "--start"), _seconds(end, "--end")
    if end is not None and end <= (start or 0):
        raise InputError(f"--end is at {end:g} s, which is not after the start; give a later time")
    return ApplyRequest(
        inputs,
        classify=classifier,
        subtract=None if subtract is None else Path(subtract),
        ignore=ignore,
        start=start,
        end=end,
        line=(lines,) if isinstance(lines, str) else tuple(lines),
        guard=OutputGuard([*inputs, model, classify, subtract, *ignore], overwrite),
        **paths,
        **plain,
    )


def _seconds(time: Time | None, option: str) -> float | None:
    if time is None:
        return None
    text = time.strip() if isinstance(time, str) else f"{time:f}"
    if not re.fullmatch(r"([0-9]{1,9}:){0,2}([0-9]{1,12}(\.[0-9]*)?|\.[0-9]+)", text):
        raise InputError(f"{option} {text!r}: is not a time; give seconds, M:SS or H:MM:SS")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def fitted_model(model: Location | Method, overrides: Overrides = ()) -> Method:
    fitted = model if isinstance(model, Method) else load_model(model)
    changes = parse_overrides(overrides)
    for key in changes:
        if key not in fitted.adjustable:
            allowed = ", ".join(fitted.adjustable) or "nothing"
            raise InputError(f"{key} cannot be set on this model after training; it allows {allowed}")
    return fitted.parse(fitted.settings() | changes).restore(fitted.state()) if changes else fitted


def texts(locations: Location | Iterable[Location]) -> tuple[str, ...]:
    return (str(locations),) if isinstance(locations, str | Path) else tuple(map(str, locations))


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """A signal that would end the process on the spot raises SystemExit instead, so that outputs are closed."""
    with ExitStack() as restore:
        in_main_thread = threading.current_thread() is threading.main_thread()
        for number in (each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")):
            if in_main_thread and signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, lambda caught, _: sys.exit(128 + caught))
                restore.callback(signal.signal, number, signal.SIG_DFL)
        yield
