"""What an evolution leaves behind."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
from deap import base, tools

from gpvision.arrays import require_array
from gpvision.gp.language.language import Language
from gpvision.gp.program import Program

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

HISTORY_COLUMNS = (
    "generation",
    "evaluations",
    "best_loss",
    "median_loss",
    "best_size",
    "mean_size",
    "distinct",
)
_COUNTS = ("generation", "evaluations", "best_size", "distinct")


@dataclass(frozen=True, eq=False)
class Evolution:
    """What `evolve` returns: the programs that it found, and how the search went.

    `best` is the winner, and `champions` are the best distinct programs, best first. `front` has the best program
    of each size, smallest first. `history` is a DataFrame with one row a generation, which `plot_history()` draws.
    `logbook`, `hall_of_fame` and `pareto_front` give the same as DEAP's objects.
    """

    champions: list[Program]
    front: list[Program]
    # One row a generation, under HISTORY_COLUMNS.
    statistics: np.ndarray
    # Where a team scales the best program, a row of low, high, slope and offset for each program of the front:
    # `offset + slope · clip(output, low, high)` is its best match to the best one's clipped output.
    stand_ins: np.ndarray | None = None
    # With several objectives: the last programs that no other dominates, and a row of values for each.
    tradeoffs: list[Program] = field(default_factory=list)
    objectives: np.ndarray | None = None

    @classmethod
    def of_given(cls, program: Program, limits: np.ndarray) -> "Evolution":
        """For a team's program that was not evolved here: one generation, of that tree alone."""
        row = 0, 0, program.loss, program.loss, len(program), len(program), 1
        return cls([program], [program], np.array([row], float), np.array([[*limits, 1, 0]], np.float32))

    @property
    def best(self) -> Program:
        return self.champions[0]

    def up_to(self, rank: int | None) -> "Evolution":
        """As if that program of the front had won; for None, this one."""
        if rank is None or self.stand_ins is None:
            return self
        stand_ins, (slope, offset) = self.stand_ins[: rank + 1].copy(), self.stand_ins[rank, 2:]
        stand_ins[:, 2:] = (stand_ins[:, 2:] - (0, offset)) / (slope or 1)
        return replace(self, champions=[self.front[rank]], front=self.front[: rank + 1], stand_ins=stand_ins)

    @property
    def history(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.statistics, columns=HISTORY_COLUMNS).astype(dict.fromkeys(_COUNTS, int))

    @property
    def logbook(self) -> tools.Logbook:
        logbook = tools.Logbook()
        logbook.header = HISTORY_COLUMNS
        for row in self.history.to_dict("records"):
            logbook.record(**row)
        return logbook

    @property
    def hall_of_fame(self) -> tools.HallOfFame:
        hall = tools.HallOfFame(len(self.champions))
        hall.update(self.champions)
        return hall

    @property
    def pareto_front(self) -> tools.ParetoFront:
        """Over the run's objectives if it had several, and else over loss and size."""
        front, programs = tools.ParetoFront(), self.front
        if self.objectives is not None:
            programs = deepcopy(self.tradeoffs)
            for program, values in zip(programs, self.objectives.tolist(), strict=True):
                program.fitness = _minimised(len(values))(values)
        front.update(programs)
        return front

    def plot_history(self) -> "Figure":
        """Loss, size and diversity by generation."""
        from gpvision.gp.drawing.plots import history_plot

        return history_plot(self.history)

    def plot_front(self) -> "Figure":
        from gpvision.gp.drawing.plots import front_plot

        return front_plot([len(each) for each in self.front], [each.fitness.values[0] for each in self.front])

    def state(self) -> dict[str, Any]:
        def listed(programs: list[Program]) -> dict[str, Any]:
            return {"texts": list(map(str, programs)), "losses": np.array([each.loss for each in programs])}

        return {
            "champions": listed(self.champions),
            "front": listed(self.front),
            "statistics": self.statistics,
            "stand_ins": self.stand_ins,
        } | ({"tradeoffs": listed(self.tradeoffs), "objectives": self.objectives} if self.tradeoffs else {})

    @classmethod
    def from_state(cls, state: dict[str, Any], language: Language) -> "Evolution":
        def parsed(listed: dict[str, Any]) -> list[Program]:
            pairs = zip(listed["texts"], listed["losses"], strict=True)
            return [Program.parse(text, language, loss) for text, loss in pairs]

        front, stand_ins = parsed(state["front"]), state.get("stand_ins")
        require_array(state["champions"]["losses"], None)
        require_array(state["statistics"], None, len(HISTORY_COLUMNS))
        if stand_ins is not None:
            require_array(stand_ins, len(front), 4)
        tradeoffs = parsed(state["tradeoffs"]) if "tradeoffs" in state else []
        if tradeoffs:
            require_array(state["objectives"], len(tradeoffs), None)
        champions, objectives = parsed(state["champions"]), state["objectives"] if tradeoffs else None
        return cls(champions, front, state["statistics"], stand_ins, tradeoffs, objectives)


@cache
def _minimised(count: int) -> type:
    """DEAP keeps a fitness's weights in its class."""
    return type("Objectives", (base.Fitness,), {"weights": (-1.0,) * count})
