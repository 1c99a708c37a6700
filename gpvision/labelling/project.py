"""One input being labelled: its labels, their history and its trainer, as the page sees them."""

from collections import deque
from collections.abc import Mapping, Sequence
from functools import partial
from threading import RLock
from typing import Any

import numpy as np

from gpvision.data.class_masks import MOST_CLASSES, OBJECT
from gpvision.data.labels.core import MOVING, box_pixels
from gpvision.data.labels.drawn import plain_name, value_of_class
from gpvision.data.markup import Markup
from gpvision.errors import InputError
from gpvision.labelling.edits import Edit, Paint, edited
from gpvision.labelling.folder import LabelFolder
from gpvision.labelling.marks import marks_of
from gpvision.labelling.scan_events import Event
from gpvision.labelling.trainer import Trainer
from gpvision.vision.pool import Pool

MOST_UNDONE = 200

# The labels that some pictures had before a change.
Change = Mapping[int, Markup | None]


class Project:
    """Every change is on disk when its method returns. Each builds on the last, whichever tab it came from."""

    def __init__(
        self,
        pool: Pool,
        folder: LabelFolder,
        trainer: Trainer,
        classes: Sequence[str] = (),
        events: Sequence[Event] = (),
    ) -> None:
        self.pool, self.folder, self.trainer, self.events = pool, folder, trainer, events
        self.classes = list(dict.fromkeys(name for each in folder.labels.values() for name in each.classes))
        for name in classes or ([] if self.classes else [OBJECT]):
            self._class_named(name)
        self._past, self._future = deque[Change](maxlen=MOST_UNDONE), list[Change]()
        self._lock, self.revision = RLock(), 0

    def edit(self, edits: Sequence[Edit]) -> None:
        """As one step of the history."""
        with self._lock:
            after: dict[int, Markup] = {}
            for edit in edits:
                for paint in edit.paints:
                    paint.label = None if paint.label is None else self._class_named(paint.label)
                object_in = partial(self.trainer.outline, edit.number)
                before = after.get(edit.number) or self._markup(edit.number)
                markup = edited(before, edit, self.classes, object_in)
                if not _are_alike(before, markup, self.classes):
                    after[edit.number] = markup
            if after:
                self._past.append(self._saved(after))
                self._future.clear()

    def reject(self, event: Event) -> None:
        """Its boxes become background, except where they have been labelled."""
        corners = {number: box.corners()[::2].tolist() for number, box in event.boxes.items()}
        paint = partial(Paint, label=None, tool="box", beneath=True)
        self.edit([Edit(number=number, paints=[paint(lines=[each])]) for number, each in corners.items()])

    def undo(self, *, redo: bool = False) -> int | None:
        """Returns the picture that changed, if any did."""
        with self._lock:
            source, target = (self._future, self._past) if redo else (self._past, self._future)
            if not source:
                return None
            target.append(self._saved(source[-1]))
            return next(iter(source.pop()))

    def state(self) -> dict[str, Any]:
        trainer, labels = self.trainer, self.folder.labels
        return {
            "revision": self.revision,
            "generation": trainer.generation,
            "classes": self.classes,
            "labelled": [[number, labels[number].finished] for number in sorted(labels)],
            "offered": [number for number in trainer.candidates if number not in labels],
            "doing": trainer.doing,
            "problem": trainer.problem,
            "heldOut": trainer.held_out,
            "learnt": trainer.learnt is labels,
            "saved": trainer.saved is labels,
            "canUndo": bool(self._past),
            "canRedo": bool(self._future),
        }

    def view(self, number: int) -> dict[str, Any]:
        """The outlines to draw on one picture."""
        markup, propose = self._markup(number), self.trainer.propose
        marks = marks_of(markup, list(self.classes), propose(number).masks if propose else {})
        return {"number": number, "name": self.pool.name(number), "shape": markup.shape} | marks

    def listed_events(self) -> list[dict[str, Any]]:
        listed, labels = [], self.folder.labels
        for event in self.events:
            number, box = next(iter(event.boxes.items()))
            place = (box.x, box.y, box.width, box.height)
            wrong = number in labels and not labels[number].ids(self.classes)[box_pixels(place)].any()
            listed.append({"number": number, "box": place, "score": event.score, "wrong": wrong})
        return listed

    def _markup(self, number: int) -> Markup:
        if number not in self.pool.numbers:
            raise InputError(f"there is no {self.pool.noun} {number}")
        return self.folder.labels.get(number) or Markup.unlabelled(self.pool.shape(number))

    def _saved(self, change: Change) -> Change:
        before = {number: self.folder.labels.get(number) for number in change}
        try:
            for number, markup in change.items():
                self.folder.save(number, markup)
        finally:
            self.revision += 1
            self.trainer.learn(self.folder.labels)
        return before

    def _class_named(self, name: str) -> str:
        """As it was first spelt. A new name adds a class."""
        for known in self.classes:
            if plain_name(known) == plain_name(name):
                return known
        if not plain_name(name) or value_of_class(name) != MOVING or "," in name:
            raise InputError(f"{name!r} cannot name a class; choose another name, without commas")
        if len(self.classes) >= MOST_CLASSES:
            raise InputError(f"there may be {MOST_CLASSES} classes at most")
        self.classes.append(name.strip())
        return self.classes[-1]


def _are_alike(one: Markup, other: Markup, classes: Sequence[str]) -> bool:
    return one.finished == other.finished and np.array_equal(one.ids(classes), other.ids(classes))
