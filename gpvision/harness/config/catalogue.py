"""Plugins and their parameters, as text."""

import ast
import inspect
import json
import textwrap
from collections.abc import Iterator
from dataclasses import MISSING, fields
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from gpvision.errors import InputError
from gpvision.harness import registry
from gpvision.settings import Settings


class Parameter(NamedTuple):
    name: str
    default: str
    meaning: str


def parameters_of(kind: type[Settings]) -> list[Parameter]:
    meanings: dict[str, str] = {}
    for ancestor in reversed(kind.__mro__):
        if Settings in ancestor.__mro__:
            meanings |= _field_docs(ancestor)
    parameters = []
    for field in fields(kind):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        shown = "required" if default is MISSING else json.dumps(default, default=str, ensure_ascii=False)
        parameters.append(Parameter(field.name, shown, meanings.get(field.name, "")))
    return [parameter for parameter in parameters if parameter.name != "random_state"]


@cache
def _field_docs(kind: type) -> dict[str, str]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    docs = {}
    for pair in pairwise(getattr(definition, "body", [])):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                docs[name] = " ".join(text.split())
    return docs


def describe(task: str | None = None) -> Iterator[str]:
    """Lines about every task, or about one task with all its parameters."""
    for name in [task] if task else registry.installed("tasks"):
        try:
            yield f"{name}: {summary_of(type(registry.task(name)))}"
            for group in ("datasets", "methods"):
                yield from _describe_group(name, group, detailed=bool(task))
        except InputError as error:
            if task:
                raise
            yield f"{name}: {error}"


def _describe_group(task: str, group: str, *, detailed: bool) -> Iterator[str]:
    choices = registry.offered(task, group)
    if not detailed:
        yield f"  {group}: {', '.join(choices)}"
        return
    for name in choices:
        kind = registry.load(group[:-1], name, choices)
        yield f"\n  {group[:-1]} {name}: {summary_of(kind)}"
        yield from (f"    {each.name} = {each.default}  {each.meaning}" for each in parameters_of(kind))


def summary_of(kind: type) -> str:
    return (inspect.getdoc(kind) or "").partition("\n")[0]
