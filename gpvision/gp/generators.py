"""Random trees for a plain DEAP loop."""

import random
from typing import Any

from deap import gp


def half_and_half(pset: gp.PrimitiveSetTyped, min_: int, max_: int, type_: type | None = None) -> list[Any]:
    """Like `deap.gp.genHalfAndHalf`, which raises where a type has no primitive, as a fixed corner has none.

    Such a branch ends early here. A truth ends in a comparison rather than in a constant, where it can.
    """
    height, full = random.randint(min_, max_), random.random() < 0.5
    nodes, holes = [], [(0, type_ or pset.ret)]
    while holes:
        depth, kind = holes.pop()
        ends = depth >= height or (not full and depth >= min_ and random.random() < 0.3)
        choices = [
            primitive
            for primitive in pset.primitives[kind]
            if not ends or (kind is bool and bool not in primitive.args)
        ]
        node = random.choice(choices or pset.terminals[kind])
        nodes.append(node() if isinstance(node, type) else node)
        holes.extend((depth + 1, argument) for argument in reversed(node.args if choices else ()))
    return nodes
