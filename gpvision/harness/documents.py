"""YAML files and `KEY=VALUE` overrides, as plain values."""

import io
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from gpvision.errors import InputError

MAX_BYTES = 2**20
MAX_VALUES = 100_000


def read_yaml(path: Path) -> dict[str, Any]:
    """YAML 1.2, in which `no` is text and `1e-3` a number. The top level must be a mapping."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: a YAML file may have at most {MAX_BYTES:,} bytes")
    document = _parse(path.read_bytes(), str(path))
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected lines of the form `key: value`")
    return document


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


def _parse(text: str | bytes, source: str) -> Any:
    seen = count()

    def expanded(value: Any) -> Any:
        """A copy in which aliases no longer share anything, and keys are text."""
        if next(seen) > MAX_VALUES:
            raise InputError(f"{source}: its aliases expand to more than {MAX_VALUES:,} values")
        if isinstance(value, dict):
            return {str(key): expanded(entry) for key, entry in value.items()}
        return [expanded(entry) for entry in value] if isinstance(value, list) else value

    try:
        return expanded(YAML(typ="safe", pure=True).load(text))
    except RecursionError:
        raise InputError(f"{source}: it is nested too deeply, or contains itself") from None
    except InputError:
        raise
    except (YAMLError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or " ".join(str(error).split())
        hint = "; put a lone * in quotes" if "alias" in str(error) else ""
        raise InputError(f"{source}{place}: not valid YAML in UTF-8: {problem}{hint}") from None
