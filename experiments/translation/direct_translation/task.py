"""The split, the score, and what the commands need to know."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from direct_translation.corpus import Corpus, Pairs, read_lines, read_pairs
from direct_translation.dictionary import Dictionary, read_dictionary
from gpvision.data.tables import write_table
from gpvision.errors import InputError
from gpvision.harness.contracts import Job, Method, Outcome, Scores, Task, Toy
from gpvision.harness.requests import ApplyRequest, TrainRequest

TRAINING_SHARE = 0.8
STARTER = """\
task: translation
datasets:
  mine:
    kind: table
    path: sentences.csv  # the columns english and indonesian
    dictionary: freedict-eng-ind.index
methods:
  paper:
  word-for-word:
"""


class TranslationTask(Task[Corpus, Method]):
    """Translate English sentences to Indonesian, scored by chrF."""

    datasets: ClassVar = {"parallel": "direct_translation.corpus:ParallelFiles"}
    methods: ClassVar = {"paper": "direct_translation.methods:Direct"}
    recommended = "paper"
    options = ("csv",)
    starter = STARTER

    def fit(self, new_method: Callable[[], Method], data: Corpus, dataset: Any) -> Method:
        return new_method().fit(*data)

    def score(self, model: Method, data: Corpus, dataset: Any) -> Scores:
        return _scores(_answers(model, data.pairs))

    def run(self, job: Job) -> Outcome:
        dictionary, pairs = job.data
        cut = int(job.dataset.training_share * len(pairs))
        model = job.new_method().fit(dictionary, pairs[:cut])
        splits = {"training": pairs[:cut], "test": pairs[cut:]}
        answers = {split: _answers(model, part) for split, part in splits.items() if part}
        scores = {split: _scores(table) for split, table in answers.items()}
        return Outcome(scores, model, tables={"translations": answers["test"]})

    def toy(self) -> Toy:
        dictionary: Dictionary = {"cat": {"noun": ["kucing"]}, "big": {"adjective": ["agung", "besar"]}}
        return Toy((dictionary, [("A big cat.", "Kucing besar.")]), ["My big cats aren't here."])

    def train(self, new_method: Callable[[], Any], request: TrainRequest) -> tuple[Method, Scores]:
        if len(request.inputs) not in (1, 3):
            raise InputError(
                "give the dictionary's .index, then perhaps an English and an Indonesian text file"
            )
        index, *texts = map(Path, request.inputs)
        dictionary, pairs = read_dictionary(index), read_pairs(*texts) if texts else []
        cut = int(TRAINING_SHARE * len(pairs))
        held_out = _scores(_answers(new_method().fit(dictionary, pairs[:cut]), pairs[cut:])) if pairs else {}
        return new_method().fit(dictionary, pairs), held_out

    def apply(self, model: Any, request: ApplyRequest) -> None:
        assert request.csv, "the harness refuses a request without an output"
        rows = [
            (source, number, sentence)
            for source in request.inputs
            for number, sentence in enumerate(read_lines(Path(source)), 1)
        ]
        table = pd.DataFrame(rows, columns=["source", "line", "english"])
        write_table(request.csv, table.assign(translation=model.predict(table.english)))

    def evaluate(self, model: Any, source: str, labels: Path | None, classes: tuple[str, ...]) -> Scores:
        if labels is None or classes:
            raise InputError("give the Indonesian sentences with --labels, and no --classes")
        return _scores(_answers(model, read_pairs(Path(source), labels)))


def _answers(model: Method, pairs: Pairs) -> pd.DataFrame:
    table = pd.DataFrame(pairs, columns=["english", "reference"])
    return table.assign(translation=model.predict(list(table.english)))


def _scores(answers: pd.DataFrame) -> Scores:
    from sacrebleu import corpus_chrf  # Slow to import, and `gpvision list` imports every task.

    return {"chrf": corpus_chrf(list(answers.translation), [list(answers.reference)]).score / 100}
