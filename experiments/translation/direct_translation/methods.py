"""The translators."""

import re
from abc import abstractmethod
from collections.abc import Iterable
from typing import Any, Self

from direct_translation.dictionary import Dictionary, Lexicon, choose_translations
from direct_translation.lookup import look_up, tokens_of
from direct_translation.rules import RULES
from gpvision.harness.contracts import Method


class Translator(Method):
    def fit(self, dictionary: Dictionary, pairs: Iterable[tuple[str, str]] = ()) -> Self:
        self.lexicon: Lexicon = choose_translations(dictionary, pairs)
        return self

    def predict(self, sentences: Iterable[str], /) -> list[str]:
        return [_sentence(self.translate(sentence)) for sentence in sentences]

    @abstractmethod
    def translate(self, sentence: str) -> list[str]:
        """The Indonesian words and punctuation marks."""

    def state(self) -> dict[str, Any]:
        return {"lexicon": self.lexicon}

    def restore(self, state: dict[str, Any]) -> Self:
        self.lexicon = state["lexicon"]
        return self


class WordForWord(Translator):
    """Each word's dictionary translation, as it is spelt and where it stands."""

    def translate(self, sentence: str) -> list[str]:
        entries = ((token, self.lexicon.get(token.lower(), {})) for token in tokens_of(sentence))
        return [next(iter(entry.values()), token) for token, entry in entries]


class Direct(Translator):
    """Look-up with inflection and phrases, then rules for questions, negation, tense and modifier order."""

    rules: bool = True
    """False stops after the look-up, which shows what the rules add."""

    def translate(self, sentence: str) -> list[str]:
        words = look_up(sentence, self.lexicon)
        for rule in RULES if self.rules else ():
            words = rule(words)
        return [word.indonesian for word in words]


def _sentence(words: list[str]) -> str:
    text = " ".join(filter(None, words))
    text = re.sub(r" -(?=(ku|mu|nya)\b)| (?=[.,;:!?)%])|(?<=[($]) ", "", text)
    text = re.sub(r'" (.*?) "', r'"\1"', text)
    return re.sub(r'(^|[.!?] )"?\w', lambda start: start[0].upper(), text)
