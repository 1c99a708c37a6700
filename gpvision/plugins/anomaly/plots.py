"""The report's pictures."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score, roc_curve

from gpvision.data.drawing import contact_sheet
from gpvision.harness.contracts import Section
from gpvision.harness.report.figures import literal, new_figure
from gpvision.metrics import ratio
from gpvision.plugins.anomaly.applying import heated
from gpvision.plugins.anomaly.detector import AnomalyDetector
from gpvision.vision.footage import Footage

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_CLIPS = 36
MOST_PICTURES = 12
_COLUMNS = 3


def sections(frames: pd.DataFrame) -> Iterator[Section]:
    """From the jobs' tables of frames. The first seed stands for each method."""
    for dataset, rows in frames.groupby("dataset", sort=False):
        rows = rows[rows.seed == rows.groupby("method").seed.transform("first")]
        yield Section(
            f"{dataset}: ROC curves",
            "For the first seed. At pixel level, a frame is found when 40% of its abnormal pixels are.",
            figure=_roc_figure(rows),
        )
        yield Section(
            f"{dataset}: scores over time",
            f"Abnormal frames are shaded. Each line is score / (score + threshold), so it raises an alarm above "
            f"the dotted line. At most {MOST_CLIPS} clips are shown.",
            figure=_timelines_figure(rows),
        )


def peak_frames(model: AnomalyDetector, clips: Sequence[Footage], frames: pd.DataFrame) -> np.ndarray:
    """The frame of each clip that scores highest, with its heat map."""
    peaks = frames.loc[frames.groupby("clip").score.idxmax()].set_index("clip").frame
    pictures, captions = [], []
    for labelled in clips[:MOST_PICTURES]:
        name = Path(labelled.clip.name).name
        found = next(each for each in model.watch(labelled.clip) if each.frame.number == peaks[name])
        pictures.append(heated(found, model.threshold))
        captions.append(f"{name}, frame {peaks[name]}")
    return contact_sheet(pictures, captions, _COLUMNS)


def _roc_figure(frames: pd.DataFrame) -> "Figure":
    figure = new_figure(10, 4.6)
    levels = {"frame level": "score", "pixel level": "pixel_score"}
    for axis, (title, column) in zip(figure.subplots(1, 2), levels.items(), strict=True):
        for method, rows in frames.dropna(subset=column).groupby("method", sort=False):
            if rows.abnormal.nunique() == 2:
                label = f"{literal(method)}: {roc_auc_score(rows.abnormal, rows[column]):.3f}"
                axis.plot(*roc_curve(rows.abnormal, rows[column])[:2], linewidth=1.4, label=label)
        if axis.lines:
            axis.legend(title="AUC", loc="lower right", fontsize="small")
        axis.set(title=title, xlabel="false-alarm rate", ylabel="detection rate")
    return figure


def _timelines_figure(frames: pd.DataFrame) -> "Figure":
    clips = list(frames.groupby("clip", sort=False))[:MOST_CLIPS]
    height = -(-len(clips) // _COLUMNS)
    figure = new_figure(10, 0.7 + 1.7 * height)
    for place, (clip, rows) in enumerate(clips, start=1):
        axis = figure.add_subplot(height, min(_COLUMNS, len(clips)), place)
        for method, own in rows.groupby("method", sort=False):
            levels = ratio(own.score, own.score + own.threshold)
            axis.plot(own.frame, levels, linewidth=1, label=literal(method))
        axis.fill_between(own.frame, 0, 1, where=own.abnormal, step="mid", color="0.88", linewidth=0)
        axis.axhline(0.5, color="0.2", linestyle=":", linewidth=0.8)
        axis.set_title(literal(str(clip)), fontsize="medium")
        axis.set_ylim(0, 1)
    figure.legend(handles=axis.get_legend_handles_labels()[0], loc="outside upper center", ncols=6)
    figure.supxlabel("frame", fontsize="medium")
    return figure
