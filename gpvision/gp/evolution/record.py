"""What an evolution leaves behind."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from deap import tools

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
    """`champions` are the best distinct programs, best first. `front` is the loss–size Pareto front, smallest
    first. `statistics` has one row a generation, under HISTORY_COLUMNS.

    Where a team scales the best program, `stand_ins` has a row of low, high, slope and offset for each program
    of the front: `offset + slope · clip(output, low, high)` is its best match to the best one's clipped output.
    """

    champions: list[Program]
    front: list[Program]
    statistics: np.ndarray
    stand_ins: np.ndarray | None = None

    @property
    def best(self) -> Program:
        return self.champions[0]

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
        front = tools.ParetoFront()
        front.update(self.front)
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
            return {
                "texts": [str(each) for each in programs],
                "losses": np.array([each.loss for each in programs]),
            }

        return {
            "champions": listed(self.champions),
            "front": listed(self.front),
            "statistics": self.statistics,
            "stand_ins": self.stand_ins,
        }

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
        return cls(parsed(state["champions"]), front, state["statistics"], stand_ins)
