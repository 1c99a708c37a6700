"""The parts of a motion report that look across jobs."""

import re
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from gpvision.harness.config.experiment import unswept
from gpvision.harness.contracts import Section
from gpvision.harness.report.figures import literal, new_figure
from gpvision.harness.report.tables import summary
from gpvision.harness.store.reading import Run
from gpvision.plugins.motion.evaluation.scoring import LIGHTS


def sections(run: Run) -> Iterator[Section]:
    metrics = run.metrics
    main = metrics[metrics.metric.isin(["accuracy", "f_measure"])]
    f_measures = main.query("split == 'test' and metric == 'f_measure'")
    if f_measures.dataset.nunique() > 1 and not f_measures.dataset.str.contains("@").any():
        table = f_measures.pivot_table("value", "method", "dataset", sort=False).rename_axis(columns=None)
        text = "The hand-made methods, mog2 and knn, do not learn from labels, which only tune them."
        table["mean"] = table.mean(axis=1, skipna=False)
        yield Section("F-measure by scene", text, table.reset_index())
    if (metrics.split == "pool-evaluation").any():
        yield _papers_way(metrics)
    elsewhere = main.split.isin(list(LIGHTS)) | main.split.str.startswith("on-")
    if elsewhere.any():
        text = (
            "Each detector, as it is, on its own test part, on that part under 60% and 140% of the light, "
            "and on the test parts of other scenes: accuracy on cutouts, or the F-measure on pixels."
        )
        yield Section("Transfer", text, summary(main[elsewhere | (main.split == "test")], "split"))
    if len(found := metrics[(metrics.metric == "tp_rate") & metrics.split.str.startswith("on-")]):
        text = (
            "The share of each other scene's moving cutouts that are flagged, such as those of pedestrians."
        )
        yield Section("Transfer: objects flagged", text, summary(found, "split"))
    if len(flagged := metrics[metrics.metric.str.endswith("_flagged")]):
        text = "A sighting is flagged when the mask covers half of it, and an individual when five sightings are."
        yield Section("Objects of the generated scenes", text, summary(flagged))
    yield from _sweeps(run, f_measures)


def _papers_way(metrics: pd.DataFrame) -> Section:
    wide = metrics.pivot_table("value", ["dataset", "method", "seed"], ["split", "metric"], sort=False)
    best = wide.loc[wide["pool-evaluation", "accuracy"].dropna().groupby(level=[0, 1], sort=False).idxmax()]
    table = best[["pool-training", "pool-evaluation"]]
    table.columns = [f"{split.removeprefix('pool-')} {metric}" for split, metric in table.columns]
    text = (
        "One pool of cutouts is split in two at random, and the best of the runs is shown, as in the paper. "
        "Overlapping cutouts fall on both sides, so these figures are optimistic."
    )
    return Section("Scored the paper's way", text, table.reset_index())


def _sweeps(run: Run, f_measures: pd.DataFrame) -> Iterator[Section]:
    """F against each swept number: one panel a scene, and one line for each choice of everything else."""
    for column, section in (("dataset", "datasets"), ("method", "methods")):
        swept = {part.partition("=")[0] for name in f_measures[column] for part in name.split("@")[1:]}
        for key in sorted(swept):
            rows = f_measures[f_measures[column].str.contains(f"@{key}=", regex=False)]
            values = [run.config[section][name].get(key) for name in rows[column]]
            if all(type(value) in (int, float) for value in values):
                rest = rows[column].str.replace(f"@{re.escape(key)}=[^@]*", "", regex=True)
                figure = _curves(rows.assign(x=values, **{column: rest}), key)
                yield Section(f"F-measure against {key}", figure=figure)


def _curves(rows: pd.DataFrame, key: str) -> Figure:
    scenes = list(rows.groupby(rows.dataset.map(unswept), sort=False))
    columns = min(3, len(scenes))
    figure = new_figure(3.4 * columns, 2.7 * -(-len(scenes) // columns))
    for place, (scene, scores) in enumerate(scenes, 1):
        axis = figure.add_subplot(-(-len(scenes) // columns), columns, place)
        for (dataset, method), line in scores.groupby(["dataset", "method"], sort=False):
            label = literal(method + dataset.removeprefix(scene))
            axis.plot(line.groupby("x").value.mean(), marker="o", label=label)
        axis.set(title=literal(scene), xlabel=literal(key), xticks=scores.x.unique())
        axis.set(ylabel="F", ylim=(0, 1.02))
    figure.axes[0].legend(fontsize="small")
    return figure
