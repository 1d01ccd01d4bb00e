"""The words that a page's language makes likely."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Self
from zipfile import ZipFile

from flatleaf_plugins.weights import WORD_LISTS

TOKEN = re.compile(r"[^\W_]+")
# Numbers, codes and lone characters earn alike, or doubtful letters would all turn into digits.
NO_WORD = re.compile(r".|\d+|(?=.*\d.*\d)[A-Z\d]+")
# In log odds: what the commonest words gain over unknown ones, on a page whose words are all known.
STRONGEST = 7.0
# Shares of that: what a word loses as its rank grows by a factor of e, and what a number gets.
RARITY, NUMBER = 0.1, 0.5
COMPOUND = 0.9  # of what its parts would get
DECIMAL_MARK, USUAL_MARK = re.compile(r"\d([.,])\d\d\b"), 3.0  # the latter in log odds
# A full stop or comma between words wants a space after it, except in an address.
GLUED, UNGLUING = re.compile(r"[a-z]{2}[.,][A-Za-z]{2}"), 2.0
ADDRESS = re.compile(r"[@/]|www|\.(com|org|net|edu|gov|info|[a-z]{2})\b")
# Most strings with fewer letters are some list's word, so being one says less.
TELLING_LENGTH = 4
# Where English explains less of a page than this, the lists' first words elect another language.
MOSTLY_ENGLISH, VOTING_BYTES = 0.75, 24_000


@dataclass(frozen=True)
class Vocabulary:
    ranks: Sequence[Mapping[str, int]]
    """For each language, its words in small letters, from 0 for the commonest."""
    strength: float
    decimal_mark: str | None
    """That of the page's amounts, if they agree on one."""

    @classmethod
    def of(cls, sure: Iterable[str]) -> Self:
        """For a page on which this was read beyond doubt: English, and perhaps another language.

        It is weak where it knows little of the page, as in a language without a list.
        """
        text = " ".join(sure)
        tokens = set(TOKEN.findall(text.lower()))
        words = {token for token in tokens if len(token) >= TELLING_LENGTH and token.isalpha()}
        ranks = [_ranks("en")]
        unknown = words.difference(ranks[0])
        if len(unknown) > max(1, (1 - MOSTLY_ENGLISH) * len(words)):
            votes, language = max((len(unknown & own), code) for code, own in _voters().items())
            if votes > 1:
                ranks.append(_ranks(language))
                unknown = unknown.difference(ranks[1])
        known = 1 - (len(unknown) + 1) / (len(words) + 3)
        return cls(ranks, STRONGEST * known**2, _usual(DECIMAL_MARK.findall(text)))

    def favour(self, text: str) -> float:
        """Log odds over an unknown word. A mean over letters, so that spaces earn nothing."""
        if (word := text.strip()).isalnum():
            return self.strength * self._familiarity(word)
        tokens = TOKEN.findall(text)
        total = sum([len(token) * self._familiarity(token) for token in tokens])
        marked = DECIMAL_MARK.findall(text).count(self.decimal_mark)
        glued = 0 if ADDRESS.search(text) else len(GLUED.findall(text))
        known = total / max(sum(map(len, tokens)), 1)
        return self.strength * known + USUAL_MARK * marked - UNGLUING * glued

    def _familiarity(self, token: str) -> float:
        if NO_WORD.fullmatch(token):
            return NUMBER
        if not (token.islower() or token.isupper() or token.istitle()):
            return 0
        word = token.lower()
        return self._commonness(word) or self._as_compound(word)

    def _commonness(self, word: str) -> float:
        known = [ranks[word] for ranks in self.ranks if word in ranks]
        if not known:
            return 0
        shortness = max(1, TELLING_LENGTH / len(word))
        return max(0, 1 - RARITY * math.log1p(min(known) / 100) * shortness)

    def _as_compound(self, word: str) -> float:
        """Two known words in one are nearly as good, or names and compounds would be cut in two."""
        for cut in range(TELLING_LENGTH, len(word) - TELLING_LENGTH + 1):
            if (head := self._commonness(word[:cut])) and (tail := self._commonness(word[cut:])):
                return COMPOUND * (head + tail) / 2
        return 0


def _usual(marks: list[str]) -> str | None:
    return next((mark for mark in ".," if marks.count(mark) > max(1, 0.8 * len(marks))), None)


@cache
def _ranks(language: str) -> dict[str, int]:
    with ZipFile(WORD_LISTS) as archive:
        return dict(zip(archive.read(f"{language}.txt").decode().split(), count()))


@cache
def _voters() -> dict[str, set[str]]:
    with ZipFile(WORD_LISTS) as archive:
        return {
            name[:-4]: set(archive.open(name).read(VOTING_BYTES).decode(errors="ignore").split())
            for name in archive.namelist()
            if name.endswith(".txt")
        }
