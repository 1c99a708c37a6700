"""The error that we reach in two seconds, beside the one that Operon's `SymbolicRegressor` reaches in four."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pyoperon.sklearn import SymbolicRegressor
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gpvision.data.tables import read_table
from gpvision.errors import MissingDataError
from gpvision.gp.estimators import GPRegressor
from gpvision.harness.bench import Comparison
from gpvision.harness.paths import locate
from gpvision.plugins.regression.bench.laws import LAWS, Law
from gpvision.threads import one_thread

TABLES = ("airfoil", "concrete", "nikuradse", "tower")
SEEDS, OUR_SECONDS, THEIR_SECONDS, MAX_SIZE = 5, 2, 4, 50
LAW_ROWS = 1000
# Operon's default, and our default's functions. Each problem counts the one that serves it better.
OPERON_SYMBOLS = ("add,sub,mul,div", "add,sub,mul,div,square,sqrt,pow,exp,log")

log = logging.getLogger(__name__)
Part = tuple[np.ndarray, np.ndarray]


class Problem(NamedTuple):
    training: Part
    test: Part
    beyond: Part | None = None


class Result(NamedTuple):
    """Errors are 1 − R²."""

    error: float
    beyond: float
    seconds: float


def compare() -> Iterator[Comparison]:
    problems: dict[str, Callable[[np.random.Generator], Problem]] = {}
    for name in TABLES:
        try:
            table = read_table(locate(Path("regression", f"{name}.csv"), Path()))
            problems[name] = partial(_split, table.matrix(table.columns))
        except MissingDataError as error:
            log.warning("leaving out %s: %s", name, error)
    problems |= {name: partial(_sampled, law) for name, law in LAWS.items()}
    with one_thread():
        _ours(0).set_params(generations=2).fit(*_sampled(LAWS["Nernst"], np.random.default_rng(0)).training)
        for name, draw in problems.items():
            yield _comparison(name, [draw(np.random.default_rng(seed)) for seed in range(SEEDS)])


def _split(table: np.ndarray, rng: np.random.Generator) -> Problem:
    test, training = np.split(rng.permutation(table), [len(table) // 4])
    return Problem((training[:, :-1], training[:, -1]), (test[:, :-1], test[:, -1]))


def _sampled(law: Law, rng: np.random.Generator) -> Problem:
    return Problem(
        law.sample(LAW_ROWS, rng), law.sample(LAW_ROWS, rng), law.sample(LAW_ROWS, rng, beyond=True)
    )


def _ours(seed: int) -> GPRegressor:
    return GPRegressor(max_seconds=OUR_SECONDS, max_size=MAX_SIZE, threads=1, random_state=seed)


def _operon(symbols: str, seed: int) -> Any:
    regressor = SymbolicRegressor(
        allowed_symbols=f"{symbols},constant,variable",
        optimizer_iterations=5,
        max_length=MAX_SIZE,
        max_time=THEIR_SECONDS,
        max_evaluations=2**40,
        generations=10**6,
        random_state=seed,
    )
    # The target is scaled too, since float32 cannot square some of the laws' values.
    return TransformedTargetRegressor(
        make_pipeline(StandardScaler(), regressor), transformer=StandardScaler()
    )


def _result(model: Any, problem: Problem) -> Result:
    started = time.perf_counter()
    model.fit(*problem.training)
    seconds = time.perf_counter() - started

    def error(inputs: np.ndarray, targets: np.ndarray) -> float:
        with np.errstate(all="ignore"):
            return float(np.fmin(np.mean((model.predict(inputs) - targets) ** 2) / targets.var(), np.inf))

    return Result(error(*problem.test), error(*problem.beyond) if problem.beyond else np.nan, seconds)


def _comparison(name: str, problems: list[Problem]) -> Comparison:
    def median(make: Callable[[int], Any]) -> Result:
        return Result(*np.median([_result(make(seed), each) for seed, each in enumerate(problems)], axis=0))

    ours, theirs = median(_ours), [median(partial(_operon, symbols)) for symbols in OPERON_SYMBOLS]
    lines = [
        f"{side}: 1 − R² {result.error:.3g}"
        + f", beyond the training range {result.beyond:.3g}" * (problems[0].beyond is not None)
        + f", in {result.seconds:.2f} s"
        for side, result in zip(
            ("ours", *(f"operon with {each}" for each in OPERON_SYMBOLS)), (ours, *theirs), strict=True
        )
    ]
    best = min(result.error for result in theirs)
    return Comparison(
        f"gp regression, {name}", "operon", 1, 1 / ours.error, 1 / best, "1 / test error", "\n".join(lines)
    )
