"""Eight laws of physics and chemistry, in their usual units. No default of the engine was chosen on them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

_LIGHT = 299_792_458.0


class Law(NamedTuple):
    formula: Callable[..., np.ndarray]
    # The lowest and the highest value of each argument in training.
    ranges: tuple[tuple[float, float], ...]

    def sample(
        self, rows: int, rng: np.random.Generator, *, beyond: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Inputs and exact targets. `beyond` puts every input above its range, by up to a quarter of its width."""
        low, high = np.transpose(self.ranges)
        shares = rng.random((rows, len(low)))
        inputs = low + (high - low) * (1 + shares / 4 if beyond else shares)
        return inputs, self.formula(*inputs.T)


LAWS = {
    "Arrhenius": Law(lambda t: 4.2e9 * np.exp(-6.53e4 / (8.314 * t)), ((300, 450),)),
    "van der Waals": Law(lambda t, v: 8.314 * t / (v - 4.267e-5) - 0.364 / v**2, ((280, 400), (3e-4, 3e-3))),
    "Coulomb": Law(lambda p, q, r: 8.9876e9 * p * q / r**2, ((1e-9, 1e-7), (1e-9, 1e-7), (0.05, 0.5))),
    "Michaelis–Menten": Law(
        lambda s, i: 3.7e-6 * s / (2.4e-4 * (1 + i / 8.1e-5) + s), ((1e-5, 2e-3), (0, 3e-4))
    ),
    "Stefan–Boltzmann": Law(
        lambda area, hot, cold: 5.670374e-8 * area * (hot**4 - cold**4), ((0.1, 2), (400, 900), (250, 400))
    ),
    "Nernst": Law(lambda t, a, b: 1.103 - 4.3087e-5 * t * np.log(a / b), ((275, 360), (1e-3, 1), (1e-3, 1))),
    "Antoine": Law(lambda t: 10 ** (8.07131 - 1730.63 / (233.426 + t)), ((1, 100),)),
    "relativistic energy": Law(
        lambda m, v: m * _LIGHT**2 / np.sqrt(1 - (v / _LIGHT) ** 2), ((1e-30, 2e-27), (3e7, 2.4e8))
    ),
}
