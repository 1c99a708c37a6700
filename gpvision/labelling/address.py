"""Where a folder's page is served. After a killed server, the next one answers where the open page still asks."""

import hashlib
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from platformdirs import user_state_path

from gpvision.errors import InputError

LOOPBACK = "127.0.0.1"


class Address(NamedTuple):
    listener: socket.socket
    token: str

    @property
    def port(self) -> int:
        return int(self.listener.getsockname()[1])

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/{self.token}/"


@contextmanager
def address_for(labels: Path, port: int | None) -> Iterator[Address]:
    """Only one server at a time may hold a folder of labels."""
    folder = user_state_path("gpvision") / "label"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    note = folder / hashlib.sha256(os.fsencode(labels.resolve())).hexdigest()[:24]
    try:
        lock = FileLock(note.with_suffix(".lock")).acquire(timeout=0)
    except Timeout:
        raise InputError(f"{labels}: is open in another `gpvision label`; use its page, or stop it") from None
    with lock:
        address = _earlier(note, port) or Address(_listener(port or 0), secrets.token_urlsafe(24))
        with address.listener:
            note.write_text(f"{address.port} {address.token}")
            yield address
        note.unlink()


def _earlier(note: Path, port: int | None) -> Address | None:
    with suppress(OSError, ValueError, InputError):
        earlier, token = note.read_text().split()
        return Address(_listener(int(earlier)), token) if port in (None, int(earlier)) else None
    return None


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"cannot listen on port {port} ({os.strerror(error.errno or 0)}); give another"
        ) from None
