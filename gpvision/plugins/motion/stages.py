"""What each decision's team is trained on, and what it is charged for."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gpvision.data.pictures import resized
from gpvision.gp import Cases, Program
from gpvision.gp.evolution.loop import Penalty
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.population import Population
from gpvision.plugins.motion.cues import VERDICT
from gpvision.plugins.motion.moments import Moment, widened
from gpvision.vision.planes.deciding import Decider, Sampler, inputs_read
from gpvision.vision.planes.graph import SCALAR, Graph
from gpvision.vision.planes.runtime import Runtime

# In units of one half-size plane: calling any kernel, and fetching a plane's values for a team.
_CALL_COST, _FETCH_COST = 0.2, 0.6
# A false alarm away from any object starts an event, so it counts for more than one on an object's edge.
STRAY_WEIGHT, STRAY_DISTANCE = 2.5, 6


class Pixels(NamedTuple):
    """One case a pixel. `truth` is the share of it that moves."""

    cases: Cases
    truth: np.ndarray
    weights: np.ndarray
    # How many pixels of the stage's grid move, in all the moments.
    at_stake: float


def pixels_of(
    runtime: Runtime, stage: str, moments: Sequence[Moment], most: int, rng: np.random.Generator
) -> Pixels:
    """About `most` of the pixels that the decisions before `stage` leave to it, weighted to stand for all.

    Those on or beside an object are the rare and telling ones, so they get half of the places.
    """
    plane = runtime.graph[stage]
    sample = Sampler(runtime.graph, plane, plane.inputs[2:], runtime.store, runtime.shape)
    grid = plane.shape(runtime.shape)
    tables, truths, weights = [], [], []
    for moment in moments:
        runtime.set_states(moment.states)
        runtime.feed(moment.frame)
        places = sample()
        objects = resized(moment.truth.moving, grid)
        moving, known = objects.ravel()[places], resized(moment.truth.known, grid).ravel()[places]
        near = widened(objects, 3).ravel()[places] > 0
        shares = np.minimum(most / len(moments) / 2 / np.bincount(near, minlength=2).clip(1), 1)
        odds = shares[near.view(np.uint8)]
        rows = np.flatnonzero((known > 0) & (rng.random(len(places)) < odds))
        stray = widened(objects, 1 + (2 * STRAY_DISTANCE >> plane.level)).ravel()[places[rows]] == 0
        tables.append(sample.columns.take(rows, axis=1))
        truths.append(moving[rows] / known[rows])
        weights.append(known[rows] / odds[rows] * np.where(stray, STRAY_WEIGHT, 1))
    at_stake = sum(float(moment.truth.moving.sum()) for moment in moments) * 4.0**-plane.level
    return Pixels(Cases.of(np.hstack(tables).T), np.concatenate(truths), np.concatenate(weights), at_stake)


def plane_charge(
    graph: Graph, stage: str, teams: Mapping[str, Decider], price: float, at_stake: float
) -> Callable[[list[Program], float], Penalty]:
    """A tree pays for the planes that nothing else needs yet, by the time that they would take.

    `at_stake` is the number of moving pixels. The less error is left beside that, the less a new plane is worth,
    so an easy scene gets a fast detector and a hard one an elaborate one.
    """
    inputs, reads = graph[stage].inputs[2:], {name: inputs_read(team) for name, team in teams.items()}
    needs = [graph.needed_for([name], reads, memory=False) for name in inputs]

    def penalty_after(programs: list[Program], error_left: float) -> Penalty:
        named = {node.name for program in programs for node in program}.intersection(inputs)
        paid = {plane.name for plane in graph.needed_for([VERDICT], reads | {stage: list(named)})}
        unpaid = [
            [each for each in planes if each.name not in paid and each.level != SCALAR] for planes in needs
        ]
        costs = np.array(
            [sum(_CALL_COST + 4.0 ** (1 - plane.level) for plane in planes) for planes in unpaid]
        )
        charges = (
            price
            * (at_stake / max(error_left, 1e-9)) ** 1.5
            * (costs + _FETCH_COST * ~np.isin(inputs, list(named)))
        )

        def penalty(population: Population) -> np.ndarray:
            genes, lengths = population
            is_input = (g.opcode_of(genes) == g.INPUT) & (np.arange(genes.shape[1]) < lengths[:, np.newaxis])
            return (charges.take(g.payload_of(genes), mode="clip") * is_input).sum(axis=1)

        return penalty

    return penalty_after
