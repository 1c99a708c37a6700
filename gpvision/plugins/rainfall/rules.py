"""A fuzzy system from a day's weather to its chance of rain, learnt from reports."""

from functools import reduce
from itertools import product

import numpy as np
import pandas as pd

from gpvision.learn.fuzzy import Mamdani, Variable, c_means, membership, partition

_LABELS = {2: ("low", "high"), 3: ("low", "medium", "high")}
_CHANCES = np.linspace(0, 1, 11)
# Whole triangles, so that a rule which fires alone gives its own chance, even at 0 and 1.
_CHANCE = Variable(range=(-0.1, 1.1), sets={f"{p:.0%}": (p - 0.1, p, p + 0.1) for p in _CHANCES.tolist()})


def learn_rules(weather: pd.DataFrame, wet: np.ndarray, sets: int) -> Mamdani:
    """One rule for each combination of the columns' sets. It concludes the wet share of the days that it fits.

    One more day of the overall share joins them, so a combination that never occurred has a rule too.
    """
    inputs = {f"x{place}": _variable(values, sets) for place, values in enumerate(weather.to_numpy().T)}
    degrees = [
        [(f"{name} is {label}", membership(corners, values)) for label, corners in variable.sets.items()]
        for (name, variable), values in zip(inputs.items(), weather.to_numpy().T, strict=True)
    ]
    rules = []
    for premise in product(*degrees):
        fit = reduce(np.minimum, (degree for _, degree in premise))
        share = ((fit * wet).sum() + wet.mean()) / (fit.sum() + 1)
        rules.append(
            f"if {' and '.join(clause for clause, _ in premise)} then chance is {round(share, 1):.0%}"
        )
    return Mamdani(inputs=inputs, output={"chance": _CHANCE}, rules=tuple(rules))


def rule_table(system: Mamdani, names: list[str]) -> pd.DataFrame:
    """The rules as sentences, with the columns' names and each set's peak."""
    columns = dict(zip(system.inputs, names, strict=True))

    def clause(variable: str, label: str) -> str:
        _, top_start, top_end, _ = system.inputs[variable].sets[label]
        peak = top_end if top_start == system.inputs[variable].range[0] else top_start
        return f"{columns[variable]} is {label} ({peak:.3g})"

    rows = [
        (" and ".join(clause(each.variable, each.set) for each in rule.alternatives[0]), rule.conclusion)
        for rule in system.parsed_rules
    ]
    return pd.DataFrame(rows, columns=["if", "then the chance of rain is"])


def _variable(values: np.ndarray, sets: int) -> Variable:
    """Sets that peak at the centres which fuzzy c-means finds."""
    peaks = np.sort(c_means(values[:, None], sets)[0][:, 0]).tolist()
    labels = _LABELS.get(len(peaks), [f"level {level}" for level in range(1, len(peaks) + 1)])
    low, high = float(values.min()) - 1, float(values.max()) + 1
    return Variable(range=(low, high), sets=dict(zip(labels, partition(peaks, low, high), strict=True)))
