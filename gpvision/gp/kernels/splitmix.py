"""SplitMix64, as a hash and as a generator whose whole state is one number that the caller passes in."""

import numpy as np

from gpvision.jit import kernel


@kernel
def mix(value: np.uint64) -> np.uint64:
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def absorb(key: np.uint64, value: np.uint64) -> np.uint64:
    """Extend a hash by one more value; the order of values matters."""
    return mix(key * np.uint64(0x9E3779B97F4A7C15) + value + np.uint64(1))


@kernel
def uniform(state: np.ndarray) -> float:
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    return float(mix(state[0]) >> np.uint64(11)) * 2.0**-53


@kernel
def below(state: np.ndarray, count: int) -> int:
    return int(uniform(state) * count)


@kernel
def normal(state: np.ndarray) -> float:
    return np.sqrt(-2 * np.log(1 - uniform(state))) * np.cos(2 * np.pi * uniform(state))


@kernel
def hash_rows(words: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(words), np.uint64)
    for row in range(words.shape[0]):
        for column in range(words.shape[1]):
            keys[row] = absorb(keys[row], np.uint64(words[row, column]))
    return keys
