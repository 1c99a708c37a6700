"""Things that settings choose by name, and that plugins may add to."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import entry_points
from typing import TypeVar

from gpvision.errors import InputError, unknown

Entry = TypeVar("Entry")


class Registry(Mapping[str, Entry]):
    """The installed extensions are imported before any name but a sealed one is looked for."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._entries: dict[str, Entry] = {}
        self.sealed: tuple[str, ...] = ()

    def add(self, name: str, entry: Entry) -> None:
        """Add an entry, or replace one's own, as happens when a notebook cell runs again."""
        if name in self.sealed:
            raise InputError(f"{name!r} is a built-in {self._kind}; choose another name")
        self._entries[name] = entry

    def seal(self) -> None:
        """Protect the entries so far, since saved models rely on their meaning."""
        self.sealed = tuple(self._entries)

    def own(self) -> list[Entry]:
        """The entries so far, without looking for extensions."""
        return list(self._entries.values())

    def __getitem__(self, name: str) -> Entry:
        if name not in self:
            raise unknown(self._kind, name, self._entries)
        return self._entries[name]

    def __contains__(self, name: object) -> bool:
        if name not in self.sealed:
            _import_extensions()
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        _import_extensions()
        return iter(self._entries)

    def __len__(self) -> int:
        _import_extensions()
        return len(self._entries)


@cache
def _import_extensions() -> None:
    for extension in entry_points(group="gpvision.operators"):
        extension.load()
