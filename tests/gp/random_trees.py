"""Hypothesis strategies for trees and cases that are full of what goes wrong: zeros, infinities, NaN, repeats."""

import numpy as np
from hypothesis import strategies as st

from gpvision.gp import Language, Program, Team
from gpvision.gp.language.language import Coordinate
from gpvision.gp.language.operations import REGIONS
from tests.gp.oracle import SCALARS

SCALAR = sorted(SCALARS)
LANGUAGES = [
    Language(SCALAR, 3, ["a", 'b */ "c\\', "größe ??/\n"]),
    Language(["add", "sub", "mul", "div", "eq", "lt", "gt", "if_", *REGIONS], (4, 11)),
    Language([*SCALAR, *REGIONS], (2, 3, 9), ["grey", "motion"], fixed_corners=True),
]
AWKWARD = [0.0, -0.0, 1.0, -1.0, 2.0, 0.1, 3.7, 25.0, 1e-40, 3e38, np.inf, -np.inf, np.nan]


def random_program(language, rng, depth=5):
    made = {float: [], bool: []}

    def subtree(kind, depth):
        if kind is Coordinate:
            return str(rng.integers(12))
        if made[kind] and rng.random() < 0.2:
            return made[kind][rng.integers(len(made[kind]))]
        if depth <= 0 or rng.random() < 0.1:
            if kind is bool:
                return str(rng.random() < 0.5)
            if rng.random() < 0.55:
                return f"Att[{rng.integers(language.input_count)}]"
            return str(rng.choice(AWKWARD[:8] if rng.random() < 0.9 else AWKWARD))
        choices = [each for each in language.operations if each.primitive.returns is kind]
        operation = choices[rng.integers(len(choices))]
        arguments = [subtree(each, depth - rng.integers(1, 3)) for each in operation.arguments]
        text = f"{operation.name}({', '.join(arguments)})"
        made[kind] += [text] * (len(text) < 120)
        return text

    return Program.parse(subtree(float, depth), language)


def random_cases(language, rng, count=96):
    """A third each of ordinary values, small whole ones, and ordinary ones with awkward ones among them."""
    cases = rng.normal(2, 4, (count, *language.shape))
    cases[::3] = rng.integers(0, 3, cases[::3].shape)
    spoilt = rng.random(cases[1::3].shape) < 0.3
    cases[1::3][spoilt] = rng.choice(AWKWARD, spoilt.sum())
    return cases.astype(np.float32)


def random_team(language, rng, members, scores):
    programs = [random_program(language, rng) for _ in range(members)]
    limits = np.sort(rng.normal(0, 20, (members, 2)))
    return Team(programs, limits, rng.normal(size=(members, scores)), rng.normal(size=scores))


languages = st.sampled_from(LANGUAGES)
generators = st.integers(0, 2**32).map(np.random.default_rng)
