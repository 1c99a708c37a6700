"""The rules of the pair. Each rewrites a list of words; there is no parse and no intermediate language."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from direct_translation.lookup import EDGE, Word

_AUXILIARIES = ("be", "have", "do", "modal")
_SUBJECTS = ("pronoun", "name", "demonstrative", "article", "possessive")
_NOUN_STARTS = ("article", "possessive", "noun", "name")
_QUESTION_WORDS_IN_CLAUSES = {"who": "yang", "which": "yang", "when": "ketika", "what": "apa yang"}
# The active prefix meN- absorbs a root's first k, p, s or t.
_ACTIVE_PREFIXES = {
    "meng(?=e)": "k",
    "mem(?=[eiou])": "p",
    "meny": "s",
    "men(?=[aeiou])": "t",
    "me(ng|[mn](?![aeiou]))?": "",
}
# One letter a class, so that a noun phrase is a regular expression.
_LETTERS = {
    "article": "D",
    "demonstrative": "D",
    "possessive": "D",
    "quantifier": "Q",
    "degree": "V",
    "adjective": "A",
    "noun": "N",
    "name": "P",
    "genitive": "G",
}
_NOUN_PHRASE = re.compile(
    r"(?P<determiner>D?)(?P<owner>(?:[NP]+G)?)(?P<count>Q*)(?P<adjectives>(?:V?A)*)(?P<nouns>P*N+|P)"
)


def _in_context(words: list[Word]) -> Iterator[tuple[Word, Word, Word]]:
    """Each word, between the one before it and the next one that is neither an adverb nor `not`."""
    following, afters = EDGE, []
    for word in reversed(words):
        afters.append(following)
        following = following if word.kind in ("adverb", "not") else word
    return zip([EDGE, *words], words, reversed(afters), strict=False)


def undo_inversion(words: list[Word]) -> list[Word]:
    """`Can you go?` becomes `apakah you can go?`, and `Why did he go?` becomes `why he did go?`."""
    start = 1 if words and words[0].kind == "question" else 0
    if len(words) < start + 3 or words[-1].english != "?" or words[start].kind not in _AUXILIARIES:
        return words
    subject = start + 1 + (words[start + 1].kind == "not")
    if words[subject].kind not in _SUBJECTS:
        return words
    end = subject + 1
    while words[subject].kind not in ("pronoun", "name") and words[end].kind == "noun":
        end += 1
    opening = words[:start] or [Word("", "other", "apakah")]
    return [*opening, *words[subject:end], *words[start:subject], *words[end:]]


def negate(words: list[Word]) -> list[Word]:
    """The negation precedes the auxiliary: bukan for nouns, belum for the perfect, jangan for commands."""
    result: list[Word] = []
    for before, word, after in _in_context(words):
        if word.kind != "not" or before.kind not in _AUXILIARIES:
            result.append(word)
        elif before.kind == "be" and after.kind in _NOUN_STARTS:
            result[-1] = replace(word, indonesian="bukan")
        elif before.kind == "have":
            result[-1] = replace(word, indonesian="belum")
        elif before.kind == "do":
            commands = len(result) == 1 or result[-2].english in (",", '"', "please")
            result[-1] = replace(word, indonesian="jangan") if commands else word
        else:
            result.insert(-1, word)
    return result


def mark_tense(words: list[Word]) -> list[Word]:
    """Auxiliaries become tense words or the passive di-, and the copula stays only before a noun."""
    result = []
    for before, word, after in _in_context(words):
        participle = after.kind == "verb" and after.inflected
        if word.kind == "have" and (participle or after.english in ("been", "had")):
            word = replace(word, indonesian="sudah")
        elif word.kind == "do" and after.kind in ("verb", "have", "do", "modal"):
            continue
        elif word.kind == "be" and participle and _progressive(after):
            word = replace(word, indonesian="sedang")
        elif word.kind == "be" and after.kind in _NOUN_STARTS and before.kind != "question":
            word = replace(word, indonesian="menjadi") if word.english == "be" else word
        elif word.kind == "be":
            continue
        elif word.kind == "verb" and word.inflected and before.kind == "be" and not _progressive(word):
            word = replace(word, indonesian=_passive(word.indonesian))
        result.append(word)
    return result


def _progressive(verb: Word) -> bool:
    return verb.english.split()[0].endswith("ing")


def _passive(verb: str) -> str:
    for prefix, absorbed in _ACTIVE_PREFIXES.items():
        if match := re.match(prefix, verb):
            return f"di{absorbed}{verb[match.end() :]}"
    return verb


def choose_by_context(words: list[Word]) -> list[Word]:
    """Function words with several meanings, and the comparison of adjectives."""
    result = []
    for before, word, after in _in_context(words):
        meaning = word.indonesian
        if word.kind == "to" and after.kind in ("verb", *_AUXILIARIES):
            meaning = "untuk"
        elif word.kind == "to" and after.kind in ("pronoun", "object"):
            meaning = "kepada"
        elif word.english == "that" and before.kind != "punctuation" and after.kind in _SUBJECTS:
            word, meaning = replace(word, kind="conjunction"), "bahwa"
        elif word.english == "her" and after.kind not in ("noun", "adjective"):
            word, meaning = replace(word, kind="object"), "dia"
        elif word.english == "it" and before.kind == "verb":
            meaning = "-nya"
        elif word.kind == "question" and (before is not EDGE or words[-1].english != "?"):
            meaning = _QUESTION_WORDS_IN_CLAUSES.get(word.english, meaning)
        elif word.english == "what" and after.kind in ("pronoun", "name", "verb"):
            meaning = "apa yang"
        elif word.kind == "adjective" and word.inflected and meaning != word.english:
            meaning = f"{'paling' if word.english.endswith('st') else 'lebih'} {meaning}"
        result.append(replace(word, indonesian=meaning))
    return result


def order_modifiers(words: list[Word]) -> list[Word]:
    """`my two big school bags` becomes `two bags school big my`: only a count precedes its noun."""
    result = list(words)
    for phrase in _NOUN_PHRASE.finditer("".join(_LETTERS.get(word.kind, ".") for word in words)):
        determiner, owner, count, adjectives, nouns = (
            words[slice(*phrase.span(part))] for part in _NOUN_PHRASE.groupindex
        )
        result[slice(*phrase.span())] = [*count, *reversed(nouns), *adjectives, *owner, *determiner]
    return result


RULES: tuple[Callable[[list[Word]], list[Word]], ...] = (
    undo_inversion,
    negate,
    mark_tense,
    choose_by_context,
    order_modifiers,
)
