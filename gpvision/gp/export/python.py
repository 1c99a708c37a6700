"""Teams as Python that needs only NumPy, and gives the engine's outputs bit for bit."""

from collections.abc import Iterator, Mapping

import numpy as np

from gpvision.gp.ensemble.team import Team
from gpvision.gp.export.expressions import python_literal as literal
from gpvision.gp.export.steps import Step, regions_in, spelt, steps_of
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Constant, Input
from gpvision.gp.language.primitives import RegionPrimitive
from gpvision.gp.program import Program

_HEADER = '''"""Evolved by gpvision. It needs only NumPy.

A case holds what the trees read in training, after any preparation and scaling. Of two classes, a score above 0
means the second; of more, the greatest score wins.
"""

import numpy as np'''

_FOLD = '''def span(a, b, size):
    """The first and the last pixel between two corners, which are clamped (NaN to 0) and floored."""
    a, b = (np.fmin(np.fmax(corner, 0), size - 1).astype(np.intp) for corner in (a, b))
    return np.minimum(a, b), np.maximum(a, b)


def fold(step, start, plane, x0, y0, x1, y1):
    """Fold each column of a rectangle from the top, then the columns from the left. Also count its pixels."""
    (top, bottom), (left, right) = span(y0, y1, plane.shape[-2]), span(x0, x1, plane.shape[-1])
    columns = np.full(plane.shape[:-2] + plane.shape[-1:], start)
    for y in range(top.min(initial=plane.shape[-2]), bottom.max(initial=0) + 1):
        inside = (top <= y) & (y <= bottom)
        columns = np.where(inside[..., None], step(columns, plane[..., y, :]), columns)
    total = np.full(plane.shape[:-2], start)
    for x in range(left.min(initial=plane.shape[-1]), right.max(initial=0) + 1):
        total = np.where((left <= x) & (x <= right), step(total, columns[..., x]), total)
    return total, f32((bottom - top + 1) * (right - left + 1))'''


def module(teams: Mapping[str, Team]) -> str:
    """A file with one function for each team, named by its key."""
    return f"{_HEADER}\n\n{definitions(teams)}\n"


def definitions(teams: Mapping[str, Team]) -> str:
    """The functions alone, for a file that has imported NumPy as `np`."""
    regions = regions_in(teams.values())
    blocks = ["f32 = np.float32", *[_FOLD][: len(regions)], *map(_region, regions)]
    for name, team in teams.items():
        blocks += [_tree(f"{name}_tree_{k}", program) for k, program in enumerate(team.programs, 1)]
        blocks.append("\n".join(_team(name, team)))
    return "\n\n\n".join(blocks)


def _region(primitive: RegionPrimitive) -> str:
    step = spelt(primitive, "python", "ab")
    return (
        f"def {primitive.name}(plane, *corners):\n"
        f"    total, {'count' if primitive.mean else '_'} = "
        f"fold(lambda a, b: {step}, {literal(primitive.start)}, plane, *corners)\n"
        f"    return total{' / count' * primitive.mean}"
    )


def _tree(name: str, program: Program) -> str:
    def leaf(node: Constant | Input) -> str:
        if isinstance(node, Input):
            return f"x[..., {', '.join(map(str, np.unravel_index(node.index, program.language.shape)))}]"
        return f"np.{bool(node.value)}_" if node.kind is bool else literal(node.value)

    steps, output = steps_of(program, leaf)
    body = [f"{step.variable} = {_expression(step, program.language)}" for step in steps]
    return "\n    ".join([f"def {name}(x):", *body, f"return {output}"])


def _expression(step: Step, language: Language) -> str:
    operation = step.call.operation
    if step.call.reads_region:
        plane = f"x[..., {operation.plane}, :, :]" if len(language.shape) == 3 else "x"
        return f"{step.call.name}({', '.join([plane, *step.operands])})"
    text = spelt(operation.primitive, "python", step.operands)
    if step.call.name:
        return text
    return f"np.asarray({text}, {'bool' if operation.primitive.returns is bool else 'f32'})"


def _team(name: str, team: Team) -> Iterator[str]:
    shape, names = team.language.shape, team.language.names
    if names:
        yield f"{name.upper()}_{'COLUMNS' if len(shape) == 1 else 'PLANES'} = {list(names)!r}\n\n"
    sides = ", ".join(map(str, shape))
    yield f"def {name}(cases):"
    yield f'    """From cases of shape (..., {sides}) to scores of shape (..., {len(team.bias)})."""'
    yield "    x = np.asarray(cases, f32)"
    yield f"    if x.shape[-{len(shape)}:] != {shape}:"
    yield f'        raise ValueError(f"the cases must have shape (..., {sides}), not {{x.shape}}")'
    yield f"    total = np.full((*x.shape[:-{len(shape)}], {len(team.bias)}), {_vector(team.bias)})"
    yield '    with np.errstate(all="ignore"):'
    for k, ((low, high), weights) in enumerate(zip(team.limits, team.weights, strict=True), 1):
        yield f"        vote = np.fmin(np.fmax({name}_tree_{k}(x), {literal(low)}), {literal(high)})"
        yield f"        total += vote[..., None] * {_vector(weights)}"
    yield "    return total"


def _vector(values: np.ndarray) -> str:
    return literal(values[0]) if len(values) == 1 else f"np.array([{', '.join(map(literal, values))}])"
