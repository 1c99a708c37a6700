"""Stages that each evolve filters on the errors so far, and then for each class a team that scores every pixel.

A team starts from the last stage's score. That score, as a map, is also an input of the next stage's filters, so
they can learn what a pixel's neighbours say about it (auto-context: Tu and Bai 2010).
"""

import math
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from gpvision.gp import Cases, Language, Program, Team, TeamSettings, evolve_team
from gpvision.gp.ensemble.validation import validated
from gpvision.harness.progress import track
from gpvision.metrics import Confusion
from gpvision.threads import available_threads
from gpvision.vision.filters.gain import LIMIT, Errors
from gpvision.vision.filters.search import Filter, FilterSearch
from gpvision.vision.filters.trees import size_of
from gpvision.vision.segmentation.crops import CropSampler
from gpvision.vision.segmentation.network import Network
from gpvision.vision.segmentation.sample import DEEPEST, Sample, sample_of
from gpvision.vision.segmentation.settings import StageSettings

# The levels at which filters evolve in each stage. One more evolution goes to the level that served best before.
LEVELS = (0, 0, 1, 2)
# How far the model may read from a pixel, which is the margin that a tile needs.
REACH = 384
# The earlier filters that a stage's filters may read, and the earlier winners that its evolutions start from.
_EARLIER_INPUTS, _EARLIER_WINNERS = 4, 40
_SCORE_LIMIT = 30.0
# Of `max_nodes`: the share that goes to filters, and the least that makes a stage worth having.
_FILTERS_SHARE, _STAGE_NODES = 0.4, 50


class StageLearner:
    """Pictures are 8-bit, and all grey or all BGR. Masks hold ids from 0 to `classes`, and `UNLABELLED`."""

    def __init__(
        self,
        settings: StageSettings,
        pictures: Sequence[np.ndarray],
        masks: Sequence[np.ndarray],
        classes: int,
        rng: np.random.Generator,
    ) -> None:
        self.settings, self.rng, self.classes = settings, rng, classes
        self.sampler = CropSampler(pictures, masks)
        counts = self.sampler.counts.clip(1)[: classes + 1]
        self.network = Network.blank(pictures[0].ndim == 3, np.log(counts[1:] / (counts.sum() - counts[1:])))
        affordable = (settings.max_nodes or math.inf) / (_STAGE_NODES * classes)
        self.stage, self.stages = 0, max(1, int(min(settings.stages, affordable)))
        # Each class's F-measure on the last sample.
        self.f_measures = [0.5] * classes
        self._winners: list[list[Filter]] = [[] for _ in range(classes)]
        # The filters that each stage added.
        self._added: list[list[str]] = []
        self._best_levels = [DEEPEST] * classes

    @property
    def is_perfect(self) -> bool:
        return min(self.f_measures) > 0.9995

    def learn_stage(self) -> None:
        network, rng, self.stage = self.network, self.rng, self.stage + 1
        used = network.filters_in_use()
        earlier = [used[k] for k in rng.permutation(len(used))[:_EARLIER_INPUTS]]
        inputs, known = [*network.inputs, *earlier, *network.latest_maps], [*used[::-1], *network.maps[::-1]]
        crops = self.sampler.draw(self.settings.crop_pixels, self.settings.variety, rng)
        sample = sample_of(network, crops, inputs, [*network.scores, *known], rng)
        planes = np.array([sample.table[name] for name in known], np.float32).reshape(-1, len(sample.ids))
        errors = [
            Errors.of(sample.table[score], sample.ids == number, sample.weights, planes)
            for number, score in enumerate(network.scores, 1)
        ]
        search = FilterSearch(self.settings, sample.planes, sample.sites, sample.origins)
        with ThreadPoolExecutor(self.settings.threads or available_threads()) as pool:
            candidates = self._evolved(search, errors, inputs, pool)
            values = np.hstack([*pool.map(partial(search.values, candidates), range(len(crops)))])
        chosen = [self._chosen(k, search, sample, each, candidates, values) for k, each in enumerate(errors)]
        self._added.append([name for names in chosen for name in names])
        network.add_teams(self.stage, [self._team(k, sample, new) for k, new in enumerate(chosen)])

    def _evolved(
        self, search: FilterSearch, errors: list[Errors], inputs: list[str], pool: Executor
    ) -> list[Filter]:
        """The winners of all this stage's evolutions. With more classes, each gets fewer."""
        network, count = self.network, max(2, self._for_each_class(len(LEVELS) + 1))
        # The later stages need some of the reach to be left.
        spare = {name: REACH * (1 + self.stage / self.stages) / 2 - network.reach([name]) for name in inputs}

        def evolved(job: tuple[int, int], rng: np.random.Generator) -> list[Filter]:
            k, level = job
            own_map_last = sorted(inputs, key=network.latest_maps[k : k + 1].__contains__)
            # Doubling a plane back to full size reads two more of its pixels.
            room = {name: spare[name] / 2**level - 2 for name in own_map_last}
            winners = [each.tree for each in self._winners[k] if abs(each.level - level) <= 1]
            start = [network.carried_over(tree, own_map_last, rng) for tree in winners[-_EARLIER_WINNERS:]]
            return list(search.evolve(errors[k], level, room, start, rng))

        in_turn = np.roll(LEVELS, -self.stage * (count - 1)).tolist()
        jobs = [
            (k, level)
            for k, best in enumerate(self._best_levels)
            for level in sorted([best, *in_turn][:count])
        ]
        found = list(track(pool.map(evolved, jobs, self.rng.spawn(len(jobs))), "this stage", len(jobs)))
        for (k, _), winners in zip(jobs, found, strict=True):
            self._winners[k] += winners
        return list(dict.fromkeys(each for winners in found for each in winners))

    def _chosen(
        self,
        k: int,
        search: FilterSearch,
        sample: Sample,
        errors: Errors,
        candidates: list[Filter],
        values: np.ndarray,
    ) -> list[str]:
        """Add the filters that serve class k best to the network and the sample, as far as the limits allow."""
        network, names = self.network, list[str]()
        spent = sum(network.filters[name].cost for name in sample.table if name in network.filters)
        # The first stage may take two shares, as all else is built on it.
        cost_left = (self.settings.max_cost * (self.stage + 1) / (self.stages + 1) - spent) / (
            self.classes - k
        )
        nodes_left = _FILTERS_SHARE * self._nodes_allowed()

        def fits(index: int) -> bool:
            return candidates[index].cost <= cost_left and size_of(candidates[index].tree) <= nodes_left

        ranked = search.ranked(errors, candidates, values, fits, self.rng)
        for index in islice(ranked, self._for_each_class(self.settings.filters_per_stage)):
            name, scaled = network.add_filter(candidates[index], values[index], errors.typical())
            sample.table[name] = scaled
            names.append(name)
            cost_left -= candidates[index].cost
            nodes_left -= size_of(candidates[index].tree)
        if names:
            level = network.filters[names[0]].level
            self._best_levels[k] = DEEPEST if level >= DEEPEST - 1 else level
        return names

    def _team(self, k: int, sample: Sample, new: list[str]) -> Team:
        """It evolves on two thirds of the pictures, and the rest say how far each of its trees is trusted."""
        network, last, truth = self.network, self.network.scores[k], sample.ids == k + 1
        # Every plane that a later team may read must stay in memory, and that sets the speed.
        recent = {name for stage in (self._added[0], *self._added[-2:]) for name in stage}
        names = [name for name in sample.table if name in (last, *recent, *network.maps[-2 * self.classes :])]
        cases, weights = (
            Cases.of(np.array([sample.table[name] for name in names]).T),
            sample.weights / sample.weights.mean(),
        )
        nodes = self._nodes_allowed() - sum(size_of(network.filters[name].tree) for name in new)
        settings = TeamSettings.taken_from(
            self.settings,
            team_size=self._for_each_class(self.settings.team_size),
            max_nodes=max(1, int(nodes)) if self.settings.max_nodes else None,
            max_seconds=None,
        )
        held = sample.held_out(self.stage, truth) if self.stage > 1 else None
        evolve = partial(evolve_team, cases, truth, settings, classify=True, names=names, seed=self.rng)
        team = evolve(weights=weights if held is None else weights * ~held, start=_first_trees(last, new))
        if held is not None and str(team.programs[0]) == last:
            team = validated(team, cases, truth, weights, held)
        found = team(cases)[:, 0] > 0
        counts = (weights[each].sum() for each in (found & truth, found & ~truth, ~found & truth))
        self.f_measures[k] = float(Confusion(*counts).f_measure)
        # A front of smaller teams would not count the filters that they need.
        return replace(team, smaller=[])

    def _for_each_class(self, count: int) -> int:
        """Classes share their filters, so each needs less of its own."""
        return math.ceil(count / math.sqrt(self.classes))

    def _nodes_allowed(self) -> float:
        """What each class may add in this stage."""
        left = (self.settings.max_nodes or math.inf) - self.network.size
        return left / (self.stages - self.stage + 1) / self.classes


def _first_trees(score: str, filters: list[str]) -> Team:
    """The last score, and each new filter beside it at a weight of 0."""
    names = [score, *filters]
    language, limits = (
        Language((), len(names), names),
        np.outer([_SCORE_LIMIT, *[LIMIT] * len(filters)], (-1, 1)),
    )
    return Team([Program.parse(name, language) for name in names], limits, np.eye(len(names), 1), np.zeros(1))
