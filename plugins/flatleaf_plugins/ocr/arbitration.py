"""Choose, word by word, between two readers' readings of the same print."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher

from flatleaf import Line, Word
from flatleaf_plugins.ocr.vocabulary import Vocabulary

# Readings that share less of their characters saw different things, such as another script.
LEAST_LIKENESS = 0.5
SUREST = 0.9999


def arbitrated(first: Line, second: Line, vocabulary: Vocabulary) -> Line:
    """The second reading, but for the first's words where they are much like its and likelier."""

    def merit(words: Sequence[Word]) -> float:
        sure = min(max(min(word.confidence for word in words), 1 - SUREST), SUREST)
        return vocabulary.favour(_text(words)) + math.log(sure / (1 - sure))

    texts = [[word.text for word in line.words] for line in (first, second)]
    words: list[Word] = []
    for change, *places in SequenceMatcher(None, texts[0], texts[1], autojunk=False).get_opcodes():
        old, new = first.words[slice(*places[:2])], second.words[slice(*places[2:])]
        keep = change == "replace" and merit(old) > merit(new) and _are_alike(old, new)
        words += old if keep else new
    if tuple(words) == second.words:
        return second
    confidence = min(word.confidence for word in words)
    return second.read_as(words, confidence, readers_of(first, second))


def readers_of(*lines: Line) -> str:
    """The name for a reading that is made of theirs, such as `tiny+ppocr`."""
    names = (name for line in lines if line.reader for name in line.reader.split("+"))
    return "+".join(dict.fromkeys(names))


def _are_alike(old: Sequence[Word], new: Sequence[Word]) -> bool:
    return SequenceMatcher(None, _text(old), _text(new)).ratio() >= LEAST_LIKENESS


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)
