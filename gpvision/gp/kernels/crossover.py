"""Subtree crossover."""

import numpy as np

from gpvision.gp.kernels import genes as g
from gpvision.gp.kernels.splicing import Trees, choose_site, pick, splice
from gpvision.jit import kernel


@kernel
def crossover(children: Trees, donors: Trees, grammar: g.Grammar, state: np.ndarray) -> None:
    """Replace a subtree by one of the donor's, drawn from those of its type that fit."""
    genes, lengths = children
    work = np.empty((3, grammar.max_size), np.int64)
    sizes, heights, allowed = work[0], work[1], work[2]
    for row in range(len(genes)):
        node, size, kind, room, height = choose_site(genes[row, : lengths[row]], grammar, state, work)
        donor = donors[0][row, : donors[1][row]]
        g.measure(donor, grammar.signatures, sizes, heights)
        for other in range(len(donor)):
            same_kind = grammar.types[grammar.signatures[g.opcode_of(donor[other]), g.RETURNS], g.FITS + kind]
            allowed[other] = same_kind & (sizes[other] <= room) & (heights[other] <= height)
        start = pick(sizes, allowed[: len(donor)], state)
        if start >= 0:
            lengths[row] = splice(genes[row], lengths[row], node, size, donor[start : start + sizes[start]])
