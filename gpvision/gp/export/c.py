"""Teams as C99 that needs only <math.h>, and gives the engine's outputs bit for bit."""

from collections.abc import Iterator, Mapping

from gpvision.gp.ensemble.team import Team
from gpvision.gp.export.expressions import c_literal as literal
from gpvision.gp.export.steps import Step, regions_in, spelt, steps_of
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Constant, Input, is_constant, kind_of, nest
from gpvision.gp.language.primitives import RegionPrimitive
from gpvision.gp.program import Program

_HEADER = """\
/* Evolved by gpvision. It is C99, and needs only the standard maths library (-lm).
 *
 * A case holds what the trees read in training, after any preparation and scaling. Of two classes, a score
 * above 0 means the second; of more, the greatest score wins.
 */"""

_EXACT_ARITHMETIC = """#include <math.h>

/* Comparisons amplify rounding, so every operation must be rounded to a float on its own. */
#if defined(__FAST_MATH__)
#error "compile this file without -ffast-math"
#elif defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif"""

_SPAN = """typedef struct { int first, last; } Span;

/* The pixels between two corners, which are clamped (NaN to 0) and floored. */
static Span span(float a, float b, int size)
{
    const int one = a > 0 ? (a < size - 1 ? (int)a : size - 1) : 0;
    const int other = b > 0 ? (b < size - 1 ? (int)b : size - 1) : 0;
    const Span between = {one < other ? one : other, one < other ? other : one};
    return between;
}"""

_REGION = """\
static float region_{name}(const float *plane, int width, int height, float x0, float y0, float x1, float y1)
{{
    const Span columns = span(x0, x1, width), rows = span(y0, y1, height);
    float total = {start};
    for (int x = columns.first; x <= columns.last; x++) {{
        float column = {start};
        for (int y = rows.first; y <= rows.last; y++)
            column = {down};
        total = {across};
    }}
    return total{divided};
}}"""

_CLIP = """/* NaN becomes `low`. */
static float clip(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}"""


def module(teams: Mapping[str, Team]) -> str:
    """A file with one function `void NAME(const float *x, float *scores)` for each team, named by its key."""
    return f"{_HEADER}\n\n{definitions(teams)}\n"


def definitions(teams: Mapping[str, Team]) -> str:
    """The functions alone, with what they include. Code that follows them keeps their exact arithmetic."""
    regions = regions_in(teams.values())
    blocks = [_EXACT_ARITHMETIC, *[_SPAN][: len(regions)], *map(_region, regions), *[_CLIP][: len(teams)]]
    for name, team in teams.items():
        blocks += [_tree(f"{name}_tree_{k}", program) for k, program in enumerate(team.programs, 1)]
        blocks.append("\n".join(_team(name, team)))
    return "\n\n".join(blocks)


def declaration(step: Step, expression: str) -> str:
    return f"const {'int' if kind_of(step.call) is bool else 'float'} {step.variable} = {expression};"


def string(text: str) -> str:
    """A literal in which only harmless characters stand as they are; a question mark could begin a trigraph."""
    letters = (chr(byte) for byte in text.encode(errors="replace"))
    return '"{}"'.format(
        "".join(c if " " <= c <= "~" and c not in '"\\?' else f"\\{ord(c):03o}" for c in letters)
    )


def _region(primitive: RegionPrimitive) -> str:
    count = "(columns.last - columns.first + 1) * (rows.last - rows.first + 1)"
    return _REGION.format(
        name=primitive.name,
        start=literal(primitive.start),
        down=spelt(primitive, "c", ["column", "plane[y * width + x]"]),
        across=spelt(primitive, "c", ["total", "column"]),
        divided=f" / (float)({count})" * primitive.mean,
    )


def _leaf(node: Constant | Input) -> str:
    if isinstance(node, Input):
        return f"x[{node.index}]"
    return str(int(node.value)) if node.kind is bool else literal(node.value)


def _tree(name: str, program: Program) -> str:
    steps, output = steps_of(program, _leaf)
    body = [_statement(step, program.language) for step in steps]
    if is_constant(nest(program.genes, program.language)):
        body.insert(0, "(void)x;")
    return "\n    ".join([f"static float {name}(const float *x)\n{{", *body, f"return {output};"]) + "\n}"


def _statement(step: Step, language: Language) -> str:
    operation = step.call.operation
    if step.call.reads_region:
        height, width = language.shape[-2:]
        plane = f"x + {operation.plane * height * width}" if operation.plane else "x"
        text = f"region_{step.call.name}({plane}, {width}, {height}, {', '.join(step.operands)})"
    else:
        text = spelt(operation.primitive, "c", step.operands)
    return declaration(step, text)


def _team(name: str, team: Team) -> Iterator[str]:
    shape, names = team.language.shape, team.language.names
    if names:
        listed = ", ".join(map(string, names))
        yield f"const char *const {name}_{'columns' if len(shape) == 1 else 'planes'}[] = {{{listed}}};\n"
    sides = "".join(f"[{side}]" for side in shape)
    yield f"/* Reads one case, laid out as float{sides}, and writes scores[{len(team.bias)}]. */"
    yield f"void {name}(const float *x, float *scores)\n{{\n    float vote;"
    yield from (f"    scores[{score}] = {literal(bias)};" for score, bias in enumerate(team.bias))
    for k, ((low, high), weights) in enumerate(zip(team.limits, team.weights, strict=True), 1):
        yield f"    vote = clip({name}_tree_{k}(x), {literal(low)}, {literal(high)});"
        # The cast rounds the product where floats are computed more widely, as on the x87.
        yield from (
            f"    scores[{j}] += (float)({literal(weight)} * vote);" for j, weight in enumerate(weights)
        )
    yield "}"
