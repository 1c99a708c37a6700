"""A map's formula as one numba loop, so that its intermediate values never reach memory."""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np

from gpvision.gp.operations import find_primitive
from gpvision.jit import kernel
from gpvision.plugins.motion.planes.graph import SCALAR, Graph, Plane


def fused(plane: Plane, graph: Graph) -> Callable[..., None]:
    """A kernel of the output and the plane's inputs."""
    variables = {plane.program.language.input_text(k): f"x{k}" for k in range(len(plane.inputs))}

    def expression(nodes: Iterator[Any]) -> str:
        """Nothing of a model's own text gets in: only known primitives, numbered inputs and numbers."""
        node = next(nodes)
        if node.arity:
            return f"do_{node.name}({', '.join(expression(nodes) for _ in range(node.arity))})"
        return variables[node.value] if isinstance(node.value, str) else f"np.float32({float(node.value)!r})"

    scalar = [graph[name].level == SCALAR for name in plane.inputs]
    lines = [
        f"(out, {', '.join(f'p{k}' for k in range(len(scalar)))}):",
        *(f"    x{k} = p{k}.flat[0]" for k, once in enumerate(scalar) if once),
        "    for i in range(out.size):",
        *(f"        x{k} = p{k}.flat[i]" for k, once in enumerate(scalar) if not once),
        f"        out.flat[i] = {expression(iter(plane.program))}",
    ]
    return _compile("\n".join(lines), tuple(plane.program.language.opcodes))


@cache
def _compile(source: str, primitives: tuple[str, ...]) -> Callable[..., None]:
    # The digest in its name gives each formula a cache file of its own.
    name = "map_" + hashlib.sha256(source.encode()).hexdigest()[:16]
    scope: dict[str, Any] = {"__name__": __name__, "np": np, "inf": np.inf, "nan": np.nan}
    scope |= {f"do_{each}": find_primitive(each).function for each in primitives}
    exec(compile(f"def {name}{source}", __file__, "exec"), scope)
    return kernel(scope[name])
