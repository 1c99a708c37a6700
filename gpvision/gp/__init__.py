"""The engine: typed trees, their variation and their evaluation. It knows no task.

The scikit-learn estimators are in `gpvision.gp.estimators`, since importing scikit-learn takes a second.
"""

from gpvision.gp import generators, prune, simplify, trial
from gpvision.gp.ensemble.boosting import TeamSettings, evolve_team
from gpvision.gp.ensemble.team import Team
from gpvision.gp.evaluation.cases import Cases
from gpvision.gp.evaluation.fitness import register_fitness
from gpvision.gp.evaluation.scorer import Scorer
from gpvision.gp.evolution.generation import Generation
from gpvision.gp.evolution.loop import evolve
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.evolution.selection import register_selection
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.evolution.variation import register_variation
from gpvision.gp.language.language import Language
from gpvision.gp.language.primitives import Spelling, register_primitive
from gpvision.gp.program import Program, outputs_of

__all__ = [
    "Cases",
    "Evolution",
    "EvolutionSettings",
    "Generation",
    "Language",
    "Program",
    "Scorer",
    "Spelling",
    "Team",
    "TeamSettings",
    "evolve",
    "evolve_team",
    "generators",
    "outputs_of",
    "prune",
    "register_fitness",
    "register_primitive",
    "register_selection",
    "register_variation",
    "simplify",
    "trial",
]
