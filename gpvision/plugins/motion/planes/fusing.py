"""A map's formula as one numba loop, so that its intermediate values never reach memory."""

import hashlib
from collections.abc import Iterator
from functools import cache
from typing import Any

import numba
import numpy as np

from gpvision.gp.kernels.machine import compile_block_function, pointer_to
from gpvision.gp.operations import find_primitive
from gpvision.plugins.motion.planes.graph import SCALAR, Graph, Plane
from gpvision.plugins.motion.planes.store import Store


def fused(plane: Plane, graph: Graph, store: Store) -> Any:
    """Machine code that takes pointers to the pixel count and to the addresses of the output and the inputs."""
    variables = {plane.program.language.input_text(k): f"x{k}" for k in range(len(plane.inputs))}

    def expression(nodes: Iterator[Any]) -> str:
        """Nothing of a model's own text gets in: only known primitives, numbered inputs and numbers."""
        node = next(nodes)
        if node.arity:
            return f"do_{node.name}({', '.join(expression(nodes) for _ in range(node.arity))})"
        return variables[node.value] if isinstance(node.value, str) else f"np.float32({float(node.value)!r})"

    scalar = [graph[name].level == SCALAR for name in plane.inputs]
    types = [store[name].dtype.name for name in (*plane.inputs, plane.name)]
    # Through int32, since a float converts to a byte slowly.
    narrowing = "np.int32" if store[plane.name].itemsize == 1 else ""
    lines = [
        "(count, addresses):",
        f"    out = numba.carray(pointer_to(addresses[0]), count[0], np.{types[-1]})",
        *(
            f"    p{k} = numba.carray(pointer_to(addresses[{k + 1}]), count[0], np.{types[k]})"
            for k in range(len(scalar))
        ),
        *(f"    x{k} = p{k}[0]" for k, once in enumerate(scalar) if once),
        "    for i in range(count[0]):",
        *(f"        x{k} = np.float32(p{k}[i])" for k, once in enumerate(scalar) if not once),
        f"        out[i] = {narrowing}({expression(iter(plane.program))})",
    ]
    return _compile("\n".join(lines), tuple(plane.program.language.opcodes))


@cache
def _compile(source: str, primitives: tuple[str, ...]) -> Any:
    # The digest in its name gives each formula a cache file of its own.
    name = "map_" + hashlib.sha256(source.encode()).hexdigest()[:16]
    scope: dict[str, Any] = {"__name__": __name__, "numba": numba, "np": np, "pointer_to": pointer_to}
    scope |= {"inf": np.inf, "nan": np.nan} | {
        f"do_{each}": find_primitive(each).function for each in primitives
    }
    exec(compile(f"def {name}{source}", __file__, "exec"), scope)
    return compile_block_function(scope[name])
