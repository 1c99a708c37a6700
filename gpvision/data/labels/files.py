"""Opening label files, so that whatever is wrong with one is reported with its name and the place."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from pydantic import ValidationError

from gpvision.data.clip import Clip
from gpvision.data.pictures import PICTURE_SUFFIXES
from gpvision.errors import InputError

_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")  # A spreadsheet's #DIV/0! is a damaged row.


@contextmanager
def located(place: Path | str) -> Iterator[None]:
    """Turn the complaint of a parser within the block into an InputError that begins with `place`."""
    try:
        yield
    except InputError:
        raise
    except UnicodeDecodeError:
        raise InputError(f"{place}: this is not UTF-8 text; save it as UTF-8") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = f"{place}, at {'.'.join(map(str, first['loc'])) or 'the top level'}"
        raise InputError(f"{place}: {first['msg']}; correct it or export the labels again") from None
    except (ValueError, OverflowError, OSError, SyntaxError, csv.Error) as error:
        raise InputError(f"{place}: {error}") from None


def read_text(path: Path) -> str:
    with located(path):
        return path.read_text(encoding="utf-8-sig")


def read_lines(path: Path) -> list[tuple[str, str]]:
    """The place and the text of each line that is neither blank nor a comment."""
    lines = enumerate(map(str.strip, read_text(path).splitlines()), start=1)
    return [(f"{path}, line {index}", line) for index, line in lines if line and not _COMMENT.match(line)]


def read_json(path: Path) -> Any:
    text = read_text(path)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not valid JSON ({error}); export the labels again") from None


def read_xml(path: Path) -> Element:
    try:
        return ElementTree.fromstring(read_text(path).lstrip())
    except (ParseError, DefusedXmlException) as error:
        raise InputError(f"{path}: this is not plain, valid XML ({error}); export the labels again") from None


def read_rows(path: Path, heading: str) -> list[tuple[str, dict[str, str]]]:
    """The place and the cells of each row of a CSV file, from the line with the column `heading` on."""
    lines = read_text(path).splitlines(keepends=True)
    start = next((at for at, line in enumerate(lines) if heading in line.casefold()), None)
    if start is None:
        raise InputError(f"{path}: has no column named {heading}; export the labels again")
    csv.field_size_limit(2**31 - 1)  # A cell may hold a whole brushed mask.
    reader = csv.reader(lines[start:], delimiter=max(",;\t", key=lines[start].count), skipinitialspace=True)
    rows = []
    with located(path):
        header = [cell.strip("# ").casefold() for cell in next(reader)]
        for cells in reader:
            place = f"{path}, line {start + reader.line_num}"
            if any(map(str.strip, cells[len(header) :])):
                raise InputError(f"{place}: has more cells than the header; export the labels again")
            if any(map(str.strip, cells)):
                rows.append((place, dict(zip_longest(header, map(str.strip, cells), fillvalue=""))))
    return rows


@lru_cache(maxsize=1 << 16)
def stem_of(name: str) -> str:
    """A picture's name in lower case, without its folders and suffix."""
    # Windows paths accept both slashes, and labels travel between systems.
    path = PureWindowsPath(unicodedata.normalize("NFC", name.strip()).casefold())
    return path.stem if path.suffix in (*PICTURE_SUFFIXES, ".txt", ".json", ".xml") else path.name


def by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    groups: dict[str, list[Path]] = {}
    for path in paths:
        groups.setdefault(stem_of(path.name), []).append(path)
    return groups


def visible(folder: Path) -> list[Path]:
    """What a folder holds, without hidden files and the leavings of macOS's zip."""
    with located(folder):
        return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def with_suffix(folder: Path, *suffixes: str) -> list[Path]:
    return [path for path in visible(folder) if path.suffix.lower() in suffixes and path.is_file()]


def find(folders: list[Path], *names: str) -> Path | None:
    """The first of `names`, in any case, in the first of `folders` that has one."""
    for folder in folders:
        held = {path.name.casefold(): path for path in folder.glob("*")}
        for name in names:
            if name.casefold() in held:
                return held[name.casefold()]
    return None


def and_above(folder: Path, levels: int) -> list[Path]:
    return [folder, *folder.absolute().parents[:levels]]


def stored_shape(clip: Clip) -> tuple[int, int]:
    """The shape of a video's frames before pixels that are not square are widened, as labelling tools see it."""
    display = getattr(clip, "display", None)
    if display is None:
        return clip.shape
    height, width = clip.shape
    if display.transposed:
        return round(height / display.pixel_aspect), width
    return height, round(width / display.pixel_aspect)


def require_size(size: tuple[int, int], shape: tuple[int, int], place: Path | str) -> None:
    """Refuse labels made at a (height, width) other than the clip's."""
    if tuple(size) != tuple(shape):
        raise InputError(
            f"{place}: labelled at {size[1]}×{size[0]}, but the clip's frames are {shape[1]}×{shape[0]}; "
            "label the frames at their own size, or export the labels with their pictures"
        )
