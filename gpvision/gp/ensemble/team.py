"""Programs that answer together. A lone tree is a team of one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gpvision.arrays import require_array
from gpvision.errors import InputError
from gpvision.gp.drawing.glyphs import Glyph, number_label
from gpvision.gp.drawing.svg import drawing
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.compiled import CompiledProgram
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.kernels.genes import CONSTANT, INPUT, constant_gene, gene_of
from gpvision.gp.language.language import Language
from gpvision.gp.program import Program, outputs_of

MAX_SAVED_INPUTS = 2**24


def clipped(outputs: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """Each row within its (low, high), where NaN becomes low."""
    return np.fmin(np.fmax(outputs, limits[:, :1]), limits[:, 1:])


@dataclass(frozen=True, eq=False)
class Team:
    """Programs whose weighted outputs are added up. `team(cases)` gives one row a case and one column a score.

    Score j is `bias[j] + Σ_k weights[k, j] · clip(programs[k], *limits[k])`, summed in that order in float32.
    The limits keep one wild output, such as a quotient near a pole, from outvoting the rest.
    `evolutions` has the run that each program came from, or is empty.
    """

    programs: list[Program]
    limits: np.ndarray
    weights: np.ndarray
    bias: np.ndarray
    evolutions: list[Evolution] = field(default_factory=list)
    # Smaller teams, smallest first, in the form of `summary`. They are read only when `front` is asked for.
    smaller: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        for name in ("limits", "weights", "bias"):
            object.__setattr__(self, name, np.asarray(getattr(self, name), np.float32))
        count = len(self.programs)
        if not count or self.limits.shape != (count, 2) or self.weights.shape != (count, len(self.bias)):
            raise InputError("a team needs programs, and for each two limits and one weight a score")

    @classmethod
    def alone(
        cls, program: Program, evolution: Evolution | None = None, limits: ArrayLike = (-np.inf, np.inf)
    ) -> "Team":
        """The team whose one score is a program's output.

        Parameters
        ----------
        program, evolution : the program, and the run that it came from.
        limits : the output is clipped to these, with NaN as the lower one.
        """
        return cls(
            [program], np.array([limits]), np.ones((1, 1)), np.zeros(1), [evolution] if evolution else []
        )

    @classmethod
    def joined(cls, teams: Sequence["Team"], weights: np.ndarray, bias: np.ndarray) -> "Team":
        """All the teams' programs, with new weights."""
        programs = [program for team in teams for program in team.programs]
        evolutions = [evolution for team in teams for evolution in team.evolutions]
        return cls(programs, np.vstack([team.limits for team in teams]), weights, bias, evolutions)

    def blended(self, other: "Team", share: float) -> "Team":
        """The team whose scores lie `share` of the way to the other's. A program that both have counts once."""
        keys = [(str(program), *limits) for program, limits in zip(self.programs, self.limits, strict=True)]
        weights, parts = list((1 - share) * self.weights), [self]
        for program, limits, weight in zip(other.programs, other.limits, share * other.weights, strict=True):
            if (key := (str(program), *limits)) in keys:
                weights[keys.index(key)] += weight
            else:
                own = Program.parse(str(program), self.language, 0.0)
                parts.append(Team.alone(own, Evolution.of_given(own, limits), limits))
                weights.append(weight)
        bias = (1 - share) * self.bias + share * other.bias
        return replace(Team.joined(parts, np.array(weights), bias), smaller=self.smaller)

    @property
    def language(self) -> Language:
        return self.programs[0].language

    @property
    def size(self) -> int:
        return sum(map(len, self.programs))

    @property
    def is_one_tree(self) -> bool:
        """Whether the score is one program's output, but for its limits."""
        return self.weights.shape == (1, 1) and self.weights[0, 0] == 1 and self.bias[0] == 0

    def features(self, cases: Cases | ArrayLike, threads: int | None = None) -> np.ndarray:
        """Each program's clipped output: one row a program."""
        return clipped(outputs_of(self.programs, self.language, cases, threads), self.limits)

    def __call__(self, cases: Cases | ArrayLike, threads: int | None = None) -> np.ndarray:
        """One row a case and one column a score."""
        return self.combined(self.features(cases, threads))

    def combined(self, features: np.ndarray) -> np.ndarray:
        """The scores, from what `features` gave."""
        scores = np.repeat(self.bias[:, np.newaxis], features.shape[1], axis=1)
        with np.errstate(all="ignore"):
            for feature, weights in zip(features, self.weights, strict=True):
                scores += weights[:, np.newaxis] * feature
        return scores.T

    def as_program(self, score: int = 0) -> Program:
        """One tree that gives exactly that score, except that a program without limits passes NaN on."""
        language = self.language.extended("add", "mul", "min", "max")
        opcodes = language.built_in_opcodes

        def call(name: str, genes: list[int], constant: float, neutral: float) -> list[int]:
            if constant == neutral:
                return genes
            return [opcodes[name], *genes, constant_gene(CONSTANT, constant)]

        total = [constant_gene(CONSTANT, self.bias[score])] if self.bias[score] else []
        for program, (low, high), weights in zip(self.programs, self.limits, self.weights, strict=True):
            vote = call("min", call("max", program.genes.tolist(), low, -np.inf), high, np.inf)
            total = [opcodes["add"]] * bool(total) + total + call("mul", vote, weights[score], 1)
        return Program.from_genes(np.array(total), language)

    def compile(self, score: int = 0) -> CompiledProgram:
        """That score, for running on frame after frame."""
        return self.as_program(score).compile()

    @property
    def columns_read(self) -> list[str]:
        """Those of a table's named columns that the programs use."""
        used = {node.name for program in self.programs for node in program}
        return [
            name for k, name in enumerate(self.language.names or ()) if self.language.input_text(k) in used
        ]

    def narrowed(self) -> "Team":
        """This team for a table that has only `columns_read`, or the first column if it reads none."""
        names = self.columns_read or list(self.language.names or ())[:1]
        language = self.language.changed(shape=len(names), names=names)
        before = list(self.language.names or ())
        moved = {gene_of(INPUT, before.index(name)): gene_of(INPUT, k) for k, name in enumerate(names)}
        trees = ([moved.get(gene, gene) for gene in program.genes.tolist()] for program in self.programs)
        programs = [Program.from_genes(np.array(genes), language) for genes in trees]
        return replace(self, programs=programs, evolutions=[], smaller=[])

    def summary(self, excess: float) -> dict[str, Any]:
        numbers = {name: getattr(self, name).tolist() for name in ("limits", "weights", "bias")}
        return {"programs": self.programs, "excess": float(excess), **numbers}

    def front(self) -> list[tuple["Team", float]]:
        """Ever larger teams that could take this one's place, ending with itself.

        Beside each is the loss that it adds on the training cases, as a share of a constant answer's.
        """
        front = []
        for each in self.smaller:
            programs, excess = list(map(self._parsed, each["programs"])), float(each["excess"])
            front.append((Team(programs, each["limits"], each["weights"], each["bias"]), excess))
        if not front and len(self.programs) == len(self.evolutions) == 1:
            evolution = self.evolutions[0]
            for rank, program in enumerate(evolution.front):
                if len(program) < self.size:
                    excess = program.fitness.values[0] - evolution.best.fitness.values[0]
                    front.append((replace(self.with_front(0, rank), evolutions=[]), excess))
        return [*front, (self, 0.0)]

    def with_program(self, member: int, program: Program | str) -> "Team":
        """This team with one program replaced, and the same limits and weights.

        Parameters
        ----------
        member : the program's index.
        program : the new one, or its text.
        """
        programs = list(self.programs)
        programs[member] = self._parsed(program)
        return replace(self, programs=programs)

    def _parsed(self, program: Program | str) -> Program:
        return Program.parse(program, self.language) if isinstance(program, str) else program

    def with_front(self, member: int, rank: int) -> "Team":
        """This team with a program of that member's Pareto front in its place, scaled to stand in for it."""
        evolution = self.evolutions[member]
        team = self.with_program(member, evolution.front[rank])
        if evolution.stand_ins is None:
            return team
        limits, weights = self.limits.copy(), self.weights.copy()
        low, high, slope, offset = evolution.stand_ins[rank]
        limits[member], weights[member] = (low, high), slope * weights[member]
        return replace(team, limits=limits, weights=weights, bias=self.bias + offset * self.weights[member])

    def __str__(self) -> str:
        """Each score's sum, and then the programs that it names; or the one program that is all of it."""
        if self.is_one_tree and not np.isfinite(self.limits).any():
            return str(self.programs[0])
        votes = [
            f"clip(f{k}, {low!s}, {high!s})" if np.isfinite([low, high]).any() else f"f{k}"
            for k, (low, high) in enumerate(self.limits, 1)
        ]
        sums = (
            " + ".join([f"score = {bias!s}", *map("{!s} * {}".format, weights, votes)])
            for bias, weights in zip(self.bias, self.weights.T, strict=True)
        )
        return "\n".join([*sums, *(f"f{k} = {program}" for k, program in enumerate(self.programs, 1))])

    def glyph(self) -> Glyph:
        """What a drawing of it shows."""
        if self.is_one_tree and not np.isfinite(self.limits).any():
            return self.programs[0].glyph()
        one_score, members = len(self.bias) == 1, []
        for program, (low, high), weights in zip(self.programs, self.limits, self.weights, strict=True):
            label = f"clip {number_label(low)} … {number_label(high)}"
            weight = f"{number_label(weights[0])} × " if one_score else ""
            members.append(Glyph(weight + label, "operator", [program.glyph()]))
        label = f"{number_label(self.bias[0])} + Σ" if one_score else f"{len(self.bias)} weighted sums"
        return Glyph(label, "operator", members)

    def _repr_svg_(self) -> str:
        return drawing(self.glyph())

    def state(self) -> dict[str, Any]:
        """JSON values and arrays, from which `from_state` rebuilds the team."""
        return {
            "language": self.language.state(),
            "programs": [str(program) for program in self.programs],
            "limits": self.limits,
            "weights": self.weights,
            "bias": self.bias,
            "evolutions": [evolution.state() for evolution in self.evolutions],
            "smaller": [each | {"programs": list(map(str, each["programs"]))} for each in self.smaller],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Team":
        language = Language(**state["language"])
        if min(language.shape) < 1 or language.input_count > MAX_SAVED_INPUTS:
            raise InputError(f"a saved program may read cases of 1 to {MAX_SAVED_INPUTS:,} values")
        require_array(state["bias"], None)
        programs = [Program.parse(text, language) for text in state["programs"]]
        evolutions = [Evolution.from_state(each, language) for each in state["evolutions"]]
        return cls(
            programs, state["limits"], state["weights"], state["bias"], evolutions, state.get("smaller", [])
        )
