"""Teams in Graphviz's dot language."""

from collections.abc import Iterator, Mapping

from gpvision.gp.drawing.glyphs import FILLS, Glyph, printable
from gpvision.gp.ensemble.team import Team

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def module(teams: Mapping[str, Team]) -> str:
    lines = [
        "digraph program {",
        "// Evolved by gpvision.",
        "graph [ordering=out, nodesep=0.15, ranksep=0.3];",
        'node [shape=box, style="rounded,filled", fontname=Helvetica, width=0.4, height=0.3];',
        "edge [arrowhead=none, fontname=Helvetica, fontsize=9];",
        *(line for k, team in enumerate(teams.values()) for line in _lines(team.glyph(), f"n{k}")),
    ]
    return "\n    ".join(lines) + "\n}\n"


def _lines(glyph: Glyph, name: str) -> Iterator[str]:
    yield f'{name} [label="{printable(glyph.label).translate(_ESCAPES)}", fillcolor="{FILLS[glyph.kind]}"];'
    for k, child in enumerate(glyph.children):
        yield f"{name} -> {name}_{k}" + (f' [label=" {child.role}"];' if child.role else ";")
        yield from _lines(child, f"{name}_{k}")
