"""The plane graph as C99."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gpvision.gp.export import c
from gpvision.gp.export.steps import spelt, steps_of
from gpvision.gp.language.nodes import Constant, Input
from gpvision.vision.planes.export.pipeline import Pipeline, variable
from gpvision.vision.planes.graph import FOLDS, NEIGHBOURS, SCALAR, Plane
from gpvision.vision.planes.store import buffers

_VALUES_A_LINE = 100


def source(pipeline: Pipeline, template: str = "detector.c.jinja", **parts: Any) -> str:
    channels = pipeline.planes_of("channel")
    planes = [*channels, *(plane for plane in pipeline.planes if plane.operation != "channel")]
    slots = buffers(planes, pipeline.outputs, {plane.name: plane.level for plane in planes})
    levels = list({slots[plane.name]: plane.level for plane in planes}.values())
    statements = [line for plane in planes for line in _statements(plane, slots[plane.name])]
    if channels:
        statements.insert(
            len(channels), f"channels(frame, {', '.join(variable(each.name) for each in channels)});"
        )
    states, settings = pipeline.planes_of("state"), pipeline.settings_in_use
    # Last declared first, so that a chain of delays shifts without losing a link.
    moved = [each for each in reversed(states) if slots[each.name] != slots[each.inputs[0]]]
    return pipeline.render(
        template,
        **parts,
        teams=c.definitions(pipeline.teams),
        deciders=[f"score_{plane.name}" for plane in pipeline.planes_of("decide")],
        functions=["\n".join(lines) for plane in pipeline.planes if (lines := [*_function(plane, pipeline)])],
        statements=statements,
        channels=[each.weights for each in channels],
        levels=levels,
        handovers=[(variable(each.name), variable(each.inputs[0])) for each in moved],
        settings=[(name, slots[name], c.literal(value)) for name, value in settings.items()],
        starts=[
            [(name, slots[name], table_lines(values)) for name, values in start.items()]
            for start in pipeline.first_states
        ],
        slots=slots,
        state_slots=[slots[each.name] for each in states],
    )


def _statements(plane: Plane, slot: int) -> Iterator[str]:
    out, inputs = variable(plane.name), ", ".join(map(variable, dict.fromkeys(plane.inputs)))
    yield f"const Plane {out} = detector->planes[{slot}];"
    match plane.operation:
        case "map" | "decide":
            yield f"compute_{plane.name}({out}, {inputs});"
        case fold if fold in FOLDS:
            yield f"plane_{fold}({out}, {inputs}, taps_{plane.name}, {len(plane.taps)});"
        case direction if direction in NEIGHBOURS:
            yield "plane_neighbour({}, {}, {}, {});".format(out, inputs, *NEIGHBOURS[direction])
        case other if other not in ("state", "setting", "channel"):
            yield f"plane_{plane.operation}({out}, {inputs});"


def _function(plane: Plane, pipeline: Pipeline) -> Iterator[str]:
    if plane.operation in FOLDS:
        taps = (f"{{{down}, {right}, {c.literal(weight)}}}" for down, right, weight in plane.taps)
        yield f"static const Tap taps_{plane.name}[] = {{{', '.join(taps)}}};"
    elif plane.operation in ("map", "decide"):
        parameters = ", ".join(f"Plane {variable(name)}" for name in dict.fromkeys(plane.inputs))
        kernel = "KERNEL " * (plane.level != SCALAR)
        yield f"{kernel}static void compute_{plane.name}(Plane out, {parameters})\n{{"
        body = _map if plane.operation == "map" else _decide
        yield from (f"    {line}" for line in body(plane, pipeline))
        yield "}"


def _map(plane: Plane, pipeline: Pipeline) -> Iterator[str]:
    def leaf(node: Constant | Input) -> str:
        return f"x{node.index}" if isinstance(node, Input) else c.literal(node.value)

    def reads(scalars: bool) -> Iterator[str]:
        for k, name in enumerate(plane.inputs):
            if (pipeline.graph[name].level == SCALAR) == scalars:
                yield f"const float x{k} = {variable(name)}.at[{0 if scalars else 'i'}];"

    steps, output = steps_of(plane.program, leaf)
    body = [c.declaration(step, spelt(step.call.operation.primitive, "c", step.operands)) for step in steps]
    yield from reads(scalars=True)
    yield "INDEPENDENT for (size_t i = 0, count = area(out); i < count; i++) {"
    yield from (f"    {line}" for line in [*reads(scalars=False), *body, f"out.at[i] = {output};"])
    yield "}"


def _decide(plane: Plane, pipeline: Pipeline) -> Iterator[str]:
    """Copies of a fixed length let the compiler compute a team for all lanes at once."""

    def lanes(k: int) -> str:
        name, depth = variable(plane.inputs[k]), pipeline.depth(plane.inputs[k], plane)
        return f"        const float *x{k} = lanes_of({name}, x, y, {depth}, copies[{k}]);"

    inputs = ", ".join(f"x{k}[i]" for k in range(2, len(plane.inputs)))
    yield "for (int y = 0; y < out.height; y++) for (int x = 0; x < out.width; x += LANES) {"
    yield f"    float copies[{len(plane.inputs)}][LANES], results[LANES];"
    yield from (lanes(k)[4:] for k in (0, 1))
    yield "    int asked = 0;"
    yield "    for (int i = 0; i < LANES; i++)"
    yield "        asked |= x0[i] > 0, results[i] = x1[i];"
    yield "    if (asked) {"
    yield from map(lanes, range(2, len(plane.inputs)))
    yield "        INDEPENDENT for (int i = 0; i < LANES; i++) {"
    yield f"            const float inputs[] = {{{inputs}}}, otherwise = results[i];"
    yield "            float score;"
    yield f"            score_{plane.name}(inputs, &score);"
    yield "            results[i] = x0[i] > 0 ? score : otherwise;"
    yield "        }"
    yield "    }"
    yield "    store_lanes(out, x, y, results);"
    yield "}"


def table_lines(values: np.ndarray) -> list[str]:
    literals = [c.literal(value) for value in values.flat]
    return [",".join(literals[k : k + _VALUES_A_LINE]) for k in range(0, len(literals), _VALUES_A_LINE)]
