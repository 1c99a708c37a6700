"""Each measure once, for fitness and for scoring. Rates are fractions, and 0 where they are undefined."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


def ratio(part: Any, whole: Any) -> Any:
    return part / np.where(whole == 0, 1, whole)


class Confusion(NamedTuple):
    """The counts of a two-class decision, and the measures that follow from them.

    These are `accuracy`, `balanced_accuracy`, `precision`, `tp_rate`, `tn_rate` and `f_measure`.

    Parameters
    ----------
    tp, fp, fn, tn : true and false positives, and false and true negatives. They may be weighted, or arrays.
    """

    tp: Any = 0
    fp: Any = 0
    fn: Any = 0
    tn: Any = 0

    @classmethod
    def of(cls, truth: ArrayLike, predicted: ArrayLike) -> "Confusion":
        """Count the answers.

        Parameters
        ----------
        truth, predicted : arrays of one shape, in which all but 0 is positive.
        """
        truth, predicted = np.asarray(truth, bool), np.asarray(predicted, bool)
        tp, positives, flagged = (int(np.count_nonzero(x)) for x in (truth & predicted, truth, predicted))
        return cls(tp, flagged - tp, positives - tp, truth.size - positives - flagged + tp)

    def plus(self, other: "Confusion") -> "Confusion":
        """The sum of two sets of counts.

        Parameters
        ----------
        other : another `Confusion`.
        """
        return Confusion(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))

    @property
    def accuracy(self) -> Any:
        return ratio(self.tp + self.tn, self.tp + self.fp + self.fn + self.tn)

    @property
    def tp_rate(self) -> Any:
        """Also called recall and sensitivity."""
        return ratio(self.tp, self.tp + self.fn)

    @property
    def tn_rate(self) -> Any:
        """Also called specificity."""
        return ratio(self.tn, self.tn + self.fp)

    @property
    def precision(self) -> Any:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def balanced_accuracy(self) -> Any:
        return (self.tp_rate + self.tn_rate) / 2

    @property
    def f_measure(self) -> Any:
        return ratio(2 * self.tp, 2 * self.tp + self.fp + self.fn)

    def cdnet_measures(self) -> dict[str, float]:
        """The seven measures of changedetection.net, with its percentage of wrong pixels as a fraction."""
        measures = {
            "recall": self.tp_rate,
            "specificity": self.tn_rate,
            "false_positive_rate": ratio(self.fp, self.fp + self.tn),
            "false_negative_rate": ratio(self.fn, self.tp + self.fn),
            "wrong_classifications": ratio(self.fp + self.fn, sum(self)),
            "precision": self.precision,
            "f_measure": self.f_measure,
        }
        return {name: float(value) for name, value in measures.items()}
