"""Join the rows of a paragraph into running text."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from flatleaf import Block, Line
from flatleaf.tree import UNSPACED, Joint
from flatleaf_plugins.ocr.structure.rows import SENTENCE_END, Passage, Row, ems

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_ADDRESS = re.compile(r"\S*\w[@.]\w\w")
_BROKEN = re.compile(rf"(?<![^\W\d_])({_WORD.pattern})[-‐¬\xad]$")
# English words that are far more often half of a compound than a syllable.
_FIRST_HALVES = re.compile(
    "well|self|half|ill|non|quasi|single|double|full|high|low|long|short|first|second|third|best"
    "|two|three|four|five|six|seven|eight|nine|(twen|thir|for|fif|six|seven|eigh|nine)ty|so"
    "|cross|world|open|real|large|small|old|[a-z]{4,}ly|[a-z]{3,}ed"
)
_SECOND_HALVES = re.compile(
    "known|based|called|related|specific|free|owned|made|level|scale|term|year|old|class|fashioned"
    "|looking|oriented|friendly|defined|driven|century|aged|handed|sized|shaped|quality|point"
)
# Endings that follow a first half within one word: "high-er", "short-ly", "six-teen".
_SYLLABLE = re.compile(
    "er|est|ly|ness|ing|ed|en(ed|ing)?|ish|teen(th)?|ty|th|age|ary|ways?|lights?|sense|ers|ered"
)


def wraps(upper: Row, lower: Row, right: float) -> bool:
    """Whether a row ended only because the next word would not have fitted before `right`."""
    first = lower.text[:2] if UNSPACED.match(lower.text) else lower.text.partition(" ")[0]
    room = (right - upper.box.right) / upper.size
    whole = all(b.left - a.right < 2.5 * upper.size for a, b in pairwise(upper.boxes))
    if _continues(lower) and whole and upper.box.width > 0.6 * lower.box.width:
        return room < ems(first) + 4
    return whole and room < ems(first) + 1 and upper.box.width > 9 * upper.size


def _continues(row: Row) -> bool:
    return row.text[0].islower() and not _ADDRESS.match(row.text)


def _is_running_text(text: str) -> bool:
    """Addresses and receipts are mostly names and numbers, and their rows stay rows."""
    words = text.split()
    plain = sum(word[0].isalpha() and not word[0].isupper() and "@" not in word for word in words)
    return 3 * plain > len(words) or 3 * len(UNSPACED.findall(text)) > len(text)


def mended(passages: Iterable[Passage]) -> list[Passage]:
    """Rejoin a sentence that an indent, or a row with no tall letters, made geometry cut."""
    whole: list[Passage] = []
    for passage in passages:
        if (
            whole
            and whole[-1].rows
            and passage.is_plain
            and _completes(whole[-1].rows[-1], passage.rows[0])
        ):
            first = whole.pop()
            block = replace(first.block, lines=first.block.lines + passage.block.lines)
            passage = Passage(block, first.rows + passage.rows)
        whole.append(passage)
    return whole


def _completes(upper: Row, lower: Row) -> bool:
    near = (
        0 < upper.box.drop(lower.box) < 1.9 * upper.size and upper.box.shared_width(lower.box) > 0
    )
    alike = 0.8 < upper.size / lower.size < 1.25
    return (
        near
        and alike
        and upper.box.wide
        and _continues(lower)
        and not SENTENCE_END.search(upper.text)
    )


def words_in(texts: Iterable[str]) -> set[str]:
    return set(_WORD.findall(" ".join(texts).lower()))


def joint_between(upper: str, lower: str, known: set[str]) -> Joint:
    """How a row runs on into the next. `known` holds the page's words."""
    broken, rest = _BROKEN.search(upper[-40:]), _WORD.match(lower)
    if UNSPACED.match(upper[-1]) or UNSPACED.match(lower):
        return "none"
    if not (broken and rest):
        return "none" if re.search(r"\w—$", upper) else "space"
    first, second = broken[1].lower(), rest[0].lower()
    if second in ("and", "or", "und", "oder") and first + second not in known:
        return "space"
    if first + second in known or upper[-1] in "¬\xad":
        return "hyphen"
    named = rest[0][0].isupper() and not broken[1].isupper()
    compound = f"{first}-{second}" in known or _is_compound(first, second)
    return "none" if named or compound else "hyphen"


def _is_compound(first: str, second: str) -> bool:
    if _SECOND_HALVES.fullmatch(second) and len(first) > 3:
        return True
    if first == "so" or _SYLLABLE.fullmatch(second):
        return second == "called"
    linked = (
        re.search(r"(^|-)(of|the|to|in|and|a)(-|$)", f"{first}-{second}") and "-" in first + second
    )
    return bool(linked or len(first) == 1 or _FIRST_HALVES.fullmatch(first))


def flowed(passage: Passage, known: set[str]) -> Block:
    if len(passage.rows) < 2:
        return passage.block
    is_title, running = passage.block.kind == "title", _is_running_text(passage.text)
    lines: list[Line] = []
    for upper, lower in pairwise(passage.rows):
        may_wrap = running or _continues(lower)
        runs_on = is_title or (may_wrap and wraps(upper, lower, _margin(passage, upper, lower)))
        lines += upper.ending(joint_between(upper.text, lower.text, known) if runs_on else "break")
    return replace(passage.block, lines=(*lines, *passage.rows[-1].lines))


def _margin(passage: Passage, upper: Row, lower: Row) -> float:
    """Text that flows round a picture has a margin of its own there."""
    broken = _BROKEN.search(upper.text[-40:]) or _continues(lower)
    flush = upper.box.wide and abs(upper.box.right - lower.box.right) < upper.size / 2
    return upper.box.right if (broken and upper.box.wide) or flush else passage.box.right
