"""The paper's figures, and any method's mistakes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gpvision.harness.report.figures import new_figure
from gpvision.plugins.silhouettes.base import CONFIDENT_WITHIN, HUMAN, NOT_HUMAN, ShapeMethod, is_human
from gpvision.plugins.silhouettes.datasets import Silhouettes
from gpvision.plugins.silhouettes.paper import ProfileNetwork
from gpvision.plugins.silhouettes.profiles import (
    REGIONS,
    angles,
    anova,
    boundary,
    distances,
    in_region,
    profiles,
)
from gpvision.vision.pictures.protocol import sheet_of_mistakes

_COLOURS = {HUMAN: "#0072b2", NOT_HUMAN: "#e69f00"}


def figures_of(model: ShapeMethod, data: Silhouettes, answers: np.ndarray) -> dict[str, Any]:
    """The paper's ablations get none, as theirs would be near copies."""
    figures: dict[str, Any] = {}
    if isinstance(model, ProfileNetwork):
        if model.regions or model.alpha is None:
            return {}
        rows = profiles(data.pictures, model.step)
        figures = {
            "a typical shape of each class and its centroid profile": _examples(data, rows, model.step),
            "distance by angle and class": _box_plots(data, rows, model.step),
            "the angles that ANOVA keeps on all the data": _selection(data, rows, model),
            "cross-validated outputs and the confidence zones": _zones(data, answers),
        }
    wrong = is_human(answers) != data.human
    sheet = sheet_of_mistakes(data.pictures, wrong, lambda k: f"{data.labels[k]}: {answers[k]:.2f}", 2, 8)
    return figures | sheet


def _examples(data: Silhouettes, rows: np.ndarray, step: int) -> Figure:
    figure = new_figure(9, 4.5)
    grid = figure.subplots(2, 2, width_ratios=(1, 2.5))
    for (left, right), (label, colour) in zip(grid, _COLOURS.items(), strict=True):
        members = np.flatnonzero(data.labels == label)
        typical = members[np.abs(rows[members] - np.median(rows[members], axis=0)).sum(axis=1).argmin()]
        shape = data.pictures[typical]
        centre = boundary(shape).mean()
        ends = centre + distances(shape, step) * np.exp(-1j * np.radians(angles(step)))
        rays = np.array([np.full(len(ends), centre), ends])
        left.imshow(shape, cmap="Greys", vmax=4)
        left.plot(rays.real, rays.imag, color=colour, linewidth=0.7)
        left.set_axis_off()
        right.plot(angles(step), rows[typical], ".-", color=colour)
        right.set(title=label, ylabel="distance / longest", ylim=(0, 1.05))
        _mark_angles(right, step)
    return figure


def _box_plots(data: Silhouettes, rows: np.ndarray, step: int) -> Figure:
    figure = new_figure(10, 3.8)
    axes = figure.subplots()
    for shift, (label, colour) in zip((-0.2, 0.2), _COLOURS.items(), strict=True):
        drawn = axes.boxplot(
            rows[data.labels == label],
            positions=angles(step) + shift * step,
            widths=0.35 * step,
            patch_artist=True,
            showfliers=False,
            manage_ticks=False,
            boxprops={"facecolor": colour, "linewidth": 0},
            medianprops={"color": "black"},
            whiskerprops={"color": colour},
            showcaps=False,
        )
        drawn["boxes"][0].set_label(label)
    axes.set(ylabel="distance / longest")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    _mark_angles(axes, step)
    return figure


def _selection(data: Silhouettes, rows: np.ndarray, model: ProfileNetwork) -> Figure:
    figure = new_figure(10, 3.2)
    axes, statistic = figure.subplots(), anova(rows, data.human)[0]
    for label, chosen, colour in (("kept", model.kept_, "#009e73"), ("dropped", ~model.kept_, "#999999")):
        if chosen.any():
            places, name = angles(model.step)[chosen], f"{label} ({chosen.sum()})"
            axes.bar(places, statistic[chosen], 0.7 * model.step, color=colour, label=name)
    axes.set(ylabel="F", yscale="symlog")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    _mark_angles(axes, model.step)
    return figure


def _zones(data: Silhouettes, answers: np.ndarray) -> Figure:
    figure = new_figure(7, 3)
    axes = figure.subplots()
    by_class = [answers[data.labels == label] for label in _COLOURS]
    axes.hist(by_class, bins=20, range=(0, 1), color=list(_COLOURS.values()), label=list(_COLOURS), log=True)
    for start in (0, 1 - CONFIDENT_WITHIN):
        axes.axvspan(start, start + CONFIDENT_WITHIN, color="0.92", zorder=0)
    axes.set(xlabel="output (confident where shaded)", ylabel="shapes")
    axes.legend(loc="upper center")
    return figure


def _mark_angles(axes: Axes, step: int) -> None:
    axes.set(xlim=(-step, 360), xticks=angles(30), xlabel="angle (90° is up; the paper's regions are shaded)")
    for region, (first, _) in REGIONS.items():
        band = axes.get_xaxis_transform()
        axes.fill_between(angles(1), 0, 1, where=in_region(1, region), color="0.92", zorder=0, transform=band)
        axes.text(first + 1, 0.98, region, va="top", fontsize="small", transform=band)
