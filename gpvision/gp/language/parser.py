"""Read a program's text, such as `if_(gt(Att[3], 0.5), AVG(0.0, 0.0, 9.0, 9.0), -1.0)`. Nothing is evaluated."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gpvision.errors import InputError, unknown
from gpvision.gp.kernels import genes as g
from gpvision.gp.language.language import TYPES, Language

MAX_NODES = 100_000
MAX_DEPTH = 150

_TOKEN = re.compile(
    r"""\s*(?:
      (?P<number> [-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? | [-+]?inf\b | nan\b )
    | (?P<index>  Att\s*\[\s*[0-9]{1,10}\s*\] )
    | (?P<quoted> "(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*" )
    | (?P<word>   [^\s(),"]+ )
    | (?P<mark>   \S )
    )""",
    re.VERBOSE,
)
_TYPE_NAMES = {g.REAL_TYPE: "a number", g.BOOLEAN_TYPE: "a truth", g.COORDINATE_TYPE: "a fixed corner"}


class _Token(NamedTuple):
    kind: str
    text: str
    position: int

    def error(self, problem: object) -> InputError:
        return InputError(f"program text, character {self.position + 1}: {problem}")

    def instead_of(self, wanted: str) -> InputError:
        return self.error(f"expected {wanted}, not {repr(self.text) if self.text else 'the end'}")


def parse_genes(text: str, language: Language) -> np.ndarray:
    if len(language.types) > len(TYPES) or language.root > g.BOOLEAN_TYPE:
        raise InputError("only trees of numbers and truths can be read from text; use DEAP's `from_string`")
    tokens = _tokens(text)
    genes: list[int] = []

    def expect(mark: str) -> None:
        if (token := next(tokens)).text != mark:
            raise token.instead_of(repr(mark) if mark else "the end")

    def subtree(kind: int, depth: int) -> None:
        token = next(tokens)
        if depth > MAX_DEPTH or len(genes) >= MAX_NODES:
            raise token.error(f"the limits are a depth of {MAX_DEPTH} and {MAX_NODES:,} nodes")
        genes.append(_gene(token, kind, language))
        signature = language.signatures[g.opcode_of(genes[-1])]
        if signature[g.RETURNS] != kind:
            raise token.instead_of(_TYPE_NAMES[kind])
        for argument in range(signature[g.ARITY]):
            expect("," if argument else "(")
            subtree(int(signature[g.ARGUMENTS + argument]), depth + 1)
        if signature[g.ARITY]:
            expect(")")

    subtree(language.root, 0)
    expect("")
    return np.array(genes, np.int64)


def replace_tokens(text: str, old: str, new: str) -> str:
    """Like `text.replace(old, new)`, but `x1` does not match the start of `x10`, and spaces do not count."""
    words, sought = ([match[0].strip() for match in _TOKEN.finditer(each)] for each in (text, old))
    result, place, found = [], 0, False
    while place < len(words):
        matches = bool(sought) and words[place : place + len(sought)] == sought
        result.append(new if matches else words[place])
        place, found = place + (len(sought) if matches else 1), found or matches
    if not found:
        raise InputError(f"{old!r} is no whole part of the program's text, {text}")
    return "".join(result)


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text.rstrip()):
        kind = str(match.lastgroup)
        yield _Token(kind, match[kind], match.start(kind))
    while True:
        yield _Token("mark", "", len(text))


def _gene(token: _Token, kind: int, language: Language) -> int:
    if token.kind == "mark":
        raise token.instead_of(_TYPE_NAMES[kind])
    if token.kind == "number":
        with np.errstate(over="ignore"):
            return g.constant_gene(g.CONSTANT if TYPES[kind] is bool else kind, float(token.text))
    if token.kind == "index":
        index = int(token.text.partition("[")[2].rstrip("]"))
        if index >= language.input_count:
            raise token.error(f"{token.text} is beyond the last input, Att[{language.input_count - 1}]")
        return g.gene_of(g.INPUT, index)
    if token.text in ("True", "False"):
        return g.constant_gene(g.TRUTH, token.text == "True")
    name = "if_" if token.text == "if" else token.text
    if name in language.opcodes:
        return language.opcodes[name]
    if language.names and len(language.shape) == 1 and name in language.input_indices:
        return g.gene_of(g.INPUT, language.input_indices[name])
    name = json.loads(name) if token.kind == "quoted" else name
    columns = language.names if language.names and len(language.shape) == 1 else ()
    if name in columns:
        return g.gene_of(g.INPUT, columns.index(name))
    raise token.error(unknown("word", name, [*language.opcodes, *columns]))
