"""Teams as an `align*` environment, which needs the package amsmath."""

import re
from collections.abc import Mapping

from gpvision.gp.drawing.glyphs import number_label, printable
from gpvision.gp.ensemble.team import Team
from gpvision.gp.export.formula import Notation, team_equations

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escaped(text: str) -> str:
    return printable(text).translate(_ESCAPES)


class Latex(Notation):
    target = "latex"
    times = r" \cdot "
    minus = "-"

    def name(self, text: str) -> str:
        return rf"\text{{{escaped(text)}}}"

    def variable(self, letter: str, number: int) -> str:
        return f"{letter}_{{{number}}}"

    def number(self, value: float) -> str:
        text = number_label(value).replace("−", "-").replace("∞", r"\infty").replace("NaN", r"\text{NaN}")
        return re.sub(r"e\+?(-?)0*(\d+)$", r"{\\times}10^{\1\2}", text)

    def bracketed(self, text: str) -> str:
        return rf"\left({text}\right)"


def module(teams: Mapping[str, Team]) -> str:
    return "\n".join(map(aligned, teams.values())).replace("\n", " % Evolved by gpvision.\n", 1)


def aligned(team: Team) -> str:
    equations = team_equations(team, Latex())
    rows = (f"  {left} &= {right}" if left else rf"  &\quad {right}" for left, right in equations)
    return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n"
