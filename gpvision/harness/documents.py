"""YAML files and `KEY=VALUE` overrides, as plain values."""

import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, TypeVar

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode

from gpvision.errors import InputError, refuse_urls
from gpvision.settings import Settings

Kind = TypeVar("Kind", bound=Settings)

MAX_BYTES = 2**20
MAX_VALUES = 100_000


def read_yaml(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which `no` is text and `1e-3` a number. The top level must be a mapping."""
    refuse_urls(path)
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a YAML file may have at most {MAX_BYTES:,} bytes")
    try:
        document = _parse(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`")
    return document


def read_settings(kind: type[Kind], path: Path) -> Kind:
    document = read_yaml(path)
    try:
        return kind.parse(document)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def yaml_text(document: Mapping[str, Any]) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def parse_overrides(overrides: Iterable[str] | Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys to values, from `KEY=VALUE` texts whose values are YAML."""
    if isinstance(overrides, Mapping):
        return dict(overrides)
    parsed = {}
    for override in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = override.partition("=")
        if not (key and equals):
            raise InputError(f"--set {override}: expected KEY=VALUE")
        parsed[key.strip()] = _parse(value, f"--set {override}")
    return parsed


def set_key(document: dict[str, Any], dotted_key: str, value: Any) -> None:
    *parents, last = dotted_key.split(".")
    for parent in parents:
        if document.get(parent) is None:
            document[parent] = {}
        document = document[parent]
        if not isinstance(document, dict):
            raise InputError(f"--set {dotted_key}: {parent} has a value, and no keys of its own")
    document[last] = value


class _BoundedConstructor(SafeConstructor):
    """Counts before it builds, as building a `<<` merge already copies what the aliases stand for."""

    def construct_document(self, node: Node) -> Any:
        if any(total > MAX_VALUES for total in accumulate(_sizes(node))):
            raise InputError(f"its aliases expand to more than {MAX_VALUES:,} keys and values")
        return super().construct_document(node)

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Keys are names, and so stay as they are spelt: 007 is not 7, and 1.10 is not 1.1."""
        for key, _ in node.value:
            if isinstance(key, ScalarNode) and key.value != "<<":
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


def _sizes(node: Node) -> Iterator[int]:
    """Of each key and value, where a long text counts as several."""
    if isinstance(node, ScalarNode):
        yield 1 + len(node.value) // 100
        return
    yield 1
    for child in chain.from_iterable(node.value) if isinstance(node, MappingNode) else node.value:
        yield from _sizes(child)


def _unshared(value: Any) -> Any:
    """A copy in which aliases no longer share anything, and keys are text."""
    if isinstance(value, dict):
        return {str(key): _unshared(entry) for key, entry in value.items()}
    return [_unshared(entry) for entry in value] if isinstance(value, list) else value


def _parse(text: str | bytes, source: str) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _BoundedConstructor
    try:
        return _unshared(yaml.load(text))
    except RecursionError:
        raise InputError(f"{source}: it is nested too deeply, or contains itself") from None
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    except Exception as error:  # For a bad tag, escape or version, ruamel lets built-in kinds out.
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or " ".join(str(error).split())
        hint = "; put a lone * in quotes" if "alias" in str(error) else ""
        if "\u00a0".encode() in (text if isinstance(text, bytes) else text.encode(errors="replace")):
            hint += "; the text has no-break spaces, so type them again as plain ones"
        raise InputError(f"{source}{place}: not valid YAML in UTF-8: {problem}{hint}") from None
