"""Programs as equations for people to read. Long and repeated parts get names, and numbers have four digits."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gpvision.gp.drawing.glyphs import input_label, number_label
from gpvision.gp.ensemble.team import Team
from gpvision.gp.export.steps import spelt
from gpvision.gp.language.language import Language
from gpvision.gp.language.nodes import Call, Constant, Input, Leaf, Node, children, flatten, nest
from gpvision.gp.language.primitives import SLOTS, Spelling
from gpvision.gp.program import Program

# In nodes: the most on one line, and the least that is worth a name when it occurs twice.
LONGEST_LINE, SHORTEST_REPEAT = 16, 4
_ATOM = Spelling().precedence
Equation = tuple[str, str]


class Notation:
    """Plain text. A subclass writes the same equations in another language."""

    target = "text"
    times = " × "
    minus = "−"

    def name(self, text: str) -> str:
        return text

    def variable(self, letter: str, number: int) -> str:
        return letter + str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))

    def number(self, value: float) -> str:
        return number_label(value)

    def bracketed(self, text: str) -> str:
        return f"({text})"

    def call(self, name: str, operands: list[str]) -> str:
        return self.name(name) + self.bracketed(", ".join(operands))


class _InWords(Notation):
    def __init__(self, words: Mapping[str, str]) -> None:
        self.words = words

    def name(self, text: str) -> str:
        return f"[{self.words[text]}]" if text in self.words else text


class _Phrase(NamedTuple):
    text: str
    precedence: int = _ATOM
    length: int = 1


class _Writer:
    def __init__(self, language: Language, roots: list[Node], notation: Notation) -> None:
        self.language, self.notation = language, notation
        self.uses: Counter[Node] = Counter()
        self.named: dict[Node, Equation] = {}
        for root in roots:
            self._count(root)

    def _count(self, node: Node) -> None:
        self.uses[node] += 1
        if self.uses[node] == 1:
            for child in children(node):
                self._count(child)

    def phrase(self, node: Node) -> _Phrase:
        if node in self.named:
            return _Phrase(self.named[node][0])
        if isinstance(node, Input):
            return _Phrase(self.notation.name(input_label(node.index, self.language)))
        if isinstance(node, Leaf):
            (gene,) = flatten(node, self.language).tolist()
            return _Phrase(self.notation.name(self.language.node(gene).format()))
        if isinstance(node, Constant):
            if node.kind is bool:
                return _Phrase(self.notation.name(str(bool(node.value))))
            return _Phrase(self.notation.number(node.value), 4 if node.value < 0 else _ATOM)
        parts = [self.phrase(argument) for argument in node.arguments]
        while sum(part.length for part in parts) >= LONGEST_LINE:
            longest = max(range(len(parts)), key=lambda k: parts[k].length)
            parts[longest] = self._named(node.arguments[longest], parts[longest])
        phrase = self._joined(node, parts)
        is_repeat = self.uses[node] > 1 and phrase.length >= SHORTEST_REPEAT
        return self._named(node, phrase) if is_repeat else phrase

    def _named(self, node: Node, phrase: _Phrase) -> _Phrase:
        variable = self.notation.variable("u", len(self.named) + 1)
        return _Phrase(self.named.setdefault(node, (variable, phrase.text))[0])

    def _joined(self, node: Call, parts: list[_Phrase]) -> _Phrase:
        primitive, length = node.operation.primitive, 1 + sum(part.length for part in parts)
        template = getattr(primitive.spelling, self.notation.target)
        precedence = primitive.spelling.precedence
        operands = [part.text for part in parts]
        if template is None:
            return _Phrase(self.notation.call(node.operation.name, operands), _ATOM, length)
        # Only an operand at either end of a template can be misread. Operators group from the left.
        open_left, open_right = template.startswith("$a"), template.endswith(f"${SLOTS[len(parts) - 1]}")
        if open_left and parts[0].precedence < precedence:
            operands[0] = self.notation.bracketed(operands[0])
        if open_right and parts[-1].precedence <= precedence:
            operands[-1] = self.notation.bracketed(operands[-1])
        text = spelt(primitive, self.notation.target, operands)
        return _Phrase(text, precedence if open_left or open_right else _ATOM, length)


def equations(program: Program, notation: Notation | None = None) -> list[Equation]:
    """The left and the right side of each. The first gives the output, and the others name its parts."""
    return team_equations(Team.alone(program), notation)


def team_equations(team: Team, notation: Notation | None = None) -> list[Equation]:
    """A sum's later terms follow in equations without a left side."""
    notation = notation or Notation()
    roots = [nest(program.genes, team.language) for program in team.programs]
    writer = _Writer(team.language, roots, notation)
    phrases = list(map(writer.phrase, roots))
    trees = [each.text for each in phrases]
    if team.is_one_tree:
        return [("f", _vote(trees[0], team.limits[0], notation)), *writer.named.values()]
    if len(team.bias) == 1:
        # A sum needs brackets unless it stands within `clip`.
        terms = [
            each.text if clips or each.precedence >= _ATOM else notation.bracketed(each.text)
            for each, clips in zip(phrases, np.isfinite(team.limits).any(axis=1), strict=True)
        ]
        return [*sums(team, notation, terms), *writer.named.values()]
    members = [(notation.variable("f", k), text) for k, text in enumerate(trees, 1)]
    return [*sums(team, notation), *members, *writer.named.values()]


def program_lines(teams: Mapping[str, Team], words: Mapping[str, Mapping[str, str]] = {}) -> list[str]:
    """The whole of a model's evolved program, a line for each tree. `words` say, by team, what inputs are."""
    lines = []
    for name, team in teams.items():
        (first, start), *rest = team_equations(team, _InWords(words.get(name, {})))
        lines.append(f"{name if len(teams) > 1 else first} = {start}")
        lines += [f"    {f'{left} = ' * bool(left)}{right}" for left, right in rest]
    return lines


def _vote(tree: str, limits: np.ndarray, notation: Notation) -> str:
    return notation.call("clip", [tree, *map(notation.number, limits)]) if np.isfinite(limits).any() else tree


def sums(team: Team, notation: Notation, terms: Sequence[str] = ()) -> Iterator[Equation]:
    """Without `terms`, the trees are called f₁, f₂ and so on."""
    for score, (bias, weights) in enumerate(zip(team.bias, team.weights.T, strict=True), 1):
        left = notation.variable("s", score) if len(team.bias) > 1 else "s"
        yield left, notation.number(bias)
        for k, (weight, limits) in enumerate(zip(weights, team.limits, strict=True), 1):
            vote = _vote(terms[k - 1] if terms else notation.variable("f", k), limits, notation)
            sign = notation.minus if weight < 0 else "+"
            yield "", f"{sign} {notation.number(abs(weight))}{notation.times}{vote}"
