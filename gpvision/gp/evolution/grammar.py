"""A language and an evolution's limits, as the tables that the breeding kernels read."""

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.evolution.settings import EvolutionSettings
from gpvision.gp.evolution.variation import global_generators
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.language import Language
from gpvision.gp.language.primitive_set import PsetLanguage
from gpvision.gp.language.primitives import LeafPrimitive

_IMPOSSIBLE = 2**20


def grammar_of(language: Language, settings: EvolutionSettings, state: np.ndarray) -> g.Grammar:
    leaves: list[list[int]] = []
    if isinstance(language, PsetLanguage):
        with global_generators(state):
            leaves = language.leaves()
    least_under, least_of = _smallest_trees(language)
    least = least_of[language.root, g.LEAST_SIZE]
    if least == _IMPOSSIBLE:
        raise InputError(
            "the primitive set cannot make a whole tree; give a terminal for each type that needs one"
        )
    if leaves and least > settings.max_size:
        raise InputError(f"the primitive set's smallest tree has {least} nodes; raise max_size")
    signatures, counts = language.signatures.copy(), list(map(len, leaves)) or [0] * len(least_of)
    signatures[:, [g.LEAST_SIZE, g.LEAST_HEIGHT]] = least_under
    return g.Grammar(
        signatures,
        np.column_stack((least_of, np.cumsum(counts) - counts, np.cumsum(counts), language.subtypes)),
        np.array([gene for genes in leaves for gene in genes], np.int64),
        language.root,
        language.input_count,
        max(language.shape[-2:]),
        *language.constants,
        float(settings.constant_share),
        settings.max_size,
        settings.max_depth,
    )


def _smallest_trees(language: Language) -> tuple[np.ndarray, np.ndarray]:
    """The least size and height under each opcode, and of each type."""
    signatures, subtypes = language.signatures, language.subtypes
    calls = [
        (code, signatures[code, g.RETURNS], signatures[code, g.ARGUMENTS :][: len(op.arguments)])
        for code, op in enumerate(language.operations, g.FIRST_PRIMITIVE)
        if not isinstance(op.primitive, LeafPrimitive)
    ]
    under, of = np.full((len(signatures), 2), _IMPOSSIBLE), np.full((len(subtypes), 2), _IMPOSSIBLE)
    of[subtypes[list(language.leaf_types)].any(axis=0)] = 1, 0
    # A constant truth only makes a dead branch, so growth keeps room for the smallest comparison.
    is_test = (kind == g.BOOLEAN_TYPE and g.BOOLEAN_TYPE not in needed for _, kind, needed in calls)
    if not isinstance(language, PsetLanguage) and any(is_test):
        of[g.BOOLEAN_TYPE] = _IMPOSSIBLE
    while True:
        before = under.copy()
        for code, kind, needed in calls:
            least = 1 + of[needed, g.LEAST_SIZE].sum(), 1 + of[needed, g.LEAST_HEIGHT].max(initial=-1)
            under[code] = np.minimum(least, _IMPOSSIBLE)
            of[subtypes[kind]] = np.minimum(of[subtypes[kind]], under[code])
        if (under == before).all():
            return under, of
