"""The plane graph as NumPy."""

import base64
import textwrap
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from gpvision.gp.export import python
from gpvision.gp.export.steps import spelt, steps_of
from gpvision.gp.language.nodes import Constant, Input
from gpvision.vision.planes.export.pipeline import Pipeline, variable
from gpvision.vision.planes.graph import FOLDS, NEIGHBOURS, Plane


def source(pipeline: Pipeline, template: str = "detector.py.jinja", **parts: Any) -> str:
    states, starts = pipeline.planes_of("state"), filter(None, pipeline.first_states)
    return pipeline.render(
        template,
        **parts,
        teams=python.definitions(pipeline.teams),
        statements=[line for plane in pipeline.planes for line in _statements(plane, pipeline)],
        states={plane.name: (plane.level, variable(plane.inputs[0])) for plane in states},
        settings={name: python.literal(value) for name, value in pipeline.settings_in_use.items()},
        starts=[{name: table_lines(values) for name, values in start.items()} for start in starts],
    )


def _statements(plane: Plane, pipeline: Pipeline) -> Iterator[str]:
    inputs = [variable(name) for name in plane.inputs]

    def leaf(node: Constant | Input) -> str:
        return inputs[node.index] if isinstance(node, Input) else python.literal(node.value)

    match plane.operation:
        case "channel":
            value = f"channel(frame, {', '.join(map(str, plane.weights))})"
        case "setting" | "state":
            value = f'self.{plane.operation}s["{plane.name}"]'
        case "map":
            steps, value = steps_of(plane.program, leaf)
            for step in steps:
                expression = spelt(step.call.operation.primitive, "python", step.operands)
                if step.variable == value:
                    value = expression
                else:
                    yield f"{step.variable} = {expression}"
        case "decide":
            where, _, *reads = (f"({variable(k)}, {pipeline.depth(k, plane)})" for k in plane.inputs)
            value = f"decide(score_{plane.name}, {where}, {inputs[1]}, [{', '.join(reads)}])"
        case "double":
            value = f"double({inputs[0]}, sides(frame.shape, {plane.level}))"
        case "avg" | "max" | "min":
            value = f"{plane.operation}_3x3({inputs[0]})"
        case fold if fold in FOLDS:
            value = f"{fold}({inputs[0]}, {list(plane.taps)})"
        case direction if direction in NEIGHBOURS:
            value = "neighbour({}, {}, {})".format(inputs[0], *NEIGHBOURS[direction])
        case _:
            value = f"{plane.operation}({inputs[0]})"
    yield f"{variable(plane.name)} = {value}"


def table_lines(values: np.ndarray) -> list[str]:
    return textwrap.wrap(base64.b64encode(zlib.compress(values.astype("<f4").tobytes())).decode(), 1000)
