"""What the word lists mend and what they spoil, on rendered and damaged lines of each language.

python benchmarks/known_words.py FONTS TEXT en de pl fi

Words are drawn as often as `wordfreq` says they occur, rare ones too, and not from our own lists.
"""

import random
import string
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import typer
import wordfreq

from flatleaf_backends.cpu import CpuBackend
from flatleaf_plugins.ocr import ctc
from flatleaf_plugins.ocr.looks import UNREADABLE, look
from flatleaf_plugins.ocr.spelling import Speller
from flatleaf_plugins.weights import shipped
from flatleaf_training.reader.rendered import Renderer, Sample
from flatleaf_training.synthetic.fonts import Fonts
from flatleaf_training.synthetic.text import ALPHABET, Texts

LINES_TO_A_PAGE, ASPECT = 30, 16
Phrase = Callable[[], str]


class _Dictation(Texts):
    phrase: Phrase

    def line(self, *_: Any, **__: Any) -> str:
        return self.phrase()


def prose(language: str, dice: random.Random) -> Phrase:
    known = wordfreq.get_frequency_dict(language)
    words = [word for word in known if word.isalpha() and set(word) <= set(ALPHABET)]
    totals = list(accumulate(known[word] for word in words))
    return lambda: " ".join(dice.choices(words, cum_weights=totals, k=4))


def main(fonts: Path, text: Path, languages: list[str], lines: int = 600) -> None:
    dice, texts = random.Random(0), _Dictation.load(text)
    renderer, english = Renderer(Fonts.load(fonts), texts), prose("en", dice)
    symbols = string.ascii_uppercase + 2 * string.digits
    phrases: dict[str, Phrase] = {language: prose(language, dice) for language in languages}
    phrases["names"] = lambda: f"{dice.choice(texts.lists['name'])} {english()}"
    phrases["codes"] = lambda: f"{''.join(dice.choices(symbols, k=6))} {english()}"
    print("| Text | Words | Right without | Mended | Spoilt |\n|---|---|---|---|---|")
    for name, phrase in phrases.items():
        texts.phrase = phrase
        rng = np.random.default_rng(1)
        drawn = (renderer.draw(rng, ASPECT) for _ in range(lines))
        samples = [sample for sample in drawn if sample and UNREADABLE not in sample.text]
        without, with_lists = _right(samples, False), _right(samples, True)
        words = sum(len(sample.text.split()) for sample in samples)
        changes = (with_lists - without).total(), (without - with_lists).total()
        print(f"| {name} | {words} | {without.total()} | {changes[0]} | {changes[1]} |")


def _right(samples: list[Sample], with_lists: bool) -> Counter[tuple[int, str]]:
    """The words that were read right, each with the number of its line."""
    backend = CpuBackend("cpu", {}, 1)
    network = backend.network(shipped("reader"))
    alphabet, right = ctc.alphabet_of(network), Counter[tuple[int, str]]()
    for start in range(0, len(samples), LINES_TO_A_PAGE):
        strips = [sample.strip() for sample in samples[start : start + LINES_TO_A_PAGE]]
        speller = Speller(alphabet) if with_lists else None
        for number, seen in enumerate(look(backend, network, alphabet, strips, speller), start):
            both = Counter(seen.text.split()) & Counter(samples[number].text.split())
            right.update((number, word) for word in both.elements())
    return right


if __name__ == "__main__":
    typer.run(main)
