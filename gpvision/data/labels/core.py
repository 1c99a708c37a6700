"""The labels of a clip, whatever they were read from."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence

import cv2
import numpy as np

from gpvision.errors import InputError

STATIC = 0
MOVING = 255
IGNORED = 128

# An ignored band narrower than this share of the frame's height, beside an object, is that object's rim.
WIDEST_RIM = 1 / 12
# In pixels; arithmetic on coordinates beyond this could overflow.
FARTHEST = 1e9


class Labels(ABC):
    """A mask and boxes for each labelled frame, made when they are asked for.

    `numbers` lists those frames in ascending order. `outlined` is False if any object is only a box.
    """

    def __init__(self, numbers: Sequence[int], outlined: bool) -> None:
        self.numbers = numbers
        self.outlined = outlined

    @staticmethod
    def from_masks(masks: Mapping[int, np.ndarray]) -> "Labels":
        """Labels from arrays by frame number. 0 is static, IGNORED is ignored, and all else moves."""
        return _InMemory(masks)

    def mask(self, number: int) -> np.ndarray:
        """A new uint8 mask of the clip's size: 255 on objects, 128 on ignored pixels and 0 elsewhere.

        Parameters
        ----------
        number : a labelled frame.
        """
        return self._mask(self._labelled(number))

    def boxes(self, number: int) -> np.ndarray:
        """One row of x, y, width and height for each object.

        Parameters
        ----------
        number : a labelled frame.
        """
        return np.array(self._boxes(self._labelled(number)), dtype=float).reshape(-1, 4)

    def subset(self, numbers: Iterable[int]) -> "Labels":
        """The labels of some frames alone.

        Parameters
        ----------
        numbers : those frames, all of which must be labelled.
        """
        return _Subset(self, sorted({self._labelled(number) for number in numbers}))

    def as_boxes(self) -> "Labels":
        """The same objects as boxes. Ignored zones stay, but not the thin rims that would give outlines away."""
        return _Boxed(self)

    def require_shape(self, shape: tuple[int, int], clip_name: str) -> None:
        """Refuse masks that have another height and width than the clip's frames, such as transposed ones."""
        if self.numbers and (own := self._mask(self.numbers[0]).shape) != tuple(shape):
            raise InputError(
                f"{clip_name}: its frames have the shape {tuple(shape)}, but the masks have {own}; "
                "give each mask as an array of the frame's height × width"
            )

    @abstractmethod
    def _mask(self, number: int) -> np.ndarray: ...

    def _boxes(self, number: int) -> np.ndarray:
        moving = (self._mask(number) == MOVING).view(np.uint8)
        return cv2.connectedComponentsWithStats(moving, connectivity=8)[2][1:, :4]

    def _labelled(self, number: int) -> int:
        index = bisect_left(self.numbers, number)
        if index == len(self.numbers) or self.numbers[index] != number:
            raise InputError(f"frame {number} is not among the {len(self.numbers)} labelled frames")
        return int(number)


def box_pixels(box: Iterable[float], margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns whose centres lie in a box of x, y, width and height, widened by `margin`."""
    x, y, width, height = box
    edges = np.ceil(np.array([y - margin, y + height + margin, x - margin, x + width + margin]) - 0.5)
    top, bottom, left, right = map(int, edges.clip(0, FARTHEST))
    return slice(top, bottom), slice(left, right)


class _InMemory(Labels):
    def __init__(self, masks: Mapping[int, np.ndarray]) -> None:
        super().__init__(sorted(int(number) for number in masks), outlined=True)
        shapes = {np.shape(mask) for mask in masks.values()}
        if len(shapes) > 1 or any(len(shape) != 2 for shape in shapes):
            raise InputError(f"masks must be 2-D arrays of one shape, not {sorted(shapes)}")
        self._masks = {
            number: np.select([mask == 0, mask == IGNORED], [STATIC, IGNORED], MOVING).astype(np.uint8)
            for number, mask in masks.items()
        }

    def _mask(self, number: int) -> np.ndarray:
        return self._masks[number].copy()


class _Subset(Labels):
    def __init__(self, whole: Labels, numbers: Sequence[int]) -> None:
        super().__init__(numbers, whole.outlined)
        self._whole = whole

    def _mask(self, number: int) -> np.ndarray:
        return self._whole.mask(number)

    def _boxes(self, number: int) -> np.ndarray:
        return self._whole.boxes(number)


class _Boxed(Labels):
    def __init__(self, outlines: Labels) -> None:
        super().__init__(outlines.numbers, outlined=False)
        self._outlines = outlines

    def _mask(self, number: int) -> np.ndarray:
        ignored = self._outlines.mask(number) == IGNORED
        rim = int(len(ignored) * WIDEST_RIM) | 1
        square = np.ones((rim, rim), np.uint8)
        broad = cv2.morphologyEx(ignored.view(np.uint8), cv2.MORPH_OPEN, square) > 0
        boxes = self._boxes(number)
        for box in boxes:
            beside = box_pixels(box, margin=rim)
            ignored[beside] = broad[beside]
        mask = np.where(ignored, IGNORED, STATIC).astype(np.uint8)
        for box in boxes:
            mask[box_pixels(box)] = MOVING
        return mask

    def _boxes(self, number: int) -> np.ndarray:
        return self._outlines.boxes(number)
