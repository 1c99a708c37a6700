"""A program's ID: `[DATASET/METHOD/SEED/][TEAM/]treeK[/sizeN]`.

The job is there for a run, and the team for a model with several. `treeK` is a team's K-th tree, and `sizeN` the
program of N nodes on that tree's Pareto front.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gpvision.errors import InputError
from gpvision.explore.models import ExploredModel
from gpvision.gp import Team


class Choice(NamedTuple):
    place: str
    member: int
    # On the member's front; None for the member itself.
    rank: int | None = None

    def id_in(self, explored: ExploredModel) -> str:
        team = explored.teams[self.place]
        size = "" if self.rank is None else f"size{len(team.evolutions[self.member].front[self.rank])}"
        parts = explored.job, self.place * (len(explored.teams) > 1), f"tree{self.member + 1}", size
        return "/".join(filter(None, parts))

    def team_in(self, explored: ExploredModel) -> Team:
        team = explored.teams[self.place]
        return team if self.rank is None else team.with_front(self.member, self.rank)


def choices_of(team: Team, place: str, member: int) -> Iterator[Choice]:
    """The member, and then its front."""
    yield Choice(place, member)
    for rank in range(len(team.evolutions[member].front) if team.evolutions else 0):
        yield Choice(place, member, rank)


def find_choice(explored: ExploredModel, program_id: str) -> Choice | None:
    """None stands for the whole model. A run's job may be left out of the ID, as it is for its first model."""
    known: dict[str, Choice | None] = {explored.job: None} if explored.job else {}
    for place, team in explored.teams.items():
        for member in range(len(team.programs)):
            known |= {choice.id_in(explored): choice for choice in choices_of(team, place, member)}
    for name in (program_id, f"{explored.job}/{program_id}"):
        if name in known:
            return known[name]
    if program_id:
        examples = ", ".join(dict.fromkeys([*list(known)[:2], list(known)[-1]]))
        raise InputError(
            f"unknown program {program_id!r}; `gpvision explore` shows the IDs, such as {examples}"
        )
    return None
