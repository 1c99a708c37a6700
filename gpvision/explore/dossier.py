"""All that the page shows about one team, as JSON values."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from gpvision.explore.album import Album, grey_levels, usual_range
from gpvision.explore.choices import Choice, choices_of
from gpvision.explore.probes import Prober, brief
from gpvision.explore.subjects import Subject, measure_for
from gpvision.gp import Evolution, Program, Team
from gpvision.gp.drawing.glyphs import Glyph, input_label, number_label
from gpvision.gp.evolution.record import HISTORY_COLUMNS
from gpvision.gp.export.formula import Notation, equations, sums
from gpvision.gp.language.nodes import Input, Node, nest, walk
from gpvision.gp.simplify import simplify
from gpvision.gp.trial import Trial, decisions, subtree_sizes
from gpvision.harness.contracts import Specimens

WORST_CASES, WORST_COLUMNS, HISTORY_POINTS = 12, 8, 150
# Impacts cost a score for each node, case and class. Beyond this many, the cases are thinned out.
MOST_SCORES, LEAST_CASES = 200_000_000, 250
Data = dict[str, Any]


class Dossier:
    """`data` is a loaded dataset, or None. `pixels` is the allowance for all the heat maps together."""

    def __init__(self, subject: Subject, place: str, data: Any, album: Album, pixels: int) -> None:
        self.subject, self.team, self.album = subject, subject.teams[place], album
        self.choices = [list(choices_of(self.team, place, k)) for k in range(len(self.team.programs))]
        self.simplified = cache(lambda text: simplify(Program.parse(text, self.team.language)))
        self.specimens = None if data is None else subject.specimens(data, place)
        self.exhibits = list(subject.task.exhibits(subject.model, data, place)) if self.specimens else []
        self.exhibit = next((exhibit for exhibit in self.exhibits if exhibit.cases is not None), None)
        self.rows = self._affordable_rows()
        self.trial = self._trial(self.specimens) if self.specimens else None
        self.group_names, groups = self._groups()
        self.prober = Prober(
            self.team.language, self.trial.cases if self.trial else None, groups, self.exhibit, album
        )
        own = [*self.team.programs, *(self.simplified(str(each)) for each in self.team.programs)]
        self.prober.add(_nodes_of(own), pixels * 3 // 5)
        self.prober.add(_nodes_of(self._fronts), pixels * 2 // 5)

    @property
    def _fronts(self) -> list[Program]:
        return [program for evolution in self.team.evolutions for program in evolution.front]

    def _affordable_rows(self) -> np.ndarray:
        count = len(self.specimens.cases) if self.specimens else 0
        nodes = 2 * self.team.size + sum(map(len, self._fronts))
        affordable = max(LEAST_CASES, MOST_SCORES // (nodes * len(self.team.bias)))
        return np.sort(np.random.default_rng(0).permutation(count)[:affordable])

    def _trial(self, specimens: Specimens) -> Trial:
        """A team's impacts are in log loss, since one tree's node seldom changes the vote."""
        targets = None if specimens.targets is None else np.asarray(specimens.targets)[self.rows]
        measure = "log loss" if specimens.classes and len(self.team.programs) > 1 else measure_for(specimens)
        return Trial(self.team, specimens.cases.take(self.rows), targets, measure)

    def _groups(self) -> tuple[list[str], np.ndarray]:
        """The histograms' names, and the one that each case counts in."""
        if self.specimens is None or self.trial is None:
            return [], np.arange(0)
        if self.specimens.classes:
            return list(self.specimens.classes), self.trial.targets
        bounds = np.unique(np.quantile(self.trial.targets, [0, 1 / 3, 2 / 3], method="lower"))
        noun = "score" if self.specimens.targets is None else "target"
        names = [f"{noun} from {number_label(bound)}" for bound in bounds]
        return names, np.digitize(self.trial.targets, bounds) - 1

    def data(self) -> Data:
        language, specimens, trial = self.team.language, self.specimens, self.trial
        count = 1 if len(language.shape) == 2 else language.shape[0]
        unnamed = (
            input_label(k, language) if len(language.shape) == 1 else f"plane {k}" for k in range(count)
        )
        data = {
            "size": self.team.size,
            "inputs": list(language.names or (["the cutout"] if len(language.shape) == 2 else unnamed)),
            "cutout": language.shape[-2:] if language.input_count > count else None,
            "sums": [] if self.team.is_one_tree else list(sums(self.team, Notation())),
            "members": [self._member(member) for member in range(len(self.team.programs))],
            "probes": self.prober.probes,
            "frames": [
                [exhibit.caption, self.album.add(exhibit.marked), exhibit.legend] for exhibit in self.exhibits
            ],
        }
        if specimens and trial:
            data |= {
                "cases": len(trial.cases),
                "labelled": specimens.targets is not None,
                "measure": trial.measure,
                "error": self._error(trial),
                "groups": self.group_names,
                "score": self._score(trial),
                "worst": list(self._worst(specimens, trial)),
                "typical": self._typical(trial) if data["cutout"] else None,
            }
        if self.exhibit:
            height, width = self.exhibit.picture.shape[:2]
            data["backdrop"] = {
                "frame": [each is self.exhibit for each in self.exhibits].index(True),
                "picture": self.album.add(self.exhibit.picture),
                "size": [width, height],
                "box": list(map(float, self.exhibit.box or (0, 0, width, height))),
            }
        return data

    def _member(self, member: int) -> Data:
        own, *front = self.choices[member]
        weights = self.team.weights[member]
        return {
            "weight": None if len(weights) > 1 or self.team.is_one_tree else brief(weights[0]),
            "own": self._program(own),
            "front": [self._program(choice) for choice in front],
            "history": _history(self.team.evolutions[member]) if self.team.evolutions else None,
        }

    def _program(self, choice: Choice) -> Data:
        team = choice.team_in(self.subject)
        program = team.programs[choice.member]
        simpler, trial = self.simplified(str(program)), self.trial and self.trial.changed(choice.member, team)
        data: Data = {
            "id": choice.id_in(self.subject),
            "text": str(program),
            "sizes": [len(program), len(simpler)],
            "formulas": [equations(program), equations(simpler)],
            "trees": [self._tree(team, choice.member)],
            "error": trial and self._error(trial),
        }
        if choice.rank is not None:
            return data | {"loss": brief(program.loss)}
        if len(simpler) < len(program):
            data["trees"].append(self._tree(team.with_program(choice.member, simpler), choice.member))
        return data

    def _tree(self, team: Team, member: int) -> list[Any]:
        """Nested lists of label, kind, role, size, impact, the probe's number, and the children."""
        program = team.programs[member]
        nodes, sizes = list(_nodes_of([program])), subtree_sizes(program.genes, team.language).tolist()
        impacts = self.trial.changed(member, team).impacts(member) if self.trial else [None] * len(nodes)

        def listed(glyph: Glyph) -> list[Any]:
            at = glyph.position
            facts = sizes[at], brief(impacts[at]), self.prober.numbers[nodes[at]]
            return [glyph.label, glyph.kind, glyph.role, *facts, [listed(child) for child in glyph.children]]

        return listed(program.glyph())

    def _error(self, trial: Trial) -> float | None:
        if trial.measure == "unexplained variance":
            return brief(trial.loss)
        return brief(np.mean(decisions(trial.scores) != trial.targets))

    def _score(self, trial: Trial) -> Data | None:
        """A probe of the whole team, if it has one score."""
        if len(self.team.bias) > 1:
            return None
        probe = self.prober.distribution(trial.scores[:, 0])
        if self.exhibit and self.exhibit.cases is not None:
            probe |= self.prober.heat(self.team(self.exhibit.cases).reshape(self.exhibit.grid), probe)
        return probe

    def _typical(self, trial: Trial) -> dict[int, int]:
        """For each plane in use, the mean cutout of the last class, on which to mark what is read."""
        last = np.flatnonzero(self.prober.groups == self.prober.groups.max())[:256]
        cutouts = trial.cases.take(last).to_array().reshape(len(last), -1, *trial.cases.shape[-2:])
        means = np.nan_to_num(cutouts).mean(axis=0, dtype=np.float64)
        planes = sorted({int(read[0]) for probe in self.prober.probes for read in probe["reads"]})
        return {k: self.album.add(grey_levels(means[k], *usual_range(means[k])), 90) for k in planes}

    def _worst(self, specimens: Specimens, trial: Trial) -> Iterator[Data]:
        """The wrong answers that the team was surest of."""
        if specimens.targets is None:
            return
        answers, targets = decisions(trial.scores), trial.targets
        if specimens.classes:
            losses = Trial(self.team, trial.cases, targets, "log loss").case_losses(trial.scores)
            losses *= answers != targets
        else:
            losses = trial.case_losses(trial.scores)
        for row in np.argsort(-losses, kind="stable")[: min(WORST_CASES, np.count_nonzero(losses))]:
            names, score = specimens.classes, number_label(trial.scores[row].max())
            truth = names[targets[row]] if names else number_label(targets[row])
            answer = f"{names[answers[row]]} ({score})" if names else score
            yield {"truth": truth, "answer": answer} | self._case(specimens, int(self.rows[row]))

    def _case(self, specimens: Specimens, index: int) -> Data:
        if specimens.picture_of:
            return {"picture": self.album.add(specimens.picture_of(index), 90)}
        language, values = self.team.language, specimens.cases.take(np.array([index])).to_array()[0]
        if values.ndim > 1 and values.shape[-2:] != (1, 1):
            plane = values.reshape(-1, *values.shape[-2:])[0]
            return {"picture": self.album.add(grey_levels(plane, *usual_range(plane)), 90)}
        used = dict.fromkeys(node.index for node in _nodes_of(self.team.programs) if isinstance(node, Input))
        shown = list(used)[:WORST_COLUMNS]
        return {"values": [[input_label(k, language), number_label(values.flat[k])] for k in shown]}


def _nodes_of(programs: list[Program]) -> Iterator[Node]:
    for program in programs:
        yield from walk(nest(program.genes, program.language))


def _history(evolution: Evolution) -> Data:
    count = len(evolution.statistics)
    rows = np.linspace(0, count - 1, min(count, HISTORY_POINTS)).round().astype(int)
    columns = zip(HISTORY_COLUMNS, evolution.statistics[rows].T, strict=True)
    return {name: [brief(value) for value in values] for name, values in columns if name != "evaluations"}
