"""`apply` for a task that answers picture by picture."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gpvision.data.outputs.writers import RowWriter, output_names
from gpvision.data.pictures import write_picture
from gpvision.errors import InputError
from gpvision.harness.progress import track
from gpvision.harness.requests import ApplyRequest

# A smaller picture is enlarged to about this many pixels across, so that its label can be read.
_LEGIBLE_SIDE = 160


class Labelled(NamedTuple):
    """One file's rows of the CSV, what draws its marked copy, and its mask if the task has masks."""

    rows: list[dict[str, Any]]
    marked: Callable[[], np.ndarray]
    mask: np.ndarray | None = None


def label_files(
    files: Sequence[Path], request: ApplyRequest, columns: Sequence[str], label: Callable[[Path], Labelled]
) -> None:
    """A file that cannot be read gets a row with no label, and the error is raised once the rest are done."""
    guard, targets, names = request.guard, {}, output_names(files)
    guard.protect(files)
    guard.protect_pictures_in({file.parent for file in set(files) - set(map(Path, request.inputs))})
    for kind, folder in (("pictures", request.pictures), ("masks", request.masks)):
        if folder:
            folder = guard.claim_folder(folder)
            targets[kind] = [guard.claim(folder / f"{name}.png") for name in names]
    csv, failures = request.csv and guard.claim(request.csv), []
    with guard.replacing(), RowWriter(csv, ["source", *columns, "note"]) if csv else nullcontext() as table:
        for index, file in enumerate(track(files, "labelling", len(files))):
            try:
                rows, marked, mask = label(file)
            except InputError as error:
                failures.append(error)
                rows = [{"note": str(error).removeprefix(f"{file}: ")}]
            else:
                if "pictures" in targets:
                    write_picture(targets["pictures"][index], marked())
                if "masks" in targets and mask is not None:
                    write_picture(targets["masks"][index], mask)
            if table:
                for row in rows:
                    table.write({"source": file} | row)
    if failures:
        share = f" ({len(failures):,} of {len(files):,} files got no label)" if len(files) > 1 else ""
        raise InputError(f"{failures[0]}{share}")


def legible(picture: np.ndarray) -> tuple[np.ndarray, int]:
    """The picture, large enough to write on, and by how much it was enlarged."""
    zoom = -(-_LEGIBLE_SIDE // max(picture.shape[:2]))
    return (picture.repeat(zoom, axis=0).repeat(zoom, axis=1) if zoom > 1 else picture), zoom
