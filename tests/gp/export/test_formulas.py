"""The targets that are for reading: text, LaTeX, SymPy, dot and SVG."""

import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import sympy

from gpvision.gp import Language, Program, Team
from gpvision.gp.export import dot, latex, symbolic
from gpvision.gp.export.formula import equations, program_lines
from tests.gp.random_trees import LANGUAGES, SCALAR, random_program, random_team

PLAIN = Language(SCALAR, 3, ["a", "b", "c"])
NAMES = ["</svg><b>&amp;", '"\\N \\input{x}', "100% $_^~#\x00"]
ODD = Team.alone(Program.parse("add(Att[0], mul(Att[1], Att[2]))", Language(["add", "mul"], 3, NAMES)))


def alone(text):
    return Team.alone(Program.parse(text, PLAIN))


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("sub(sub(a, b), sub(c, -2))", "a − b − (c − (−2))"),
        ("div(mul(add(a, b), c), mul(a, 0.123456))", "(a + b) × c ÷ (a × 0.1235)"),
        ("neg(add(a, abs(neg(b))))", "−(a + abs(−b))"),
        (
            "if_(and_(or_(lt(a, b), eq(a, c)), not_(gt(b, 0))), 1, 2)",
            "(if (a < b or a = c) and not (b > 0) then 1 else 2)",
        ),
    ],
)
def test_a_formula_has_the_brackets_that_it_needs(text, formula):
    assert equations(Program.parse(text, PLAIN)) == [("f", formula)]


def test_a_repeated_part_gets_a_name():
    program = Program.parse("div(add(a, mul(b, c)), sin(add(a, mul(b, c))))", PLAIN)
    assert equations(program) == [("f", "u₁ ÷ sin(u₁)"), ("u₁", "a + b × c")]


def test_latex():
    assert r"f &= \frac{\text{a} + 1{\times}10^{-7}}{\text{b}}" in latex.aligned(
        alone("div(add(a, 1e-7), b)")
    )
    assert r"\textbackslash{}input\{x\}" in latex.aligned(ODD)
    assert r"100\% \$\_\textasciicircum{}\textasciitilde{}\# }" in latex.aligned(ODD)


def run(tool, *arguments, **options):
    path = shutil.which(tool) or pytest.skip(f"needs {tool} on PATH")
    result = subprocess.run([path, *arguments], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_latex_compiles(tmp_path):
    rng = np.random.default_rng(0)
    teams = {str(k): random_team(LANGUAGES[k % 3], rng, 3, 1 + k % 2) for k in range(9)} | {"odd": ODD}
    document = r"\documentclass{article}\usepackage{amsmath}\begin{document}%s\end{document}"
    (tmp_path / "page.tex").write_text(document % latex.module(teams), "utf-8")
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "page.tex", cwd=tmp_path)


def labels_in(svg):
    return {each.text.strip() for each in ElementTree.fromstring(svg).findall(".//{*}text")}


def test_names_stay_text_in_svg():
    assert labels_in(ODD._repr_svg_()) == {"+", "×", *(name.strip("\x00") for name in NAMES)}


def test_names_stay_text_in_dot():
    source = dot.module({"scores": ODD})
    assert source.count(" -> ") == 4
    assert labels_in(run("dot", "-Tsvg", input=source)) == labels_in(ODD._repr_svg_())


def test_a_region_with_fixed_corners_is_drawn_as_one_box():
    program = Program.parse("sub(AVG_motion(7, 0, 2, 99), Att[10])", LANGUAGES[2])
    assert labels_in(program._repr_svg_()) == {"−", "AVG_motion  x 2–7, y 0–2", "grey[1, 1]"}


def test_sympy_gives_the_engines_outputs_but_for_rounding():
    language = Language(["add", "sub", "mul", "div", "lt", "if_", "abs", "min", "neg"], 3, NAMES)
    rng = np.random.default_rng(1)
    cases = np.vstack([rng.normal(size=(20, 3)), np.zeros((1, 3))]).astype(np.float32)
    symbols = [sympy.Symbol(name, real=True) for name in NAMES]
    programs = [random_program(language, rng) for _ in range(30)]
    ordinary = [
        each for each in programs if not any(word in str(each) for word in ("inf", "nan", "e+", "e-"))
    ]
    assert len(ordinary) > 10
    for program in ordinary:
        team = Team([program], [[-50, 50]], [[2]], [1])
        function = sympy.lambdify(symbols, symbolic.expressions(team)[0], "numpy", dummify=True)
        values = [float(function(*case)) for case in cases.astype(float)]
        np.testing.assert_allclose(values, team(cases)[:, 0], rtol=1e-3, atol=1e-4, err_msg=str(program))


def test_sympy_does_algebra():
    a, b = sympy.symbols("a b", real=True)
    assert sympy.expand(symbolic.expressions(alone("mul(add(a, b), sub(a, b))"))[0]) == a**2 - b**2


def test_a_team_with_one_score_takes_a_line_a_tree():
    language = Language(["add", "mul"], 2, ["a", "b"])
    programs = [Program.parse(text, language) for text in ("add(a, b)", "add(a, 1)", "b")]
    team = Team(programs, [[-1, 1], [-np.inf, np.inf], [-np.inf, np.inf]], [[2], [-3], [4]], [0.5])
    assert program_lines({"team": team}) == [
        "s = 0.5",
        "    + 2 × clip(a + b, −1, 1)",
        "    − 3 × (a + 1)",
        "    + 4 × b",
    ]
    assert program_lines({"team": team}, {"team": {"b": "blur, far"}})[-1] == "    + 4 × [blur, far]"
