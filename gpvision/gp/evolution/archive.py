"""The trees worth remembering from a whole run."""

import numpy as np

from gpvision.gp.evolution.generation import Generation
from gpvision.gp.evolution.record import Evolution
from gpvision.gp.language.language import Language
from gpvision.gp.language.population import Population
from gpvision.gp.program import Program


class Archive:
    """The best few distinct trees, and the best of each size. Its memory does not grow with the run."""

    def __init__(self, language: Language, hall_size: int, max_size: int) -> None:
        self._language, self._hall_size = language, hall_size
        self._hall: dict[int, tuple[float, float, np.ndarray]] = {}
        self._entry_cost = np.inf
        self._loss_by_size = np.full(max_size + 1, np.inf)
        self._tree_by_size: dict[int, np.ndarray] = {}
        self._tradeoffs: list[np.ndarray] = []
        self._objectives = np.empty((0, 0))

    def update(self, generation: Generation) -> None:
        sizes, losses, tree = generation.sizes, generation.losses, generation.population.tree
        for row in np.flatnonzero(losses < self._loss_by_size[sizes]).tolist():
            if losses[row] < self._loss_by_size[sizes[row]]:
                self._loss_by_size[sizes[row]], self._tree_by_size[sizes[row]] = losses[row], tree(row).copy()

        leaders = generation.distinct_ranking[: self._hall_size]
        if self._hall:
            leaders = leaders[generation.costs[leaders] < self._entry_cost]
        entrants = {
            key: (generation.costs[row], losses[row], tree(row).copy())
            for key, row in zip(generation.keys[leaders].tolist(), leaders.tolist(), strict=True)
            if key not in self._hall
        }
        if entrants:
            self._admit(entrants)

    def keep_tradeoffs(self, generation: Generation, objectives: np.ndarray, chosen: np.ndarray) -> None:
        rows = np.flatnonzero(chosen)[np.argsort(objectives[chosen, 0], kind="stable")]
        self._tradeoffs = [generation.population.tree(row) for row in rows]
        self._objectives = np.column_stack((generation.losses[rows], objectives[rows]))

    def _admit(self, entrants: dict[int, tuple[float, float, np.ndarray]]) -> None:
        ranked = sorted((self._hall | entrants).items(), key=lambda entry: entry[1][0])[: self._hall_size]
        self._hall = dict(ranked)
        self._entry_cost = ranked[-1][1][0] if len(ranked) == self._hall_size else np.inf

    def arrays(self) -> dict[str, np.ndarray]:
        hall = self._hall.values()
        trees = Population.of(
            [*(genes for _, _, genes in hall), *self._tradeoffs, *self._tree_by_size.values()]
        )
        return {
            "hall_keys": np.array(list(self._hall), np.uint64),
            "hall_costs": np.array([cost for cost, _, _ in hall]),
            "hall_losses": np.array([loss for _, loss, _ in hall]),
            "loss_by_size": self._loss_by_size,
            "objectives": self._objectives,
            "kept_genes": trees.genes,
            "kept_lengths": trees.lengths,
        }

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        kept, keys = Population(arrays["kept_genes"], arrays["kept_lengths"]), arrays["hall_keys"].tolist()
        trees = [kept.tree(row) for row in range(len(kept.lengths))]
        entries = zip(arrays["hall_costs"], arrays["hall_losses"], trees, strict=False)
        self._admit(dict(zip(keys, entries, strict=True)))
        self._loss_by_size = arrays["loss_by_size"]
        self._objectives, others = arrays["objectives"], trees[len(keys) :]
        self._tradeoffs = others[: len(self._objectives)]
        self._tree_by_size = {len(tree): tree for tree in others[len(self._objectives) :]}

    def evolution(self, statistics: np.ndarray) -> Evolution:
        champions = [
            Program.from_genes(genes, self._language, loss) for _, loss, genes in self._hall.values()
        ]
        pairs = zip(self._tradeoffs, self._objectives, strict=True)
        tradeoffs = [Program.from_genes(genes, self._language, values[0]) for genes, values in pairs]
        objectives = self._objectives[:, 1:] if tradeoffs else None
        return Evolution(champions, self._front(), statistics, None, tradeoffs, objectives)

    def _front(self) -> list[Program]:
        """Each tree that is better than all smaller ones, smallest first."""
        best_so_far = np.minimum.accumulate(self._loss_by_size)
        sizes = 1 + np.flatnonzero(best_so_far[1:] < best_so_far[:-1])
        return [
            Program.from_genes(self._tree_by_size[n], self._language, best_so_far[n]) for n in sizes.tolist()
        ]
