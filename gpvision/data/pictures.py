"""Picture files: reading, writing, listing and numbering them."""

import io
import re
import struct
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps
from PIL.TiffImagePlugin import BITSPERSAMPLE, TiffImageFile

from gpvision.data.levels import Levels, to_eight_bit
from gpvision.data.snapshots import arrange
from gpvision.errors import InputError
from gpvision.files import write_whole, writing

PICTURE_SUFFIXES = frozenset(
    {".bmp", ".gif", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
PIXEL_LIMIT = 120_000_000

_PILLOW_FORMATS = ("BMP", "GIF", "JPEG", "PNG", "PPM", "TIFF", "WEBP")
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_JPEG_SIZE_MARKERS = frozenset({0xC0, 0xC1, 0xC2})
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, struct.error, cv2.error)
_DIGITS = re.compile(r"([0-9]+)")


def read_picture(path: str | Path, *, grey: bool = False, deep: bool = False) -> np.ndarray:
    """Read a picture as an upright uint8 array of height × width × 3, in BGR order. Alpha is dropped.

    Parameters
    ----------
    path : the file.
    grey : whether to give height × width instead.
    deep : whether a picture of over 8 bits keeps its values, and one channel if it is grey. If not, it is scaled.
    """
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the path") from None
    size = _jpeg_or_png_size(content)
    if size is None:
        with open_with_pillow(path, content) as image:
            pixels = page_pixels(image, content, grey)
    else:
        _check_size(path, *size)
        is_deep_png = content.startswith(_PNG_START) and content[24:25] == b"\x10"
        flags = cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_ANYCOLOR if is_deep_png else cv2.IMREAD_COLOR
        decoded = cv2.imdecode(np.frombuffer(content, np.uint8), flags | cv2.IMREAD_ANYDEPTH)
        if decoded is None:
            raise _damaged(path)
        pixels = decoded
    return pixels if deep else to_eight_bit(pixels) if grey else as_bgr(pixels)


@contextmanager
def open_with_pillow(path: str | Path, content: bytes | None = None) -> Iterator[Image.Image]:
    """The picture, of which only the header is read yet. Failures within the block name the file."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Pillow warns of sizes that our own limit covers.
            image = Image.open(path if content is None else io.BytesIO(content), formats=_PILLOW_FORMATS)
        with image:
            _check_size(path, *image.size)
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except _DAMAGE:
        raise _damaged(path) from None


def pages_of(image: Image.Image) -> Iterator[tuple[int, float]]:
    """The index of each page that is a frame, and the seconds for which it is shown, or 0."""
    size = image.size
    with suppress(*_DAMAGE):  # A file that is cut short has the pages that can be reached.
        for page in count(bool(image.info.get("default_image"))):  # That of a PNG is not in its animation.
            with warnings.catch_warnings(action="ignore"):
                image.seek(page)
            if image.format == "WEBP":
                image.load()  # Only then is its duration known.
            if image.size == size:  # Others are thumbnails.
                yield page, image.info.get("duration", 0) / 1000


def is_stack(path: Path) -> bool:
    """Whether a picture file holds several frames. The second picture in a JPEG is a preview."""
    with suppress(InputError), open_with_pillow(path) as image:
        return image.format != "MPO" and len(list(islice(pages_of(image), 2))) > 1
    return False


def page_pixels(image: Image.Image, content: bytes | np.ndarray, grey: bool = False) -> np.ndarray:
    """The current page of the file that holds `content`, upright and at its own depth."""
    with warnings.catch_warnings(action="ignore"):  # Of odd tags.
        if image.mode.startswith("RGB") and (
            image.format == "PPM" or (isinstance(image, TiffImageFile) and image.tag_v2[BITSPERSAMPLE][0] > 8)
        ):  # Pillow keeps only 8 bits of colour.
            flags = cv2.IMREAD_ANYDEPTH | (cv2.IMREAD_GRAYSCALE if grey else cv2.IMREAD_COLOR)
            pages = image.tell(), image.tell() + 1
            return cv2.imdecodemulti(np.frombuffer(content, np.uint8), flags, range=pages)[1][0]
        upright = ImageOps.exif_transpose(image)
        if upright.mode[0] in "IF":
            values = np.asarray(upright)
            return values.astype(np.uint16 if image.format == "PPM" else values.dtype.newbyteorder("="))
        if grey:
            return np.array(upright.convert("L"))
        return cv2.cvtColor(np.asarray(upright.convert("RGB")), cv2.COLOR_RGB2BGR)


def write_picture(path: str | Path, pixels: np.ndarray) -> None:
    """Write a picture, and create its folder if need be.

    Parameters
    ----------
    path : the file, whose suffix names the format.
    pixels : a grey or BGR array. Booleans become 0 and 255.
    """
    path = Path(path)
    if path.suffix.lower() not in PICTURE_SUFFIXES or not cv2.haveImageWriter(f"picture{path.suffix}"):
        raise InputError(f"{path}: cannot write this kind of picture; end the name in .png or .jpg")
    if pixels.dtype == bool:
        pixels = pixels * np.uint8(255)
    encoded, content = cv2.imencode(path.suffix, pixels)
    if not encoded:
        raise InputError(f"{path}: this format cannot hold the picture; end the name in .png")
    with writing(path):
        write_whole(path, content.tobytes())


def list_pictures(folder: str | Path, *, recursive: bool = False) -> list[Path]:
    """The pictures in a folder, in natural order (2 before 10). Hidden files and folders are left out.

    Parameters
    ----------
    folder : where to look.
    recursive : whether to look in the folders within it too.
    """
    folder = Path(folder)
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be listed ({error.strerror}); give a folder of pictures"
        ) from None
    pictures = []
    for entry in sorted(entries, key=natural_order):
        if entry.suffix.lower() in PICTURE_SUFFIXES and not entry.is_dir():
            pictures.append(entry)
        elif recursive and entry.is_dir() and entry.resolve() not in (folder.resolve() / "_").parents:
            pictures += list_pictures(entry, recursive=True)
    return pictures


def number_pictures(paths: Iterable[Path]) -> dict[int, Path]:
    return arrange(paths).paths


def natural_order(path: Path) -> tuple[list[str | int], str]:
    """A sort key that compares the numbers in a name by value, and its letters in any case."""
    parts = _DIGITS.split(path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name


def as_bgr(pixels: np.ndarray, levels: Levels | None = None) -> np.ndarray:
    """A grey or BGR array as contiguous uint8 BGR, which is not copied if it is that already.

    A deep array is scaled by `levels`, or else by its own.
    """
    if not isinstance(pixels, np.ndarray):
        raise InputError(f"a picture must be a NumPy array, not {type(pixels).__name__}")
    has_shape = pixels.size and pixels.ndim >= 2 and pixels.shape[2:] in {(), (1,), (3,)}
    if pixels.dtype.kind not in "uif" or not has_shape:
        raise InputError(
            f"a picture must be numbers of shape (height, width) or (height, width, 3), "
            f"not {pixels.dtype} of shape {pixels.shape}"
        )
    pixels = to_eight_bit(pixels, levels)
    if pixels.shape[2:] == (3,):
        return np.ascontiguousarray(pixels)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)


def resized(pixels: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """`pixels` at `shape` (height, width), not copied if that is its size already."""
    if pixels.shape[:2] == shape:
        return pixels
    return cv2.resize(pixels, (shape[1], shape[0]), interpolation=cv2.INTER_AREA)


def _jpeg_or_png_size(content: bytes) -> tuple[int, int] | None:
    """Width and height from an ordinary header. Asking Pillow costs more than decoding a small picture."""
    if content.startswith(_PNG_START) and len(content) >= 24:
        return struct.unpack_from(">II", content, 16)
    if content.startswith(b"\xff\xd8"):
        place = 2
        while place + 9 <= len(content) and content[place] == 0xFF:
            marker, length, height, width = struct.unpack_from(">xBHxHH", content, place)
            if marker in _JPEG_SIZE_MARKERS:
                return width, height
            place += 2 + length
    return None


def _check_size(path: str | Path, width: int, height: int) -> None:
    if width * height > PIXEL_LIMIT:
        raise _too_large(path)


def _too_large(path: str | Path) -> InputError:
    return InputError(f"{path}: has more than the limit of {PIXEL_LIMIT:,} pixels; shrink it first")


def _damaged(path: str | Path) -> InputError:
    return InputError(f"{path}: is damaged or is not a picture; save it again as PNG or JPEG")
