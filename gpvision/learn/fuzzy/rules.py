"""Rules written as sentences: if moisture is high or dirt is not few then price is low."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from gpvision.data.tables import folded
from gpvision.errors import InputError, unknown

Vocabulary = Mapping[str, Collection[str]]


class Clause(NamedTuple):
    variable: str
    set: str
    negated: bool


class Rule(NamedTuple):
    """It holds as far as all the clauses of any one alternative do, so `and` binds tighter than `or`."""

    alternatives: list[list[Clause]]
    conclusion: str


def parse_rule(text: str, inputs: Vocabulary, output: Vocabulary) -> Rule:
    """A vocabulary maps each variable to the names of its sets."""
    sentence = re.fullmatch(r"if (.+?),? then (.+?)\.?", " ".join(text.split()), re.IGNORECASE)
    if not sentence:
        raise InputError("expected `if INPUT is SET and ... then OUTPUT is SET`")
    alternatives = [
        [_clause(clause, inputs, "input") for clause in re.split("(?i) and ", alternative)]
        for alternative in re.split("(?i) or ", sentence[1])
    ]
    conclusion = _clause(sentence[2], output, "output")
    if conclusion.negated:
        raise InputError("a conclusion cannot have `not`; name the set that it means")
    return Rule(alternatives, conclusion.set)


def _clause(text: str, vocabulary: Vocabulary, role: str) -> Clause:
    words = re.fullmatch(r"(.+?) is (not )?(.+)", text, re.IGNORECASE)
    if not words:
        raise InputError(f"expected `{role.upper()} is SET`, not {text!r}")
    variable = _spelling(words[1], vocabulary, role)
    return Clause(variable, _spelling(words[3], vocabulary[variable], f"{variable} set"), bool(words[2]))


def _spelling(word: str, names: Collection[str], what: str) -> str:
    if word in names:
        return word
    for name in names:
        if folded(name) == folded(word):
            return name
    hint = "; rules have no brackets, so write one rule for each alternative"
    raise InputError(f"{unknown(what, word, names)}{hint if {*word} & {*'()'} else ''}")
