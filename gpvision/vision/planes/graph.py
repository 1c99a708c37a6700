"""The graph. Training, `apply` and the exports all follow it, and a model file holds its own copy as data.

A plane at level k has the frame's sides halved k times, rounding up. A SCALAR plane has one value.
All arithmetic is float32 in the order given here, and reads beyond an edge take the nearest pixel.

    channel   (weights · (blue, green, red) + 128) >> 8, in integers; the weights' sizes add up to 256 or less
    setting   a scalar that is given when the model starts
    map       a program of the engine, pixel by pixel, over planes of its level and scalars
    avg       of 3×3 pixels: ((above + own) + below), then ((left + own) + right), times 1/9
    max, min  of 3×3 pixels
    above, below, left, right   the pixel that lies two away in that direction
    convolve  the sum of weight × pixel over its taps, in their order. A tap is rows down, columns right, a weight.
    dilate, erode   the highest or the lowest pixel at its taps
    halve     ((top left + bottom left) + (top right + bottom right)) × 1/4
    double    3/4 × the nearer pixel + 1/4 × the farther one, vertically and then horizontally
    mean      a scalar, in float64: four sums take the pixels in turn; (a + b) + (c + d), plus each pixel left
              over, is divided by the count
    state     what its one input was on the last frame; at first the model's array, or else 0
    decide    a team's score where the first input is above 0, and elsewhere the second input. The team reads
              the other inputs. The first and those may be of a coarser level, and then cover several pixels.
"""

import ast
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, lru_cache
from itertools import product, takewhile
from typing import Any

from gpvision.errors import InputError, unknown
from gpvision.gp import Language, Program

SCALAR = -1
COARSEST = 8
# The plane that is above 0 where a model finds something.
VERDICT = "verdict"
# Rows down and columns right.
NEIGHBOURS = {"above": (-2, 0), "below": (2, 0), "left": (0, -2), "right": (0, 2)}
FOLDS = ("convolve", "dilate", "erode")
MOST_TAPS, FARTHEST_TAP = 1024, 128
_MAP_PRIMITIVES = ("add", "sub", "mul", "div", "lt", "gt", "if_", "neg", "abs", "min", "max", "sqrt")
_INFIX = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "div", ast.Lt: "lt", ast.Gt: "gt"}
# An operation on one plane, and the levels by which it moves down.
_LEVEL_STEPS = dict.fromkeys(("avg", "max", "min", *NEIGHBOURS), 0) | {"halve": 1, "double": -1}
# By decision, the inputs that its team really uses.
Reads = Mapping[str, Sequence[str]]
Tap = tuple[int, int, float]


@dataclass(frozen=True)
class Plane:
    name: str
    operation: str
    level: int
    inputs: tuple[str, ...] = ()
    formula: str = ""
    weights: tuple[int, ...] = ()
    # Whether a map's values are whole numbers from 0 to 255, which take less memory.
    whole: bool = False
    taps: tuple[Tap, ...] = ()

    @cached_property
    def program(self) -> Program:
        """A map's formula, whose inputs are this plane's."""
        return _parsed(self.formula, self.inputs)

    @property
    def cost(self) -> float:
        """About its time, in passes of simple arithmetic over a plane of level 0."""
        return 0 if self.level == SCALAR else (1 + len(self.taps) / 6) * 4.0**-self.level

    def reach(self, axis: int) -> int:
        """How far beyond its own pixel it reads, in rows or columns of level 0."""
        places = self.taps or [NEIGHBOURS.get(self.operation, (0, 0))]
        away = {"avg": 1, "max": 1, "min": 1, "double": 2}.get(self.operation, 0)
        return max(away, *(int(abs(place[axis])) for place in places)) << max(self.level, 0)

    def reading(self, reads: Reads) -> "Plane":
        """A decision with only the inputs that its team reads. Without a team, it is a copy of its fallback."""
        if self.operation != "decide":
            return self
        if self.name not in reads:
            return replace(self, operation="map", inputs=self.inputs[1:2], formula="Att[0]")
        if not set(reads[self.name]) <= set(self.inputs[2:]):
            raise InputError(f"the team of {self.name!r} reads planes that it is not given")
        return replace(self, inputs=(*self.inputs[:2], *reads[self.name]))

    def shape(self, frame: tuple[int, int]) -> tuple[int, int]:
        return (1, 1) if self.level == SCALAR else (-(-frame[0] >> self.level), -(-frame[1] >> self.level))


class Graph:
    """Says how each plane is computed from others. `Graph()` is empty, and its methods declare planes by name.

    Each returns the name. A plane must be declared before those that read it.
    """

    def __init__(self, planes: Iterable[Plane] = ()) -> None:
        self.planes = {plane.name: plane for plane in planes}

    def __getitem__(self, name: str) -> Plane:
        if name not in self.planes:
            raise unknown("plane", name, self.planes)
        return self.planes[name]

    @property
    def states(self) -> list[str]:
        return self.names_of("state")

    def names_of(self, operation: str) -> list[str]:
        return [plane.name for plane in self.planes.values() if plane.operation == operation]

    def _add(self, plane: Plane) -> str:
        if self.planes.setdefault(plane.name, plane) != plane:
            raise InputError(f"the graph has another plane named {plane.name!r}; choose a new name")
        return plane.name

    def channel(self, name: str, blue: int, green: int, red: int) -> str:
        """A weighted sum of the picture's colours.

        Parameters
        ----------
        name : the new plane's.
        blue, green, red : whole weights in 256ths, whose sizes add up to 256 or less.
        """
        return self._add(Plane(name, "channel", 0, weights=(blue, green, red)))

    def setting(self, name: str) -> str:
        return self._add(Plane(name, "setting", SCALAR))

    def state(self, name: str, level: int, source: str | None = None) -> str:
        """For video, what another plane was on the last frame.

        Parameters
        ----------
        name : the new plane's.
        level : how many times its sides are halved.
        source : the other plane, by default `next_NAME`. It may be declared later.
        """
        return self._add(Plane(name, "state", level, (source or f"next_{name}",)))

    def map(self, name: str, expression: str, *, whole: bool = False) -> str:
        """Arithmetic on planes of one size, pixel by pixel.

        Parameters
        ----------
        name : the new plane's.
        expression : Python over the names of planes, with `+ - * / < >`, `a if test else b`, `abs`, `min`, `max`,
            `sqrt` and `clip`.
        whole : whether the values are whole numbers from 0 to 255, which take less memory.
        """
        inputs: dict[str, None] = {}
        formula = _prefix(ast.parse(expression.strip(), mode="eval").body, inputs)
        level = max((self[each].level for each in inputs), default=SCALAR)
        return self._add(Plane(name, "map", level, tuple(inputs), formula, whole=whole))

    def formula(self, expression: str) -> str:
        """A `map` that needs no name of its own. Equal ones are shared.

        Parameters
        ----------
        expression : as for `map`.
        """
        return self.map(_name_for("map", expression), expression)

    def fold(self, operation: str, source: str, taps: Iterable[Tap]) -> str:
        """A weighted sum, the highest or the lowest of nearby pixels. Equal ones are shared.

        Parameters
        ----------
        operation : "convolve", "dilate" or "erode".
        source : the plane to read.
        taps : for each pixel that is read, its rows down, its columns right and its weight.
        """
        # Rounded, so that the last bits of a maths library change no model.
        rounded = tuple((down, right, round(float(weight), 6)) for down, right, weight in taps)
        kept = tuple(tap for tap in rounded if tap[2]) or ((0, 0, 0.0),)
        plane = Plane(_name_for(operation, source, kept), operation, self[source].level, (source,), taps=kept)
        if operation not in FOLDS or not self._fits(plane):
            raise InputError(
                f"a fold is one of {', '.join(FOLDS)}, with up to {MOST_TAPS} taps "
                f"that lie a whole number of pixels away, and at most {FARTHEST_TAP}"
            )
        return self._add(plane)

    def apply(self, operations: str, source: str, name: str | None = None) -> str:
        """Fixed operations on one plane, in turn. Planes that exist already are shared.

        Parameters
        ----------
        operations : such as "halve avg". They are `avg`, `max` and `min` of 3×3 pixels; `halve` and `double`; the
            pixel two `above`, `below`, `left` or `right`; and the whole plane's `mean`.
        source : the plane to read.
        name : the result's; by default such as `SOURCE_halve_avg`.
        """
        *earlier, last = operations.split()
        source = self.apply(" ".join(earlier), source) if earlier else source
        if last not in (known := (*_LEVEL_STEPS, "mean")):
            raise unknown("operation", last, known)
        level = SCALAR if last == "mean" else self[source].level + _LEVEL_STEPS[last]
        return self._add(Plane(name or f"{source}_{last}", last, level, (source,)))

    def at_level(self, source: str, level: int) -> str:
        """That plane, halved or doubled as often as it takes."""
        steps = level - self[source].level
        return self.apply("halve " * steps + "double " * -steps, source) if steps else source

    def decide(self, name: str, where: str, otherwise: str, inputs: Iterable[str]) -> str:
        """A plane of log-odds, which an evolved team computes.

        Parameters
        ----------
        name : the new plane's. The mask is where the one named "verdict" is above 0.
        where, otherwise : the team runs where the first plane is above 0. Elsewhere, the second gives the value.
        inputs : the planes that the team may read, of the same size or halved.
        """
        return self._add(Plane(name, "decide", self[otherwise].level, (where, otherwise, *inputs)))

    def offer(self, decision: str, *inputs: str) -> None:
        """Let a decision read more planes. Those that were declared after it move before it.

        Parameters
        ----------
        decision : the name that was given to `decide`.
        *inputs : the further planes.
        """
        plane, reads = self[decision], {name: self[name].inputs[2:] for name in self.names_of("decide")}
        needed = {each.name: each for each in self.needed_for(inputs, reads, memory=False)}
        if plane.operation != "decide" or decision in needed:
            raise InputError(f"{decision!r} must be a decision on which {', '.join(inputs)} does not depend")
        earlier = dict(takewhile(lambda item: item[0] != decision, self.planes.items()))
        added = [name for name in inputs if name not in plane.inputs[2:]]
        widened = replace(plane, inputs=(*plane.inputs, *added))
        self.planes = earlier | needed | self.planes | {decision: widened}

    def needed_for(self, outputs: Iterable[str], reads: Reads, *, memory: bool = True) -> list[Plane]:
        """The planes that `outputs` depend on, in order. Each decision has only the inputs that its team reads.

        Without `memory`, states count as given, and what updates them is left out.
        """
        needed, waiting = set(), list(outputs)
        while waiting:
            plane = self[waiting.pop()]
            if plane.name not in needed and plane.operation == "decide":
                waiting += [*plane.inputs[:2], *reads.get(plane.name, ())]
            elif plane.name not in needed and (memory or plane.operation != "state"):
                waiting += plane.inputs
            needed.add(plane.name)
        return [plane.reading(reads) for plane in self.planes.values() if plane.name in needed]

    def reach(self, outputs: Sequence[str], reads: Reads) -> int:
        """The margin that a tile needs for its outputs to be the whole picture's, but for scalars and states.

        The tile and the margin must begin and end on a pixel of the coarsest level.
        """
        reaches: dict[tuple[str, int], int] = {}
        for plane, axis in product(self.needed_for(outputs, reads, memory=False), (0, 1)):
            farthest = max((reaches.get((name, axis), 0) for name in plane.inputs), default=0)
            reaches[plane.name, axis] = farthest + plane.reach(axis)
        return max(reaches[key] for key in product(outputs, (0, 1)))

    def as_json(self) -> list[dict[str, Any]]:
        return [
            {key: value for key, value in asdict(plane).items() if value or key == "level"}
            for plane in self.planes.values()
        ]

    tolist = as_json  # By this name, settings turn a value into JSON.

    @classmethod
    def from_json(cls, planes: list[dict[str, Any]]) -> "Graph":
        """Checks that the planes fit together, since the kernels do not."""
        try:
            given = [Plane(**each) for each in planes]
            graph = cls(
                replace(
                    each,
                    inputs=tuple(each.inputs),
                    weights=tuple(each.weights),
                    taps=tuple((*tap,) for tap in each.taps),
                )
                for each in given
            )
        except TypeError as error:
            raise InputError(f"a graph is a list of planes, as `Graph.as_json` gives ({error})") from None
        seen: set[str] = set()
        for plane in graph.planes.values():
            ordered = plane.operation == "state" or seen.issuperset(plane.inputs)
            if not (ordered and plane.name.isidentifier() and plane.name.isascii() and graph._fits(plane)):
                raise InputError(f"the plane {plane.name!r} does not fit its inputs")
            seen.add(plane.name)
        return graph

    def _fits(self, plane: Plane) -> bool:
        level, levels = plane.level, [self[name].level for name in plane.inputs]
        if type(level) is not int or not SCALAR <= level <= COARSEST:
            return False
        if plane.whole and plane.operation != "map":
            return False
        match plane.operation:
            case "channel":
                return level == 0 and [*map(type, plane.weights)] == [int] * 3 and _are_modest(plane.weights)
            case "setting" | "mean":
                return level == SCALAR and len(levels) == (plane.operation == "mean")
            case "map":
                return {level} <= {*levels} <= {level, SCALAR} and len(plane.program) > 0
            case fold if fold in FOLDS:
                has_taps = 0 < len(plane.taps) <= MOST_TAPS and all(map(_is_tap, plane.taps))
                return has_taps and levels == [level] and level >= 0
            case "state":
                return levels == [level]
            case "decide":
                return len(levels) > 2 and levels[1] == level == min(levels) >= 0
        step = _LEVEL_STEPS.get(plane.operation)
        return step is not None and levels == [level - step] and min(level, *levels) >= 0


@lru_cache(maxsize=1024)
def _parsed(formula: str, inputs: tuple[str, ...]) -> Program:
    """Each copy of a model has the same hundred formulas."""
    return Program.parse(formula, Language(_MAP_PRIMITIVES, len(inputs), inputs))


def _name_for(operation: str, *parts: object) -> str:
    return f"{operation}_{hashlib.sha256(repr(parts).encode()).hexdigest()[:10]}"


def _is_tap(tap: Tap) -> bool:
    return [*map(type, tap)] == [int, int, float] and max(abs(tap[0]), abs(tap[1])) <= FARTHEST_TAP


def _are_modest(weights: tuple[int, ...]) -> bool:
    """Whether a channel's sum, lifted above 0, stays within 16 bits."""
    return sum((255 if weight > 0 else -256) * weight for weight in weights) + 128 < 2**16


def _prefix(node: ast.expr, inputs: dict[str, None]) -> str:
    """An expression as a program's text. The names that it reads are added to `inputs`."""

    def call(primitive: str, *arguments: ast.expr) -> str:
        return f"{primitive}({', '.join(_prefix(argument, inputs) for argument in arguments)})"

    match node:
        case ast.Name(id=name):
            inputs[name] = None
            return name
        case ast.Constant() | ast.UnaryOp(op=ast.USub(), operand=ast.Constant()):
            return repr(float(ast.literal_eval(node)))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return call("neg", operand)
        case (
            ast.BinOp(left=left, op=op, right=right) | ast.Compare(left=left, ops=[op], comparators=[right])
        ) if type(op) in _INFIX:
            return call(_INFIX[type(op)], left, right)
        case ast.IfExp(test=test, body=body, orelse=otherwise):
            return call("if_", test, body, otherwise)
        case ast.Call(func=ast.Name(id="clip"), args=[value, low, high]):
            return f"min({call('max', value, low)}, {_prefix(high, inputs)})"
        case ast.Call(func=ast.Name(id=primitive), args=arguments):
            return call(primitive, *arguments)
    raise InputError(f"a plane cannot be {ast.unparse(node)}; its operators are + - * / < > and if")
