"""Figures as PNG bytes."""

import io
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(width: float = 7.0, height: float = 4.0) -> "Figure":
    """A figure that needs no window and that pyplot does not hold on to."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), dpi=110, layout="constrained")


def literal(text: str) -> str:
    """Text that matplotlib shows as it is, rather than as mathematics."""
    return text.replace("$", r"\$")


def png_bytes(figure: "Figure | np.ndarray") -> bytes:
    """From a matplotlib figure, or a grey or BGR picture."""
    buffer = io.BytesIO()
    if isinstance(figure, np.ndarray):
        Image.fromarray(figure[..., ::-1] if figure.ndim == 3 else figure).save(buffer, "png")
    else:
        figure.savefig(buffer, format="png", metadata={"Software": None})
    return buffer.getvalue()
