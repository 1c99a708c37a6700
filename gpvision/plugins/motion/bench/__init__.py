"""`gpvision bench cutouts` and `gpvision bench apply`."""

from collections.abc import Iterator

from gpvision.harness.bench import Comparison


def compare_cutouts() -> Iterator[Comparison]:
    from gpvision.plugins.motion.bench import against_deap

    yield from against_deap.compare()


def compare_apply() -> Iterator[Comparison]:
    from gpvision.plugins.motion.bench import against_mog2

    yield from against_mog2.compare()
