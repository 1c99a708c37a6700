"""Ranges as a conversion table writes them: 3, 18 to 25, 18-25, 18 to under 25, over 40, <= 2, 40+."""

import math
import re

import pandas as pd

_NUMBER = r"(-?(?:\d+(?:\.\d+)?|\.\d+))"
_SYMBOLS = {"under": "<", "over": ">", "to": "-", "..": "-", "–": "-", "≤": "<=", "≥": ">=", " ": ""}


def parse_range(text: str) -> pd.Interval | None:
    """None for a word. An end belongs to the range unless it has `over`, `under`, > or <."""
    plain = text.lower()
    for word, symbol in _SYMBOLS.items():
        plain = plain.replace(word, symbol)
    plain = re.sub(rf"^{_NUMBER}\+$", r">=\1", plain)
    if match := re.fullmatch(rf"(>=?|<=?|){_NUMBER}", plain):
        sign, value = match[1], float(match[2])
        low, high = -math.inf if "<" in sign else value, math.inf if ">" in sign else value
        return _interval(text, low, high, sign == ">", sign == "<")
    if match := re.fullmatch(rf"(>?){_NUMBER}-(<?){_NUMBER}", plain):
        return _interval(text, float(match[2]), float(match[4]), bool(match[1]), bool(match[3]))
    return None


def _interval(text: str, low: float, high: float, open_low: bool, open_high: bool) -> pd.Interval:
    if low > high:
        raise ValueError(f"the range {text!r} must go from its least value to its greatest")
    return pd.Interval(low, high, (("both", "left"), ("right", "neither"))[open_low][open_high])
