"""All that the page shows about one team, as JSON values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from gpvision.explore.assets import Assets, PlaneStore
from gpvision.explore.choices import Choice, choices_of
from gpvision.explore.models import ExploredModel, measure_for
from gpvision.explore.nodes import NodeTable
from gpvision.explore.results import MOST_COLUMNS, CaseJudge, Data, on_frames
from gpvision.explore.scales import brief, distribution, grey_levels
from gpvision.gp import Evolution, Program, Team
from gpvision.gp.drawing.glyphs import number_label
from gpvision.gp.evolution.record import HISTORY_COLUMNS
from gpvision.gp.simplify import simplify
from gpvision.gp.trial import Trial
from gpvision.harness.contracts import Exhibit, Specimens, StageDescription

HISTORY_POINTS, USUAL_EXHIBITS = 60, 12
# Impacts cost a score for each node, case and class. Beyond this many, the cases are thinned out.
MOST_SCORES, LEAST_CASES = 40_000_000, 250


class TeamData:
    """The candidates are the team itself, and then the team with each other program of its trees' fronts."""

    def __init__(self, explored: ExploredModel, stage: StageDescription, assets: Assets) -> None:
        assert stage.team is not None
        self.explored, self.place, self.assets = explored, stage.team, assets
        self.team, self.specimens = explored.teams[self.place], explored.specimens(self.place)
        self.stage = _with_outcomes(stage, self.team, self.specimens)
        self.nodes = NodeTable(self.team.language, stage.inputs)
        self.simplified = cache(lambda text: simplify(Program.parse(text, self.team.language)))
        self.candidates = [self.team]
        self.exhibits: list[Exhibit] = []
        if self.specimens:
            # A team's impacts are in log loss, since one tree's node seldom changes the vote.
            is_team = self.specimens.classes and len(self.team.programs) > 1
            measure = "log loss" if is_team else measure_for(self.specimens)
            self.trial = Trial(self.team, self.specimens.cases, self.specimens.targets, measure)
            self.judge = CaseJudge(self.specimens, self.stage, self.trial.scores)
            self.group_names, self.groups = self._groups(self.specimens)
            self.impact_trial = self._affordable(self.trial)
            self.scores = [self.trial.scores]

    def data(self, planes: PlaneStore) -> Data:
        language, stage = self.team.language, self.stage
        data: Data = {
            "place": self.place,
            "size": self.team.size,
            "case": stage.case,
            "thresholds": [brief(each) for each in stage.thresholds],
            "outcomes": stage.outcomes,
            "oneTree": bool(self.team.is_one_tree),
            "members": [self._member(member) for member in range(len(self.team.programs))],
            "inputCount": 1 if len(language.shape) == 2 else language.shape[0],
            "cutout": language.shape[-2:] if len(language.shape) > 1 else None,
        }
        if self.specimens:
            self.nodes.measure(self.specimens.cases, self.groups)
            data |= {"measure": self.trial.measure, "groups": self.group_names, "grids": self._grids(planes)}
            data |= {"classes": self.specimens.classes, "evaluation": self._evaluation()}
        read = sorted({int(row[0]) for node in self.nodes.rows for row in node.get("reads", ())})
        data["sources"] = {index: self.nodes.source(index) for index in read}
        data["typical"] = self._typical(read) if self.specimens and data["cutout"] else {}
        return data | {"nodes": self.nodes.rows, "terms": list(self.nodes.terms)}

    def on_cases(self, teams: Sequence[Team]) -> Data:
        """The evaluation of whole other teams in this one's place."""
        return self._of_scores([team(self.trial.cases) for team in teams])

    def _of_scores(self, scores: list[np.ndarray]) -> Data:
        shape = self.team.language.shape
        columns = range(min(shape[0], MOST_COLUMNS)) if len(shape) == 1 else ()
        return self.judge.evaluation(scores, [self.nodes.source(k).label for k in columns], self.assets)

    def _evaluation(self) -> Data:
        assert self.explored.inspection
        assessments = self.explored.inspection.assess_teams(self.place, self.candidates)
        return on_frames(assessments, self.assets) if assessments else self._of_scores(self.scores)

    def _affordable(self, trial: Trial) -> Trial:
        fronts = sum(len(program) for evolution in self.team.evolutions for program in evolution.front)
        most = max(LEAST_CASES, MOST_SCORES // ((2 * self.team.size + fronts) * len(self.team.bias)))
        rows = np.sort(np.random.default_rng(0).permutation(len(trial.cases))[:most])
        return Trial(self.team, trial.cases.take(rows), trial.targets[rows], trial.measure)

    def _groups(self, specimens: Specimens) -> tuple[list[str], np.ndarray]:
        """The histograms' names, and the one that each case counts in."""
        targets = self.judge.targets
        if specimens.classes:
            return list(specimens.classes), targets
        bounds = np.unique(np.quantile(targets, [0, 1 / 3, 2 / 3], method="lower"))
        noun = "answer" if specimens.targets is None else "true value"
        return [f"{noun} from {number_label(bound)}" for bound in bounds], np.digitize(targets, bounds) - 1

    def _member(self, member: int) -> Data:
        """A program of the front that is the member itself has only its loss."""
        own, *front = choices_of(self.team, self.place, member)
        evolution, text = self.team.evolutions[member] if front else None, str(self.team.programs[member])
        programs = zip(front, evolution.front if evolution else (), strict=True)
        return {
            "own": self._program(own),
            "front": [
                {"loss": brief(program.loss)} | ({} if str(program) == text else self._program(choice))
                for choice, program in programs
            ],
            "history": _history(evolution) if evolution and len(evolution.statistics) > 1 else None,
        }

    def _program(self, choice: Choice) -> Data:
        team, member = choice.team_in(self.explored), choice.member
        program = team.programs[member]
        simpler = self.simplified(text := str(program))
        data: Data = {
            "id": choice.id_in(self.explored),
            "text": text,
            "forms": [self._form(team, member)],
            "weights": [brief(weight, 6) for weight in team.weights[member]],
            "limits": [brief(limit, 6) for limit in team.limits[member]],
            "bias": [brief(bias, 6) for bias in team.bias],
            "result": 0 if choice.rank is None else len(self.candidates),
        }
        if len(simpler) < len(program):
            data["forms"].append(self._form(team.with_program(member, simpler), member))
        if choice.rank is not None:
            self.candidates.append(team)
        if not self.specimens:
            return data
        if choice.rank is not None:
            self.scores.append(self.trial.changed(member, team).scores)
        scores = self.scores[data["result"]]
        data["score"] = distribution(scores[:, 0], self.groups) if len(team.bias) == 1 else None
        return data | ({"outcomes": self.judge.outcomes(scores)} if self.stage.thresholds else {})

    def _form(self, team: Team, member: int) -> Data:
        """A tree as it was evolved, or simplified. Its impacts are in prefix order."""
        program = team.programs[member]
        impacts = self.impact_trial.changed(member, team).impacts(member) if self.specimens else ()
        shown = {"root": self.nodes.add(program), "formula": self.nodes.formula(program)}
        return shown | {"impacts": [brief(impact, 3) for impact in impacts]}

    def _grids(self, planes: PlaneStore) -> dict[int, list[float]]:
        """By frame, the box that its heat maps cover. Exhibits pass one by one, as their cases are large."""
        grids = {}

        def with_cases() -> Iterator[Exhibit]:
            assert self.explored.inspection
            for index, exhibit in enumerate(self.explored.inspection.exhibits(self.place)):
                self.exhibits.append(replace(exhibit, cases=None))
                if exhibit.cases is not None:
                    grids[index] = list(map(float, exhibit.box or (0, 0, *exhibit.picture.shape[1::-1])))
                    yield exhibit

        self.nodes.store_planes(with_cases(), USUAL_EXHIBITS, planes)
        return grids

    def _typical(self, planes: list[int]) -> dict[int, int]:
        """For each of those planes, the mean cutout of the last class, on which to mark what is read."""
        cases, last = self.trial.cases, np.flatnonzero(self.groups == self.groups.max())[:256]
        cutouts = cases.take(last).to_array().reshape(len(last), -1, *cases.shape[-2:])
        means = np.nan_to_num(cutouts).mean(axis=0, dtype=np.float64)
        return {plane: self.assets.picture(grey_levels(means[plane]), 90) for plane in planes}


def _with_outcomes(stage: StageDescription, team: Team, specimens: Specimens | None) -> StageDescription:
    """Unless the task says otherwise, one score tells two classes apart at 0."""
    if stage.outcomes or len(team.bias) > 1 or not (specimens and len(specimens.classes) == 2):
        return stage
    return replace(stage, thresholds=(0,), outcomes=specimens.classes)


def _history(evolution: Evolution) -> Data:
    count = len(evolution.statistics)
    rows = np.linspace(0, count - 1, min(count, HISTORY_POINTS)).round().astype(int)
    columns = zip(HISTORY_COLUMNS, evolution.statistics[rows].T, strict=True)
    return {name: [brief(value) for value in values] for name, values in columns if name != "evaluations"}
