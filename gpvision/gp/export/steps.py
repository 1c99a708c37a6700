"""What the targets that are code share: a tree as a list of assignments."""

from collections.abc import Callable, Iterable, Sequence
from string import Template
from typing import NamedTuple

from gpvision.errors import InputError
from gpvision.gp.ensemble.team import Team
from gpvision.gp.export.expressions import as_c, as_python
from gpvision.gp.language.nodes import Call, Constant, Input, Leaf, Node, nest
from gpvision.gp.language.primitives import SLOTS, Primitive, RegionPrimitive, TracedPrimitive
from gpvision.gp.program import Program

_WRITERS = {"python": as_python, "c": as_c}


class Step(NamedTuple):
    variable: str
    call: Call
    operands: list[str]


def steps_of(program: Program, leaf: Callable[[Constant | Input], str]) -> tuple[list[Step], str]:
    """One step for each distinct subtree, children first, and the operand that holds the output."""
    steps: dict[Node, Step] = {}

    def operand(node: Node) -> str:
        if isinstance(node, Leaf):
            raise InputError("only trees of numbers and truths can be exported")
        if not isinstance(node, Call):
            return leaf(node)
        if node not in steps:
            operands = [operand(argument) for argument in node.arguments]
            steps[node] = Step(f"v{len(steps) + 1}", node, operands)
        return steps[node].variable

    output = operand(nest(program.genes, program.language))
    return list(steps.values()), output


def spelt(primitive: Primitive, target: str, operands: Sequence[str]) -> str:
    template = getattr(primitive.spelling, target)
    if template is None and isinstance(primitive, TracedPrimitive) and target in _WRITERS:
        template = _WRITERS[target](primitive.expression)
    if template is None:
        raise InputError(
            f"the primitive {primitive.name!r} has no {target} spelling; "
            f"register it with spelling=Spelling({target}=...)"
        )
    return Template(template).substitute(dict(zip(SLOTS, operands, strict=False)))


def regions_in(teams: Iterable[Team]) -> list[RegionPrimitive]:
    """The region primitives that the teams' programs use."""
    used: dict[RegionPrimitive, None] = {}
    for team in teams:
        names = {node.name for program in team.programs for node in program if node.arity}
        for operation in team.language.operations:
            if operation.name in names and isinstance(operation.primitive, RegionPrimitive):
                used[operation.primitive] = None
    return list(used)
