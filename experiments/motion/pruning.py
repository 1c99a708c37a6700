"""How far simplifying and pruning shrink the published method's trees, and what that costs on the test cutouts.

    gpvision run experiments/motion/paper.yaml --out RUN
    python experiments/motion/pruning.py RUN

Each tree is pruned on the evaluation cutouts, with the default tolerance.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import gpvision
from gpvision.gp.prune import prune
from gpvision.gp.simplify import simplify_team
from gpvision.gp.trial import Trial
from gpvision.plugins.motion.cutout_protocol import Sampling
from gpvision.plugins.motion.footage import Video


def measurements(run: gpvision.Run, dataset: str = "vehicles") -> Iterator[dict[str, float]]:
    footage = Video.parse(run.config["datasets"][dataset]).load()
    for seed in run.config["seeds"]:
        model = gpvision.load(run.models()[f"{dataset}/paper/{seed}"])
        sampling = Sampling(model.team.language.shape[0], model.history)
        pruned = prune(model.team, *sampling.cutouts(footage, "evaluation"))
        before, after = (
            100 - 100 * Trial(team, *sampling.cutouts(footage, "test")).loss for team in (model.team, pruned)
        )
        sizes = {
            "evolved": model.team.size,
            "simplified": simplify_team(model.team).size,
            "pruned": pruned.size,
        }
        yield {
            "seed": seed,
            **sizes,
            "accuracy_before": before,
            "accuracy_after": after,
            "cost": before - after,
        }


if __name__ == "__main__":
    table = pd.DataFrame(measurements(gpvision.Run(Path(sys.argv[1])))).set_index("seed")
    print(pd.concat([table, table.agg(["median", "mean"])]).round(2).to_string())
