"""Names for URLs that hold no secret: no user, no password, no query, and no key in the path."""

import os
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

# A path object has merged the two slashes, and on Windows turned them round.
_SCHEME = r"[A-Za-z][A-Za-z0-9+.-]+:[/\\]{1,2}"
_HOST = re.compile(r"([\w.-]+|\[[0-9A-Fa-f:.]+\])(:\d{1,5})?")
_ADDRESS = r"\d{1,3}(?:\.\d{1,3}){3}|localhost|\[[0-9A-Fa-f:.]+\]"
_DOMAIN = r"[\w.-]+\.(?:com|net|org|io|tv|local|lan|home|internal|example|test)|[\w-]+(?:\.[\w-]+)+\.[a-z]{2}"
# Without a scheme, a URL gives itself away by its user and password, or by its parameters.
_SCHEMELESS = r"[^\s/\\@:'\"=(]+:(?![/\\\s])\S*@|[^\s'\"=(]*(?:\?[\w.-]+|(?i:passw(?:or)?d|pwd|token))="
_URL = re.compile(rf"{_SCHEME}|(?://)?(?:{_SCHEMELESS}|(?:{_ADDRESS}|{_DOMAIN}):\d+[/\\])")
# A host without a port may be a folder's name, which is reason to hide what follows but not to refuse it.
_HOST_FIRST = rf"(?P<host>(?:{_ADDRESS}|{_DOMAIN})(?::\d+)?|[A-Za-z][\w.-]*:\d{{2,5}})[/\\]"
_URL_IN_TEXT = re.compile(
    rf"(?:(?<![A-Za-z0-9+.-]){_SCHEME}(?:[^\s/@:]*:[^/@\n]*@)?"
    rf"|(?<![^\s'\"(=\[])(?:/{{0,2}}{_HOST_FIRST}|(?://)?(?:{_SCHEMELESS})))"
    r"\S*?(?=[:;,.)\]'\"]*(?:\s|$))"
)
_CREDENTIAL = re.compile(
    r"(?i)(?<![a-z])(?:[a-z]*(?:pas|pw|use|usr|login|account|auth|cred|pin|secret)[a-z]*|[up])="
    r".*?(?=[&;]|_(?:channel|stream)=|$)"
)
_DIGEST = "~[0-9a-f]{6}"
_PLAIN_PART = re.compile(rf"(?i)(?:live|main|sub|stream|video|cam|camera|ch|channel)\d{{0,2}}|{_DIGEST}|")


def is_url(source: object) -> bool:
    """Whether `source` is a URL, even without its scheme. What exists on disk is not one."""
    return bool(_URL.match(str(source))) and not os.path.lexists(str(source))


def safe_name(url: str) -> str:
    """The scheme, the host and the commonest words of the path, then a digest that tells cameras apart.

    The user and the password stay out of the digest too, or a weak one could be found by trying.
    """
    start = re.match(_SCHEME, url)
    scheme = start[0].rstrip("/\\") + "//" if start else ""
    rest = url[start.end() :] if start else url.lstrip("/")
    authority, path = re.split(r"(?=[/\\?#]|\Z)", rest, maxsplit=1)
    host = authority.rpartition("@")[2]
    if "@" in path or not _HOST.fullmatch(host):  # Which part is the host is not certain.
        if re.fullmatch(f"{_DIGEST}|", rest):
            return url
        return scheme + _digest(_CREDENTIAL.sub("", rest).rpartition("@")[2] if "@" in path else path)
    shown = [host]
    for part in re.split(r"[/\\]", re.split(r"[?#]", path)[0])[1:]:
        if not _PLAIN_PART.fullmatch(part):
            break
        shown.append(part)
    name = "/".join(shown)
    return scheme + (name if len(name) == len(host + path) else f"{name.rstrip('/')}/{_digest(path)}")


def redact(text: str) -> str:
    """`text` with a safe name in the place of each URL."""
    return _URL_IN_TEXT.sub(_replacement, text)


def redact_given(text: str, arguments: Iterable[str]) -> str:
    """The same for URLs that are known, and so are found whole even if they hold spaces or quotes."""
    for url in filter(is_url, arguments):
        for spelling in (url, str(Path(url)), repr(url)[1:-1]):
            text = text.replace(spelling, safe_name(url)).replace(redact(spelling), safe_name(url))
    return text


def _replacement(found: re.Match[str]) -> str:
    on_disk = os.path.lexists(found[0]) or (os.path.lexists(found["host"] or "") and not is_url(found[0]))
    return found[0] if on_disk else safe_name(found[0])


def _digest(text: str) -> str:
    return "~" + sha256(_CREDENTIAL.sub("", text).encode(errors="replace")).hexdigest()[:6]
