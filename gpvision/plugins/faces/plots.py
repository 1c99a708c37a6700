"""The faces task's figures and its parts of the report."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps

from gpvision.data.drawing import FALSE_ALARM, HIT, MISS, contact_sheet, draw_boxes
from gpvision.harness.config.experiment import unswept
from gpvision.harness.contracts import Section
from gpvision.harness.report.figures import literal, new_figure
from gpvision.harness.store.reading import Run
from gpvision.plugins.faces.data.labels import Photo
from gpvision.plugins.faces.explore import sorted_boxes
from gpvision.plugins.faces.protocol import Survey
from gpvision.plugins.faces.scoring import Ranking

LEGEND = "blue: hit, yellow: miss, orange: false positive"
MOST_PHOTOS = 12
MOST_FALSE_POSITIVES = 1000


def marked_errors(photo: Photo, boxes: np.ndarray) -> np.ndarray:
    """In the colours of LEGEND."""
    picture = photo.pixels()
    hits, misses, false_alarms = sorted_boxes(photo, boxes)
    for own, colour in ((hits, HIT), (false_alarms, FALSE_ALARM), (misses, MISS)):
        picture = draw_boxes(picture, own, colour=colour)
    return picture


def sheet_of_errors(photos: Sequence[Photo], survey: Survey, threshold: float) -> dict[str, np.ndarray]:
    shown = list(zip(photos, survey.found, survey.boxes, strict=True))[:: -(-len(photos) // MOST_PHOTOS)]
    pictures = [marked_errors(photo, boxes[found.scores > threshold]) for photo, found, boxes in shown]
    return {LEGEND: contact_sheet(pictures, [photo.path.name for photo, _, _ in shown], columns=3)}


def curve_table(ranking: Ranking) -> pd.DataFrame:
    rates = ranking.curve()[: MOST_FALSE_POSITIVES + 1]
    return pd.DataFrame({"false_positives": range(len(rates)), "detection_rate": rates})


def sections(run: Run) -> Iterator[Section]:
    points = run.metrics.pivot_table("value", ["dataset", "method", "seed"], ["split", "metric"], sort=False)
    for dataset, curves in run.table("curve").groupby("dataset", sort=False):
        own = points.loc[dataset]
        yield _curves(str(dataset), curves, own["test"])
        swept = own.filter(like="@non_faces=", axis=0)
        if len(swept) and ("training", "non_faces") in swept:
            yield _by_non_faces(str(dataset), swept.groupby("method").mean())


def _curves(dataset: str, curves: pd.DataFrame, points: pd.DataFrame) -> Section:
    figure = new_figure()
    axis = figure.subplots()
    for index, (method, own) in enumerate(curves.groupby("method", sort=False)):
        colour = colormaps["tab20"]((2 * index + index // 10) % 20)
        for order, (_, curve) in enumerate(own.groupby("seed")):
            label = None if order else literal(str(method))
            axis.step(curve.false_positives, curve.detection_rate, where="post", color=colour, label=label)
        axis.plot(points.loc[method].false_positives, points.loc[method].detection_rate, "o", color=colour)
    axis.set_xscale("symlog", linthresh=1, linscale=0.3)
    axis.xaxis.set_major_formatter("{x:,.0f}")
    axis.set(xlabel="false positives", ylabel="detection rate", xlim=(0, None), ylim=(0, 1.02))
    axis.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize="small")
    text = "Each line follows the threshold down. The dot is the threshold that was set before the test."
    return Section(f"Detection rate against false positives: {dataset}", text, figure=figure)


def _by_non_faces(dataset: str, points: pd.DataFrame) -> Section:
    points = points.sort_values(("training", "non_faces"))
    figure = new_figure(8, 3)
    for axis, metric in zip(figure.subplots(1, 2), ("false_positives", "detection_rate"), strict=True):
        for method, own in points.groupby(unswept):
            axis.plot(own["training", "non_faces"], own["test", metric], "o-", label=literal(str(method)))
        axis.set(xlabel="non-faces learnt", ylabel=metric.replace("_", " "), ylim=(0, None))
    axis.set_ylim(0, 1.05)
    axis.legend(fontsize="small")
    return Section(f"The number of non-faces: {dataset}", figure=figure)
