"""What a measure's name says of it. Scores may come from any program, so the name is all there is to go by."""

import math
import re
from collections.abc import Iterable


def _any_word(words: str) -> re.Pattern[str]:
    return re.compile(f"(?<![a-z])({words})s?(?![a-z])", re.IGNORECASE)


_COST = _any_word(
    "brier|cost|eer|epoch|error|false|fnr|fpr|iteration|kept|(log)?loss|mae|mape|r?mse|second|size|time"
    "|unanswered|wrong"
)
_AT_MOST_ONE = _any_word(
    "accuracy|auc|brier|chrf|eer|f_measure|f1|fnr|fpr|idf1|iou|kept|precision|r2|rate|recall|sensitivity|spearman"
    "|specificity"
)
_SIGNED = _any_word("r2|spearman")


def is_cost(metric: str) -> bool:
    """Whether less is better."""
    return bool(_COST.search(metric))


def bounds(metric: str, values: Iterable[float]) -> tuple[float, float]:
    """What the measure cannot pass, and so nor can its interval. A bound that `values` pass is none."""
    values = list(values)
    signed = _SIGNED.search(metric) or any(value < 0 for value in values)
    capped = _AT_MOST_ONE.search(metric) and not any(value > 1 for value in values)
    return -math.inf if signed else 0.0, 1.0 if capped else math.inf
