"""The exception that means "your input", as opposed to "our bug"."""

from collections.abc import Iterable
from difflib import get_close_matches

from gpvision.redaction import is_url, redact, safe_name


class InputError(ValueError):
    """Raised for a mistake in the input. The message names the file, the place and the fix."""

    def __init__(self, message: str, *, public: bool = False) -> None:
        """`public` says that the URLs in the message are not the user's, and may be shown whole."""
        # A stream's URL may turn up in any message, when it is mistyped or given in the wrong place.
        super().__init__(message if public else redact(message))


class MissingDataError(InputError):
    """A file or folder that a config names is not there."""


def refuse_urls(*paths: object) -> None:
    """For places that take only files. As a path, a URL would leave its secrets in names and messages."""
    for path in filter(is_url, paths):
        raise InputError(f"{safe_name(str(path))}: is a URL, but a file or folder is needed in its place")


def unknown(what: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one or else all of them."""
    names = sorted(known)
    nearest = get_close_matches(name, names, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names) or 'nothing'}"
    return InputError(f"unknown {what} {name!r}; {hint}")
