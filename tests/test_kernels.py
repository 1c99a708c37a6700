"""How kernels are compiled and cached. Each case needs a process of its own."""

import os
import platform
import subprocess
import sys

import numpy as np
import pytest

from gpvision.jit import kernel
from gpvision.simd import lane_sums

KERNELS = """
from numba import types
from gpvision.jit import c_function, kernel

@kernel
def twice(x):
    return 2 * x

def thrice(x):
    return 3 * x

print(twice(21), c_function(thrice, types.int64(types.int64)).ctypes(5), sum(twice.stats.cache_hits.values()))
"""

THREADS = """
import sys
from concurrent.futures import ThreadPoolExecutor
import numba
from gpvision.jit import kernel

def twice(x):
    return 2 * x

sys.setswitchinterval(1e-6)
with ThreadPoolExecutor(8) as pool:
    print(*set(pool.map(lambda _: kernel(twice).stats.cache_path, range(400))), numba.config.CACHE_DIR, sep="\\n")
"""

EVOLUTIONS = """
import numpy as np
from gpvision import gp

table = np.random.default_rng(0).random((3001, 4))
targets = table[:, 0] * table[:, 1] + table[:, 2] * table[:, 2] / (1 + table[:, 3])
quick = {"primitives": ("+", "*"), "variation": {"crossover": 0.9}, "population": 100, "generations": 20}
for fitness in ("mse", "accuracy"):
    settings = gp.EvolutionSettings(fitness=fitness, **quick)
    evolution = gp.evolve(table, targets - 0.5, settings, weights=table[:, 3], seed=0)
    print(evolution.best, evolution.statistics.tolist())
for fitness in ("scaled_mse", "clipped_mse"):
    settings = gp.TeamSettings(fitness=fitness, team_size=3, **quick)
    team = gp.evolve_team(gp.Cases.of(table), targets > 0.5, settings, classify=True, seed=0)
    print(team, team.weights.tolist(), team.evolutions[-1].statistics.tolist())
"""
# The oldest x86-64, with vectors of four floats, for numba, NumPy and OpenBLAS.
NARROW = {
    "NUMBA_CPU_NAME": "generic",
    "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4 AVX2 FMA3 AVX512F AVX512_SKX",
    "OPENBLAS_CORETYPE": "Nehalem",
}


def printed(script, **variables):
    finished = subprocess.run(
        [sys.executable, script], env=os.environ | variables, capture_output=True, text=True
    )
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


@pytest.fixture
def script(tmp_path):
    (tmp_path / "script.py").write_text(KERNELS)
    return tmp_path / "script.py"


def test_a_damaged_cache_is_compiled_again(script, tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert printed(script, **cache) == "42 15 0\n"
    for pattern, kept in (("*.nbi", 0), ("*.nbc", 200)):
        files = list(tmp_path.rglob(pattern))
        assert len(files) == 2
        for file in files:
            file.write_bytes(file.read_bytes()[:kept])
        assert printed(script, **cache) == "42 15 0\n"
    assert printed(script, **cache) == "42 15 1\n"


def test_each_processor_has_its_own_cache_folder(script, tmp_path):
    printed(script, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    printed(script, NUMBA_CACHE_DIR=str(tmp_path / "cache"), NUMBA_CPU_NAME="generic")
    assert len({file.parent for file in tmp_path.rglob("*.nbc")}) == 2


def test_kernels_made_by_several_threads_at_once_share_one_cache_folder(script, tmp_path):
    script.write_text(THREADS)
    *folders, setting = printed(script, NUMBA_CACHE_DIR=str(tmp_path / "cache")).splitlines()
    assert len(folders) == 1
    assert setting == str(tmp_path / "cache")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names an x86 processor")
def test_a_seed_evolves_the_same_trees_at_another_vector_width(script):
    script.write_text(EVOLUTIONS)
    assert printed(script, **NARROW) == printed(script)


_products = lane_sums(lambda a, b, scale: (a * b, np.where(a > b, a * scale, 0)))


@kernel
def products(a, b, scale):
    return _products(a, b, scale)


@pytest.mark.parametrize("count", [0, 5, 16, 1003])
def test_lane_sums_add_in_the_stated_order(count):
    a, b = np.random.default_rng(count).normal(size=(2, count)).astype(np.float32)
    scale, expected = np.float32(0.3), []
    for terms in (a * b, np.where(a > b, a * scale, 0)):
        whole = count // 16 * 16
        lanes = sum(terms[:whole].reshape(-1, 16), np.zeros(16, np.float32))
        while len(lanes) > 1:
            lanes = np.add(*np.split(lanes, 2))
        expected.append(sum(terms[whole:], lanes[0]))
    assert products(a, b, scale) == tuple(expected)
