"""Learning in the background, from the labels as they are now."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from threading import Condition, Thread

import numpy as np

from gpvision.data.class_masks import UNLABELLED
from gpvision.data.labels.shapes import Box
from gpvision.data.markup import Markup
from gpvision.errors import InputError
from gpvision.harness.contracts import Method, Toy
from gpvision.harness.models import save_model
from gpvision.harness.progress import reporting_to, track
from gpvision.metrics import Confusion
from gpvision.vision.footage import evenly
from gpvision.vision.planes.runtime import interpreting_teams
from gpvision.vision.pool import Pool, Proposal

log = logging.getLogger(__name__)

HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 10


class _Superseded(BaseException):
    """The labels have changed. It is no Exception, so that no method's own handler takes it."""


class Trainer:
    """After each change it fits a draft, ranks the candidates, scores a draft, and fits and saves the model.

    A further change starts that anew. Other threads may read its public attributes at any time.
    """

    def __init__(self, pool: Pool, method: Method, out: Path, toy: Callable[[], Toy]) -> None:
        self._pool, self._method, self._out, self._toy = pool, method, out, toy
        self._changed, self._thread = Condition(), Thread(target=self._run, daemon=True)
        self._labels: Mapping[int, Markup] = {}
        self._begun: Mapping[int, Markup] | None = None
        self._stopping = False
        # The number of models so far, and the last of them.
        self.generation, self.model = 0, pool.first_model()
        self.propose: Callable[[int], Proposal] | None = None
        # The unlabelled among them are offered in this order.
        self.candidates: list[int] = []
        # The F-measure of a draft on pictures that it did not learn from, and how many those were.
        self.held_out: tuple[float, int] | None = None
        self.doing, self.problem = f"Choosing {pool.noun}s", ""
        # The labels that `model`, and the saved model, learnt from.
        self.learnt: Mapping[int, Markup] = {}
        self.saved: Mapping[int, Markup] | None = None

    def start(self, labels: Mapping[int, Markup]) -> None:
        self._labels = labels
        self._thread.start()

    def learn(self, labels: Mapping[int, Markup]) -> None:
        """`labels` must not be changed afterwards."""
        with self._changed:
            self._labels = labels
            self.doing = self.doing or "Training"
            self._changed.notify_all()

    def outline(self, number: int, box: Box) -> np.ndarray:
        with interpreting_teams():
            return self._pool.outline(self.model, number, box)

    def wait(self) -> None:
        """Until there is nothing left to do."""
        with self._changed:
            while self.doing and self._thread.is_alive():
                self._changed.wait(0.2)

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        with reporting_to(self._interruptible), interpreting_teams():
            self._attempt(self._prepare)
            if not self._labels:
                self._attempt(self._warm_up)
            while not self._stopping:
                with self._changed:
                    if self._begun is self._labels:
                        self.doing = ""
                        self._changed.notify_all()
                        self._changed.wait(1)
                        continue
                    self._begun = self._labels
                self._attempt(partial(self._learn, self._begun))

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except _Superseded:
            pass
        except (InputError, OSError) as error:
            self.problem = str(error)
        except Exception as error:  # Our bug must not stop the user from labelling.
            log.error("training failed", exc_info=error)
            self.problem = f"Training failed: {error!r}. Your labels are saved."

    def _prepare(self) -> None:
        candidates = self._pool.candidates()
        if self.model:
            self._publish(self.model, {})
        self.candidates = candidates

    def _warm_up(self) -> None:
        """Kernels load, or on the first run compile, while the user makes the first labels."""
        self.doing, toy = "Getting ready", self._toy()
        settings = self._method.settings()
        self._method.parse({key: toy.settings[key] for key in toy.settings if key in settings}).fit(
            *toy.training
        )

    def _learn(self, labels: Mapping[int, Markup]) -> None:
        self.doing = "Training"
        self._publish(self._pool.fit(self._method, labels, draft=True), labels)
        self.doing = f"Looking for the least certain {self._pool.noun}"
        self._rank(labels)
        self.doing = "Scoring"
        self.held_out = self._scored(labels)
        self.doing = "Training the full model"
        model = self._pool.fit(self._method, labels, draft=False)
        save_model(model, self._out, overwrite=True)
        self.saved = labels
        self._publish(model, labels)

    def _publish(self, model: Method, labels: Mapping[int, Markup]) -> None:
        self.model, self.propose = (
            model,
            lru_cache(4)(interpreting_teams()(partial(self._pool.propose, model))),
        )
        self.generation, self.learnt, self.problem = self.generation + 1, labels, ""

    def _rank(self, labels: Mapping[int, Markup]) -> None:
        doubts = dict.fromkeys(self.candidates, -1.0)
        for number in track([each for each in doubts if each not in labels], "ranking", None):
            with suppress(InputError):  # One picture that cannot be read is offered last.
                doubts[number] = self._pool.propose(self.model, number).doubt
        self.candidates = sorted(doubts, key=lambda number: -doubts[number])

    def _scored(self, labels: Mapping[int, Markup]) -> tuple[float, int] | None:
        telling = sorted(number for number, each in labels.items() if each.classes)
        telling = [number for number in telling if labels[number].finished] or telling
        held = evenly(telling, int(np.clip(HELD_OUT_SHARE * len(telling), 1, MOST_HELD_OUT)))
        try:
            rest = {number: each for number, each in labels.items() if number not in held}
            model = self._pool.fit(self._method, rest, draft=True)
        except InputError:  # Too little is left to learn from.
            return None
        classes = list(dict.fromkeys(name for number in held for name in labels[number].classes))
        counts = np.zeros((len(classes), 4), np.int64)
        for number in held:
            ids, masks = labels[number].ids(classes), self._pool.propose(model, number).masks
            known, nothing = ids != UNLABELLED, np.zeros(ids.shape, bool)
            for index, name in enumerate(classes):
                counts[index] += Confusion.of(ids[known] == index + 1, masks.get(name, nothing)[known])
        return float(np.mean(Confusion(*counts.T).f_measure)), len(held)

    def _is_superseded(self) -> bool:
        if self._begun is None:  # The choice of candidates must finish, and the warming up need not.
            return bool(self.candidates and self._labels)
        return self._begun is not self._labels

    @contextmanager
    def _interruptible(self, description: str, steps: int | None) -> Iterator[Callable[[int], None]]:
        """Methods report their progress often, which is the chance to stop them."""

        def advance(steps: int) -> None:
            if self._stopping or self._is_superseded():
                raise _Superseded

        advance(0)
        yield advance
