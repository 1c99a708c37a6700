"""Pictures of a system's sets, and of a model's answers."""

from collections.abc import Callable
from itertools import combinations, islice
from typing import TYPE_CHECKING

import numpy as np

from gpvision.harness.report.figures import literal, new_figure
from gpvision.learn.fuzzy import Mamdani, Variable, membership

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_SURFACES = 6
_STEPS = 151


def sets_figure(rules: Mamdani) -> "Figure":
    variables = rules.inputs | rules.output
    figure, axes = _panels(len(variables), 2.8)
    for axis, (name, variable) in zip(axes, variables.items(), strict=True):
        values = np.union1d(np.linspace(*variable.range, 1001), np.concatenate([*variable.sets.values()]))
        lines = [axis.plot(values, membership(corners, values))[0] for corners in variable.sets.values()]
        axis.set(xlabel=_label(name, variable), ylabel="membership", xlim=variable.range, ylim=(0, 1.05))
        labels = map(literal, variable.sets)
        axis.legend(lines, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return figure


def surface_figure(rules: Mamdani, answer: Callable[[np.ndarray], np.ndarray]) -> "Figure":
    """The answer over each pair of inputs, with the others at the middle of their ranges. Grey has none."""
    labels = [_label(name, variable) for name, variable in rules.inputs.items()]
    output = rules.output[rules.output_name]
    steps = np.linspace(*rules.ranges, _STEPS)
    pairs = list(islice(combinations(range(len(labels)), 2), MOST_SURFACES))
    figure, axes = _panels(len(pairs) or 1, 3.6)
    if not pairs:
        axes[0].plot(steps[:, 0], answer(steps))
        axes[0].set(xlabel=labels[0], ylabel=_label(rules.output_name, output))
    for axis, (across, up) in zip(axes, pairs, strict=False):
        grid = np.tile(steps[_STEPS // 2], (_STEPS, _STEPS, 1))
        grid[..., across], grid[..., up] = np.meshgrid(steps[:, across], steps[:, up])
        answers = answer(grid.reshape(-1, len(labels))).reshape(_STEPS, _STEPS)
        mesh = axis.pcolormesh(steps[:, across], steps[:, up], answers, clim=output.range)
        axis.set(xlabel=labels[across], ylabel=labels[up], facecolor="0.85")
        figure.colorbar(mesh, ax=axis, label=_label(rules.output_name, output))
    return figure


def _panels(count: int, height: float) -> tuple["Figure", list["Axes"]]:
    columns, rows = min(count, 3), -(-count // 3)
    figure = new_figure(1.5 + 3.5 * columns, height * rows)
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _label(name: str, variable: Variable) -> str:
    return literal(f"{name} ({variable.unit})" if variable.unit else name)
