"""Make the first generation, and each next one from the last."""

import math

import numpy as np

from gpvision.errors import InputError
from gpvision.gp.evolution.generation import Generation
from gpvision.gp.evolution.grammar import grammar_of
from gpvision.gp.evolution.selection import SELECTIONS
from gpvision.gp.evolution.settings import DEFAULT_VARIATION, TUNED_VARIATION, EvolutionSettings
from gpvision.gp.evolution.variation import operators_of
from gpvision.gp.kernels.growth import ramped_half_and_half
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population
from gpvision.gp.program import Program


class Breeder:
    """Owns all of an evolution's randomness."""

    def __init__(self, language: Language, settings: EvolutionSettings, rng: np.random.Generator) -> None:
        self.language, self.settings, self.rng = language, settings, rng
        self.state = rng.bit_generator.random_raw(1)
        self.grammar = grammar_of(language, settings, self.state)
        self.select = SELECTIONS[settings.selection]
        self.elites = math.ceil(round(settings.elitism * settings.population, 6))
        usual = TUNED_VARIATION if settings.tuning_steps else DEFAULT_VARIATION
        rates = usual if settings.variation is None else settings.variation
        # Sorted, so that the order of keys in a config changes nothing.
        self.chains = [operators_of(name) for name in sorted(rates)]
        shares = np.array([rates[name] for name in sorted(rates)] + [0.0])
        # The last share, of plain copies, is implied.
        self.shares = shares / max(1 - settings.elitism, shares.sum(), 1e-9) * (1 - 1e-12)

    def first(self) -> Population:
        settings = self.settings
        genes = np.empty((settings.population, settings.max_size), np.int64)
        population = Population(genes, np.empty(settings.population, np.int64))
        lowest, highest = (min(depth, settings.max_depth) for depth in settings.initial_depth)
        ramped_half_and_half(*population, lowest, highest, self.grammar, self.state)
        for row, text in enumerate(settings.seed_trees):
            try:
                seed = Program.parse(text, self.language)
            except InputError as error:
                raise InputError(f"seed tree {row + 1}: {error}") from None
            if len(seed) > settings.max_size or seed.height > settings.max_depth:
                raise InputError(
                    f"seed tree {row + 1} has {len(seed)} nodes and depth {seed.height}, "
                    f"beyond max_size {settings.max_size} or max_depth {settings.max_depth}"
                )
            population.put(row, seed.genes)
        return population

    def next(self, last: Generation, elites: np.ndarray | None = None) -> Population:
        """The children, and then the elites. Elites that are given come on top of a whole population."""
        count = self.settings.population
        if elites is None:
            elites = last.distinct_ranking[: self.elites]
            count -= len(elites)
        parents = np.asarray(self.select(last, 2 * count, self.settings, self.rng), np.int64)
        if parents.shape != (2 * count,) or (parents.view(np.uint64) >= self.settings.population).any():
            raise InputError(f"selection {self.settings.selection!r} must return `count` indices of trees")
        genes, lengths = children = last.population.take(np.concatenate((parents[:count], elites)))
        mate_genes, mate_lengths = last.population.take(parents[count:])
        quotas, start = self.rng.multinomial(count, self.shares).tolist(), 0
        for chain, quota in zip(self.chains, quotas, strict=False):
            rows, start = slice(start, start + quota), start + quota
            batch, mates = (genes[rows], lengths[rows]), (mate_genes[rows], mate_lengths[rows])
            for operator in chain if quota else ():
                operator.apply(batch, mates, self.language, self.grammar, self.state)
        return children
