"""The no-label protocol: answer for a scene with a detector that was evolved on other scenes alone."""

from typing import Any

from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Outcome
from gpvision.plugins.motion.evaluation.few_labels import base_for, scored_outcome
from gpvision.plugins.motion.general.pretraining import Pretrained


def run_no_labels(job: Job) -> Outcome:
    method = job.new_method()
    if hasattr(method, "untuned"):
        return scored_outcome(job, method.untuned())
    if not isinstance(method, Pretrained):
        raise InputError("`protocol: no-labels` is for the methods pretrained, mog2 and knn")
    return scored_outcome(job, base_for(job, method))


def run_pretraining(job: Job) -> Outcome:
    """For a dataset of `kind: scenes`. Nothing is left to score on, so it gives only the model's size."""
    model: Any = job.new_method()
    if not isinstance(model, Pretrained):
        raise InputError("a dataset of `kind: scenes` is for the method pretrained")
    nodes = sum(team.size for team in model.fit(job.data).pipeline().teams.values())
    return Outcome({"training": {"nodes": nodes, "planes": len(model.pipeline().planes)}}, model)
