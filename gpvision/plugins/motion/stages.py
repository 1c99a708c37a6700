"""Evolve the team of each decision, on the pixels that the decisions before it leave open."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gpvision.gp import Cases, Program, Team
from gpvision.gp.evolution import Penalty
from gpvision.gp.kernels import genes as g
from gpvision.gp.population import Population
from gpvision.plugins.motion.planes.graph import SCALAR, Graph
from gpvision.plugins.motion.planes.runtime import Runtime, Sampler, inputs_read
from gpvision.plugins.motion.rehearsal import Moment, shrunk


class Pixels(NamedTuple):
    """One case a pixel. `truth` is the share of it that moves."""

    cases: Cases
    truth: np.ndarray
    weights: np.ndarray


def pixels_of(
    graph: Graph,
    stage: str,
    moments: Sequence[Moment],
    settings: Mapping[str, float],
    teams: Mapping[str, Team],
    most: int,
    rng: np.random.Generator,
) -> Pixels:
    plane, shape = graph[stage], moments[0].frame.shape[:2]
    where, inputs = plane.inputs[0], plane.inputs[2:]
    runtime = Runtime(graph, [where, *inputs], shape, settings=settings, teams=teams, memory=False)
    sample = Sampler(graph, plane, inputs, shape)
    tables, truths, weights = [], [], []
    for moment in moments:
        runtime.set_states(moment.states)
        runtime.feed(moment.frame)
        places = sample(runtime[where], [runtime[name] for name in inputs])
        moving, known = (
            shrunk(each, plane.shape(shape)).ravel()[places]
            for each in (moment.truth.moving, moment.truth.known)
        )
        rows = np.flatnonzero(known > 0)
        share = min(1.0, most / len(moments) / max(len(rows), 1))
        rows = rows[rng.random(len(rows)) < share]
        tables.append(sample.columns.take(rows, axis=1))
        truths.append(moving[rows] / known[rows])
        weights.append(known[rows] / share)
    return Pixels(Cases.of(np.hstack(tables).T), np.concatenate(truths), np.concatenate(weights))


def plane_charge(
    graph: Graph, stage: str, teams: Mapping[str, Team], price: float
) -> Callable[[list[Program]], Penalty]:
    """A tree pays for the planes that nothing else needs yet, in proportion to their pixels."""
    inputs = graph[stage].inputs[2:]
    reads = {name: inputs_read(team) for name, team in teams.items()}
    needs = [graph.needed_for([name], reads, memory=False) for name in inputs]

    def penalty_after(programs: list[Program]) -> Penalty:
        named = {node.name for program in programs for node in program}
        paid = set(
            graph.needed_for(
                [stage, "back_grey"], reads | {stage: [name for name in inputs if name in named]}
            )
        )
        paid = {plane.name for plane in paid}
        charges = price * np.array(
            [
                0.1 * (name not in named)
                + sum(
                    4.0 ** (1 - plane.level)
                    for plane in planes
                    if plane.name not in paid and plane.level != SCALAR
                )
                for name, planes in zip(inputs, needs, strict=True)
            ]
        )

        def penalty(population: Population) -> np.ndarray:
            genes, lengths = population
            is_input = (g.opcode_of(genes) == g.INPUT) & (np.arange(genes.shape[1]) < lengths[:, np.newaxis])
            return (charges.take(g.payload_of(genes), mode="clip") * is_input).sum(axis=1)

        return penalty

    return penalty_after
