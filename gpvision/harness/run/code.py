"""The code that a job can reach, and its digest.

Of gpvision, that is all that lies below the plugins, and those plugins that reachable code names, in an import
anywhere or in a string. Any other package counts whole. A class of a script or a notebook counts as it is defined.
"""

import dis
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import cloudpickle

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.harness.store.digests import checksum_of, digest, versions, visible_files

_PLUGINS = "gpvision.plugins"
# No job imports these, as the layers forbid it.
_APART = ("analysis", "cli", "demonstration.py", "experiments", "explore", "plugins", "sample_data.py")
# Another package's folder may hold its results too.
_SOURCE_SUFFIXES = (".py", ".so", ".pyd", ".yaml", ".yml", ".toml", ".json", ".csv", ".txt", ".npy", ".npz")
_NAMED_PLUGIN = re.compile(rb"gpvision\.plugins\.(\w+)")
_NAMED_TASK = re.compile(rb"\bregistry\.(?:task|offered|method_class|dataset_class)\(\s*(?:[\"'](\w+))?")
# Ways to a plugin that do not show which. The top level has names from several.
_ANY_PLUGIN = re.compile(
    rb"(?m)gpvision\.plugins(?!\.\w)|^\s*import gpvision\b(?!\.)|^\s*from gpvision import (?!_)"
    rb"|^\s*from gpvision\.harness\.(?:registry|commands) import"
)
# What Python and its libraries note in a class, and which says nothing of its behaviour.
_BOOKKEEPING = re.compile(r"_abc_impl|__(?:dict|weakref|firstlineno|slotnames|dataclass_\w+|annotat\w+)__")


class _Source(NamedTuple):
    digest: str
    reaches: frozenset[str]


def units_of(modules: Iterable[str], any_plugin: bool = False) -> list[str]:
    """The packages and built-in plugins that code in those modules can reach."""
    found, waiting = set(), {"gpvision", *map(_unit_of, modules), *(_plugins() if any_plugin else ())}
    while waiting:
        found |= waiting
        waiting = {unit for each in waiting for unit in _first_source(each).reaches} - found
    return sorted(found)


def code_of(units: Iterable[str]) -> dict[str, str]:
    """The versions, and a digest of each unit's code, rules and tables as this process first found them."""
    return versions() | {f"{unit} source": _first_source(unit).digest for unit in units}


def require_unchanged_source(unit: str) -> None:
    """After an edit, nothing tells whether the old code or the new is the one that is loaded."""
    if _read_source(unit) != _first_source(unit):
        raise InputError(f"the source of {unit} has changed since an earlier run; restart Python")


def _unit_of(module: str) -> str:
    return ".".join(module.split(".")[: 3 if module.startswith(f"{_PLUGINS}.") else 1])


def _plugins() -> set[str]:
    return {f"{_PLUGINS}.{path.parent.name}" for path in _places(_PLUGINS)[0].glob("*/__init__.py")}


@cache
def _places(unit: str) -> list[Path]:
    spec = find_spec(unit)
    names = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [Path(name) for name in dict.fromkeys(names) if name]


def _read_source(unit: str) -> _Source:
    files = {place: list(_files_of(unit, place)) for place in _places(unit)}
    total = digest([checksum_of(own, place.parent) for place, own in files.items()])
    if unit == "gpvision":
        return _Source(total, frozenset())
    code = b"\n".join(file.read_bytes() for own in files.values() for file in own if file.suffix == ".py")
    tasks = [name.decode() for name in _NAMED_TASK.findall(code)]
    if _ANY_PLUGIN.search(code) or not all(tasks):
        return _Source(total, frozenset(_plugins()))
    targets = (registry.installed("tasks").get(name) for name in tasks)
    named = {f"{_PLUGINS}.{name.decode()}" for name in _NAMED_PLUGIN.findall(code)}
    asked = {_unit_of(target.partition(":")[0]) for target in targets if isinstance(target, str)}
    return _Source(total, frozenset(named | asked))


_first_source = cache(_read_source)


def _files_of(unit: str, place: Path) -> Iterable[Path]:
    if not place.is_dir():
        return _with_imports(place, set())
    if unit.partition(".")[0] != "gpvision":
        return (file for file in visible_files(place) if file.suffix in _SOURCE_SUFFIXES)
    parts = (path for path in place.glob("[!.]*") if unit != "gpvision" or path.name not in _APART)
    return (file for part in parts for file in visible_files(part) if "__pycache__" not in file.parts)


def _with_imports(module: Path, found: set[Path]) -> set[Path]:
    """A lone module, and those beside it that it imports or names in a "module:Class"."""
    if module.is_file() and module not in found:
        found.add(module)
        for names in re.findall(rb"(?m)^\s*(?:from|import)\s+(\w+)|[\"'](\w+):\w", module.read_bytes()):
            _with_imports(module.with_name(f"{b''.join(names).decode()}.py"), found)
    return found


class Definitions:
    """A digest of what a script or a notebook defines of some classes, and the modules that those lean on."""

    def __init__(self, classes: Iterable[type]) -> None:
        self.modules: set[str] = set()
        self._seen: list[object] = []
        self.digest = digest(self._described(list(classes)))

    def _described(self, value: Any) -> Any:
        """As plain values, which are the same whenever the same code has run."""
        match value:
            case None | bool() | int() | float() | complex() | str() | bytes():
                return repr(value)
            case ModuleType():
                self._lean_on(value.__name__)
                return value.__name__
            case list() | tuple():
                return list(map(self._described, value))
            case set() | frozenset():
                return sorted(map(self._described, value), key=repr)
            case Mapping():
                return self._described(list(value.items()))
            case CodeType():
                return self._described([value.co_code, value.co_consts, value.co_names])
            case type() | FunctionType():
                return self._defined(value)
            case property():
                return self._described([value.fget, value.fset])
        # Static, class and cached methods, and compiled functions.
        if inner := getattr(value, "__wrapped__", None) or getattr(value, "func", None):
            return self._described([inner, getattr(value, "args", None), getattr(value, "keywords", None)])
        if _is_unimportable(type(value)) and hasattr(value, "__dict__") and self._is_new(value):
            return self._described([type(value), vars(value)])
        try:
            return hashlib.sha256(cloudpickle.dumps(value)).hexdigest()
        except Exception:  # Such as an open file, whose type is all that can be told.
            return self._described(type(value))

    def _defined(self, value: type | FunctionType) -> Any:
        if not _is_unimportable(value):
            self._lean_on(value.__module__ or "")
            return f"{value.__module__}:{value.__qualname__}"
        if not self._is_new(value):
            return value.__qualname__
        if isinstance(value, type):
            own = {name: each for name, each in vars(value).items() if not _BOOKKEEPING.fullmatch(name)}
            return self._described([value.__bases__, own])
        for module in _arguments(value.__code__, "IMPORT_NAME"):
            self._lean_on(module)
        names = _arguments(value.__code__, "LOAD_GLOBAL")
        used = {name: value.__globals__[name] for name in names if name in value.__globals__}
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return self._described([value.__code__, value.__defaults__, value.__kwdefaults__, cells, used])

    def _is_new(self, value: object) -> bool:
        if is_new := not any(value is each for each in self._seen):
            self._seen.append(value)
        return is_new

    def _lean_on(self, module: str) -> None:
        """Libraries count by their versions. A user's own modules lie beside the script."""
        top = module.partition(".")[0]
        places = (Path(folder, top + end) for folder in ("", sys.path[0]) for end in ("/__init__.py", ".py"))
        if top == "gpvision" or (top.isidentifier() and top != "__main__" and any(map(Path.is_file, places))):
            self.modules.add(module)


def _is_unimportable(value: type | FunctionType) -> bool:
    return value.__module__ == "__main__" or "<locals>" in value.__qualname__


def _arguments(code: CodeType, operation: str) -> Iterator[str]:
    """Of each instruction of that kind, in inner functions too."""
    for instruction in dis.get_instructions(code):
        if instruction.opname == operation:
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _arguments(instruction.argval, operation)
