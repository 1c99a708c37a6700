"""Sentence pairs, with the dictionary that translates them."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import Field

from direct_translation.dictionary import Dictionary, read_dictionary
from gpvision.data.tables import TableFormat, read_table
from gpvision.errors import InputError
from gpvision.harness.contracts import Dataset
from gpvision.harness.paths import DataPath

Pairs = list[tuple[str, str]]


class Corpus(NamedTuple):
    dictionary: Dictionary
    pairs: Pairs


class Sentences(Dataset):
    shared_paths = ("dictionary",)

    dictionary: DataPath
    """The .index file of a FreeDict dictionary in dictd form, with its .dict.dz beside it."""
    training_share: Annotated[float, Field(ge=0, lt=1)] = 0.5
    """The share of the pairs, from the top, that may guide the choice among a word's translations."""

    def load(self) -> Corpus:
        return Corpus(read_dictionary(self.dictionary), self.pairs())

    @abstractmethod
    def pairs(self) -> Pairs:
        """Each English sentence with its translation."""


class ParallelFiles(Sentences):
    """Two text files whose lines translate each other."""

    english: DataPath
    """One sentence a line, in UTF-8."""
    indonesian: DataPath
    """The same sentences in the same order."""

    def pairs(self) -> Pairs:
        return read_pairs(self.english, self.indonesian)


class SentenceTable(Sentences, TableFormat):
    """A table of sentence pairs."""

    path: DataPath
    """A CSV, TSV or xlsx file with the columns english and indonesian."""

    def pairs(self) -> Pairs:
        table = read_table(self.path, ("english", "indonesian"), self)
        return list(zip(table.words("english"), table.words("indonesian"), strict=True))


def read_lines(path: Path) -> list[str]:
    try:
        text = path.read_text("utf-8-sig").rstrip()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror})") from None
    except UnicodeError:
        raise InputError(f"{path}: not text in UTF-8; save it so") from None
    if not text:
        raise InputError(f"{path}: the file is empty; write one sentence a line")
    return [line.strip() for line in text.split("\n")]


def read_pairs(english: Path, indonesian: Path) -> Pairs:
    sources, targets = read_lines(english), read_lines(indonesian)
    if len(sources) != len(targets):
        raise InputError(
            f"{english} has {len(sources)} lines and {indonesian} has {len(targets)}; they must match line by line"
        )
    pairs = list(zip(sources, targets, strict=True))
    for number, (source, target) in enumerate(pairs, 1):
        if bool(source) != bool(target):
            raise InputError(
                f"{indonesian if source else english}, line {number}: it is empty, unlike its pair; fill it in"
            )
    return [pair for pair in pairs if any(pair)]
