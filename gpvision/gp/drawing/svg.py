"""A tree as a picture that grows to the right, one leaf a row, so that labels stay level at any size."""

from html import escape
from itertools import count

from gpvision.gp.drawing.glyphs import FILLS, Glyph, printable

ROW, BOX, GAP, LETTER, MARGIN = 26, 20, 38, 7.3, 8


def drawing(root: Glyph) -> str:
    rows, shapes, right_edges = count(), [], []

    def place(glyph: Glyph, left: float) -> float:
        """Draw a subtree, and return the height of its root's middle."""
        width = max(BOX + 4, LETTER * len(glyph.label) + 12)
        right = left + width
        levels = [place(child, right + GAP) for child in glyph.children]
        y = (levels[0] + levels[-1]) / 2 if levels else MARGIN + BOX / 2 + ROW * next(rows)
        for child, level in zip(glyph.children, levels, strict=True):
            shapes.append(f'<path d="M{right:g} {y:g}h7V{level:g}h{GAP - 7}" fill="none" stroke="#8893a2"/>')
            if child.role:
                shapes.append(f'<text x="{right + 22:g}" y="{level - 3:g}" font-size="9">{child.role}</text>')
        shapes.append(
            f'<rect x="{left:g}" y="{y - BOX / 2:g}" width="{width:g}" height="{BOX}" rx="5" '
            f'fill="{FILLS[glyph.kind]}" stroke="#5b6675"/>'
            f'<text x="{left + width / 2:g}" y="{y + 4:g}">{escape(printable(glyph.label))}</text>'
        )
        right_edges.append(right)
        return y

    place(root, MARGIN)
    width, height = max(right_edges) + MARGIN, 2 * MARGIN + ROW * (next(rows) - 1) + BOX
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height}" '
        f'viewBox="0 0 {width:g} {height}" font-family="monospace" font-size="12" text-anchor="middle" '
        f'fill="#1d2430"><rect width="100%" height="100%" fill="#fff"/>{"".join(shapes)}</svg>'
    )
