"""`gpvision bench engine`."""

from collections.abc import Iterator

from gpvision.harness.bench import Comparison, bench


def compare() -> Iterator[Comparison]:
    from gpvision.plugins.regression.bench import against_deap, against_operon, throughput

    yield from against_operon.compare()
    yield from against_deap.compare()
    yield from throughput.compare()
    yield from bench(["cutouts"])
