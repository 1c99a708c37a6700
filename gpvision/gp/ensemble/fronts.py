"""One front of sizes and losses, from the fronts of a model's several teams."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from gpvision.gp.ensemble.team import Team

# Each choice that is kept has at most this share of the next one's nodes.
_STEP = 0.88


class Choice(NamedTuple):
    """One team from each front. `excess` is the sum of theirs."""

    size: int
    excess: float
    teams: tuple[Team, ...]


def joint_front(teams: Sequence[Team]) -> list[Choice]:
    """Smallest first, and ending with the teams themselves. It takes their losses to add up."""
    choices = [Choice(0, 0.0, ())]
    for team in teams:
        joined = [
            Choice(each.size + smaller.size, each.excess + excess, (*each.teams, smaller))
            for each, (smaller, excess) in product(choices, team.front())
        ]
        whole, choices = joined[-1], []
        for each in sorted(joined[:-1], key=lambda choice: choice[:2]):
            if not choices or each.excess < choices[-1].excess:
                choices.append(each)
        choices.append(whole)
    spaced = choices[-1:]
    for each in choices[-2::-1]:
        if each.size <= _STEP * spaced[-1].size or each is choices[0]:
            spaced.append(each)
    return spaced[::-1]
