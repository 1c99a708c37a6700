"""The `.gpv` model file: a zip of `model.json` and `.npy` arrays. Loading one never runs code from it."""

import io
import json
import math
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from gpvision import __version__
from gpvision.errors import InputError, refuse_urls
from gpvision.files import write_whole
from gpvision.gp import Team
from gpvision.gp.ensemble.fronts import joint_front
from gpvision.harness import registry
from gpvision.harness.contracts import Method
from gpvision.harness.outputs import Kind, OutputGuard

FORMAT = 2
MAX_UNPACKED_BYTES = 2**31
MAX_JSON_BYTES = 2**26
_MANIFEST = "model.json"
# A zip's first member is named 30 bytes in.
MODEL = Kind("a model", (".gpv",), rb"PK\x03\x04.{26}model\.json")


def require_saved(method: Method) -> None:
    if not method.saved:
        raise InputError(f"{type(method).__name__} is there only for comparison, and cannot be saved")


def model_bytes(model: Method) -> bytes:
    """The same bytes for the same model."""
    task, name = registry.registration_of(model)
    require_saved(model)
    members: dict[str, bytes] = {}

    def packed(value: Any) -> Any:
        if isinstance(value, Team):
            return {"$team": packed(value.state())}
        if isinstance(value, np.ndarray):
            member, buffer = f"arrays/{len(members)}.npy", io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            members[member] = buffer.getvalue()
            return {"$array": member}
        if isinstance(value, Mapping):
            # A user's own keys may start with a dollar too.
            return {("$" + key if key.startswith("$") else key): packed(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [packed(each) for each in value]
        value = value.item() if isinstance(value, np.generic) else value
        return {"$float": repr(value)} if isinstance(value, float) and not math.isfinite(value) else value

    manifest = {
        "format": FORMAT,
        "gpvision": __version__,
        "task": task,
        "method": name,
        "plugins": sorted({type(each).__module__.partition(".")[0] for each in (registry.task(task), model)}),
        "settings": model.settings(),
        "state": packed(model.state()),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member, content in {_MANIFEST: json.dumps(manifest, indent=1).encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(member), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def save_model(model: Method, path: str | Path, *, overwrite: bool = False) -> Path:
    """Write a model file, and return its path.

    Parameters
    ----------
    model : a fitted method or estimator.
    path : the .gpv file. An earlier model there is replaced.
    overwrite : whether a .gpv file that is not a model may be replaced too.
    """
    path = OutputGuard(overwrite=overwrite).claim(path, MODEL)
    write_whole(path, model_bytes(model))
    return path


def load_model(path: str | Path) -> Any:
    """Read a model file, and return the fitted model. No code from the file is run.

    Parameters
    ----------
    path : a .gpv file. Its task and method must be installed or registered.
    """
    refuse_urls(path)
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file")
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # Any library that a method restores itself with may raise its own kind.
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: not a gpvision model, or a damaged one ({problem})") from error


# As the top level names them.
save, load = save_model, load_model


def _read(archive: zipfile.ZipFile) -> Method:
    members = {member.filename: member for member in archive.infolist()}
    unpacked_bytes = sum(member.file_size for member in members.values())
    if unpacked_bytes > MAX_UNPACKED_BYTES or members[_MANIFEST].file_size > MAX_JSON_BYTES:
        raise InputError(
            f"a model may unpack to {MAX_UNPACKED_BYTES:,} bytes, {MAX_JSON_BYTES:,} of them JSON"
        )

    def take(name: str) -> bytes:
        """Each member only once, and no more than it declares, or the limits would not hold."""
        member = members.pop(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is not deflated")
        with archive.open(member) as content:
            return content.read(member.file_size)

    manifest = json.loads(take(_MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"it has model format {manifest['format']} and this gpvision reads {FORMAT}; upgrade it"
        )
    if manifest["format"] not in range(1, FORMAT + 1):
        raise ValueError(f"there is no format {manifest['format']}")
    try:
        renamed = registry.task(manifest["task"]).renamed.get(manifest["format"], {})
        kind = registry.method_class(manifest["task"], renamed.get(manifest["method"], manifest["method"]))
    except InputError as error:
        raise InputError(f"it needs the packages {', '.join(manifest['plugins'])}: {error}") from None

    def unpacked(value: Any) -> Any:
        match value:
            case {"$array": member}:
                return _array(take(member))
            case {"$team": state}:
                return Team.from_state(unpacked(state))
            case {"$float": text}:
                return float(text)
            case dict():
                return {key.removeprefix("$"): unpacked(each) for key, each in value.items()}
            case list():
                return [unpacked(each) for each in value]
        return value

    model = kind.parse(manifest["settings"]).restore(unpacked(manifest["state"]))
    model.verify()
    return model


def _array(content: bytes) -> np.ndarray:
    array = np.lib.format.read_array(io.BytesIO(content), allow_pickle=False)
    if not array.dtype.isnative or max(array.shape, default=0) > MAX_UNPACKED_BYTES:
        raise ValueError(f"no model has an array of {array.dtype.str} and shape {array.shape}")
    return array


def teams_of(model: Method) -> dict[str, Team]:
    """A model's teams by name. A name is the team's place in the model's state, such as "teams.coarse".

    Parameters
    ----------
    model : a fitted model.
    """
    teams: dict[str, Team] = {}
    _map_teams(model.state(), teams.setdefault)
    return teams


def with_teams(model: Method, teams: Mapping[str, Team]) -> Method:
    """A copy of a model with some of its teams replaced.

    Parameters
    ----------
    model : a fitted model.
    teams : the new teams, by the names that `teams_of` gives.
    """
    return replace(model).restore(_map_teams(model.state(), teams.get))


@dataclass(frozen=True, eq=False)
class SizedModel:
    """A point on a model's front. `added_loss` is on the training cases, as a share of a constant answer's."""

    size: int
    added_loss: float
    teams: dict[str, Team] = field(repr=False)
    whole: Method = field(repr=False)

    @property
    def model(self) -> Any:
        return with_teams(self.whole, self.teams)


def front(model: Method | str | Path) -> list[SizedModel]:
    """The smaller models that training found, from the smallest up to the model itself.

    Each has its `size` in nodes, its `added_loss` and the `model`. The list is empty if nothing was evolved.

    Parameters
    ----------
    model : a fitted model or a .gpv file.
    """
    whole = load_model(model) if isinstance(model, str | Path) else model
    teams = teams_of(whole)
    return [
        SizedModel(size, excess, dict(zip(teams, chosen, strict=True)), whole)
        for size, excess, chosen in (joint_front(list(teams.values())) if teams else ())
    ]


def _map_teams(value: Any, change: Callable[[str, Team], Team], place: tuple[str, ...] = ()) -> Any:
    if isinstance(value, Team):
        return change(".".join(place), value)
    if isinstance(value, Mapping):
        return {key: _map_teams(each, change, (*place, key)) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_map_teams(each, change, (*place, str(index))) for index, each in enumerate(value)]
    return value
