"""Keeping a user's text from becoming a formula."""

import re
from pathlib import Path
from typing import Any

_NUMBER = r" *[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)? *\Z"
_FORMULA = re.compile(rf"[\t\r]|(?=\s*[=+@-]\s*\S)(?!{_NUMBER})")


def spreadsheet_safe(value: Any) -> Any:
    """`value`, with an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, (str, Path)) and _FORMULA.match(str(value)) else value
