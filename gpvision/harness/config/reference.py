"""The config reference, as Markdown from the schemas. `make reference` writes it to docs/reference.md."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from gpvision.data import pictures
from gpvision.files import write_whole
from gpvision.gp.ensemble import team
from gpvision.gp.language import parser
from gpvision.harness import documents, models, registry
from gpvision.harness.config import experiment as config
from gpvision.harness.config.catalogue import Parameter, parameters_of, summary_of
from gpvision.harness.contracts import resolved
from gpvision.settings import Settings

_INTRODUCTION = """\
# Config reference

<!-- `make reference` writes this page. To change it, edit the fields in the source. -->

Every key of a [config](experiments.md). A method's parameters are also what `gpvision train --set` and its Python
class take. Those marked \\*, and a method's table format, can be changed after training, with `--set` to `apply`
and `evaluate`. `gpvision list TASK` prints the keys of any installed task.
"""
# Classes whose fields serve several tasks, and are listed once.
_SHARED = {
    "Every dataset": "gpvision.harness.contracts:Dataset",
    "Table format": "gpvision.data.tables:TableFormat",
    "Evolution": "gpvision.gp:EvolutionSettings",
    "Teams": "gpvision.gp:TeamSettings",
    "Network training": "gpvision.learn.network:TrainingSettings",
}
_LIMITS = {
    "a tree's depth": parser.MAX_DEPTH,
    "a tree's nodes": parser.MAX_NODES,
    "a picture's pixels, judged from its header": pictures.PIXEL_LIMIT,
    "a YAML file's bytes": documents.MAX_BYTES,
    "a YAML file's keys and values, once its aliases are expanded": documents.MAX_VALUES,
    "a config's jobs": config.MAX_JOBS,
    "a model file's bytes, once unpacked": models.MAX_UNPACKED_BYTES,
    "the bytes of its `model.json`": models.MAX_JSON_BYTES,
    "the values in one case of a saved program": team.MAX_SAVED_INPUTS,
}
_BOUNDS = {"minimum": "from", "exclusiveMinimum": "above", "maximum": "up to", "exclusiveMaximum": "below"}
_NAMES = {"string": "text", "object": "mapping"}


def reference() -> str:
    """The page for the built-in tasks."""
    shared = {title: resolve_name(name) for title, name in _SHARED.items()}
    tasks = [
        name for name, target in registry.installed("tasks").items() if str(target).startswith("gpvision.")
    ]
    parts = [_INTRODUCTION, " · ".join(map(_link, [*shared, *tasks, "Limits"])) + "\n"]
    for title, kind in {"Top level": config.ConfigFile, **shared}.items():
        inherited = {
            each.name for base in shared.values() if base in kind.__mro__[1:] for each in fields(base)
        }
        rows = [_row(kind, each) for each in parameters_of(kind) if each.name not in inherited]
        parts += [f"## {title}\n", _table(("key", "value", "default", "meaning"), rows)]
    for name in tasks:
        task = registry.task(name)
        parts += [f"## {name}\n", summary_of(type(task)) + "\n"]
        parts += [*_group("dataset kind", task.datasets, shared), *_group("method", task.methods, shared)]
    limits = [(what, f"{most:,}") for what, most in _LIMITS.items()]
    parts += ["## Limits\n", "Input beyond these is refused.\n", _table(("what", "at most"), limits)]
    return "\n".join(parts)


def _group(noun: str, targets: registry.Targets, shared: Mapping[str, type[Settings]]) -> Iterator[str]:
    """A table of a task's datasets or methods, and one of the parameters that are not shared."""
    overview, owners = [], defaultdict(list)
    for name, target in targets.items():
        kind = resolved(target)
        bases = {title: base for title, base in shared.items() if issubclass(kind, base)}
        usual = {each.name: each for base in bases.values() for each in parameters_of(base)}
        changed = []
        for each in parameters_of(kind):
            if each.name not in usual or each.meaning != usual[each.name].meaning:
                owners[_row(kind, each)].append(f"`{name}`")
            elif each != usual[each.name]:
                changed.append(f"`{each.name}: {each.default}`")
        also = ", ".join(map(_link, bases)) + (f", with {', '.join(changed)}" if changed else "")
        overview.append((f"`{name}`", summary_of(kind), also))
    yield _table((noun, "what it is", "also takes"), overview)
    if owners:
        rows = [
            (key, "all" if len(of) == len(targets) else ", ".join(of), *rest)
            for (key, *rest), of in owners.items()
        ]
        yield _table(("key", "of", "value", "default", "meaning"), sorted(rows))


def _row(kind: type[Settings], parameter: Parameter) -> tuple[str, ...]:
    schema = TypeAdapter(get_type_hints(kind, include_extras=True)[parameter.name]).json_schema()
    key = f"`{parameter.name}`" + r"\*" * (parameter.name in getattr(kind, "adjustable", ()))
    default = parameter.default if parameter.default == "required" else f"`{parameter.default}`"
    return key, _in_words(schema), default, parameter.meaning


def _in_words(schema: dict[str, Any]) -> str:
    match schema:
        case {"anyOf": choices}:
            return " or ".join(map(_in_words, choices))
        case {"enum": values}:
            return ", ".join(f"`{value}`" for value in values)
        case {"const": value}:
            return f"`{value}`"
        case {"prefixItems": items}:
            return f"{len(items)} × {' or '.join(dict.fromkeys(map(_in_words, items)))}"
        case {"items": item}:
            return f"list of ({_in_words(item)})" if "anyOf" in item else f"list of {_in_words(item)}"
        case {"format": name}:
            return name
        case {"type": name}:
            bounds = " ".join(f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema)
            return f"{_NAMES.get(name, name)} {bounds}".strip()
    return "any"


def _link(title: str) -> str:
    return f"[{title.lower()}](#{title.lower().replace(' ', '-')})"


def _table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in (header, *rows)]
    return "".join([lines[0], "|---" * len(header) + "|\n", *lines[1:]])


if __name__ == "__main__":
    write_whole(Path(sys.argv[1]), reference())
