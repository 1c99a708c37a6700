"""What a tree pays for the planes that it reads, so that a model computes only those that are worth their time."""

from collections.abc import Callable, Mapping

import numpy as np

from gpvision.gp import Program
from gpvision.gp.evolution.loop import Penalty
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.population import Population
from gpvision.vision.planes.deciding import Decider
from gpvision.vision.planes.graph import SCALAR, VERDICT, Graph, Plane

# In units of one half-size plane: calling any kernel, and fetching a plane's values for a team.
_CALL_COST, _FETCH_COST = 0.2, 0.6


def plane_charge(
    graph: Graph, stage: str, teams: Mapping[str, Decider], price: float, at_stake: float
) -> Callable[[list[Program], float], Penalty]:
    """A tree pays for the planes that nothing else needs yet, by the time that they would take.

    `at_stake` is the number of objects' pixels. The less error is left beside that, the less a new plane is
    worth, so an easy scene gets a fast model and a hard one an elaborate one.
    """
    inputs, reads = graph[stage].inputs[2:], {name: team.columns_read for name, team in teams.items()}
    needs = [graph.needed_for([name], reads, memory=False) for name in inputs]

    def penalty_after(programs: list[Program], error_left: float) -> Penalty:
        named = {node.name for program in programs for node in program}.intersection(inputs)
        paid = {plane.name for plane in graph.needed_for([VERDICT], reads | {stage: list(named)})}
        costs = np.array([sum(_cost(each) for each in planes if each.name not in paid) for planes in needs])
        scale = price * (at_stake / max(error_left, 1e-9)) ** 1.5
        charges = scale * (costs + _FETCH_COST * ~np.isin(inputs, list(named)))

        def penalty(population: Population) -> np.ndarray:
            genes, lengths = population
            is_input = (g.opcode_of(genes) == g.INPUT) & (np.arange(genes.shape[1]) < lengths[:, np.newaxis])
            return (charges.take(g.payload_of(genes), mode="clip") * is_input).sum(axis=1)

        return penalty

    return penalty_after


def _cost(plane: Plane) -> float:
    return 0 if plane.level == SCALAR else _CALL_COST + 4.0 ** (1 - plane.level)
