"""Splits a line into runs of one font, script and direction, in their order on screen.

SDL_ttf shapes one such run at a time, and knows nothing of mixed directions. The order follows
Unicode's bidirectional algorithm, less its explicit controls, which the protocol does not carry.
"""

import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from tileglide_client.view.text.fonts import BUILT_IN, font_for, script_of

# ISO 15924 tags of the scripts whose letters join or change places.
_SCRIPT_TAGS = {
    "ARABIC": "Arab",
    "BENGALI": "Beng",
    "DEVANAGARI": "Deva",
    "GUJARATI": "Gujr",
    "GURMUKHI": "Guru",
    "HANGUL": "Hang",
    "HEBREW": "Hebr",
    "KANNADA": "Knda",
    "KHMER": "Khmr",
    "LAO": "Laoo",
    "MALAYALAM": "Mlym",
    "MYANMAR": "Mymr",
    "NKO": "Nkoo",
    "ORIYA": "Orya",
    "SINHALA": "Sinh",
    "SYRIAC": "Syrc",
    "TAMIL": "Taml",
    "TELUGU": "Telu",
    "THAANA": "Thaa",
    "THAI": "Thai",
    "TIBETAN": "Tibt",
}
_PLAIN_SCRIPT = "Latn"
_JOINER, _EMOJI_SELECTOR = "\u200d", "\ufe0f"
_SKIN_TONES = range(0x1F3FB, 0x1F400)
_FIRST_PICTOGRAPH = 0x1F000
# Left to right, right to left, or a number. Anything else is neutral.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N"}
_IN_NUMBERS = ("CS", "ES")


class TextRun(NamedTuple):
    """Text in reading order, which one call can shape."""

    text: str
    font: str = BUILT_IN
    script: str = _PLAIN_SCRIPT
    level: int = 0  # odd if it reads from right to left


def runs_of(text: str) -> list[TextRun]:
    """A line's runs, from left to right."""
    if text.isascii():
        return [TextRun(text)]
    parts = list(clusters(text))
    styled = zip(parts, map(_style, parts), _levels(parts), strict=True)
    runs = [
        TextRun("".join(part for part, _, _ in group), font, script, level)
        for ((font, script), level), group in groupby(styled, key=lambda each: each[1:])
    ]
    return _reversed_from(1, _reversed_from(2, runs))


def clusters(text: str) -> Iterator[str]:
    """Each character with its accents, or each emoji with its parts."""
    cluster = ""
    for character in text:
        is_mark = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf")
        if cluster and not (is_mark or ord(character) in _SKIN_TONES or cluster[-1] == _JOINER):
            yield cluster
            cluster = ""
        cluster += character
    if cluster:
        yield cluster


def _reversed_from(level: int, runs: list[TextRun]) -> list[TextRun]:
    stretches = groupby(runs, key=lambda run: run.level >= level)
    return [run for turned, group in stretches for run in [*group][:: -1 if turned else 1]]


def _style(cluster: str) -> tuple[str, str]:
    base = cluster[0]
    is_symbol = unicodedata.category(base) == "So"
    is_wide = ord(base) >= _FIRST_PICTOGRAPH or unicodedata.east_asian_width(base) == "W"
    as_emoji = _EMOJI_SELECTOR in cluster or (is_symbol and is_wide)
    tag = _SCRIPT_TAGS.get(script_of(base))
    return font_for(base, as_emoji=as_emoji, shaped=bool(tag)), tag or _PLAIN_SCRIPT


def _levels(parts: list[str]) -> list[int]:
    kinds = [unicodedata.bidirectional(part[0]) for part in parts]
    classes = [_CLASSES.get(kind, "") for kind in kinds]
    for at in range(1, len(parts) - 1):
        if kinds[at] in _IN_NUMBERS and classes[at - 1] == classes[at + 1] == "N":
            classes[at] = "N"
    base = strong = next((each for each in classes if each in ("L", "R")), "L")
    for at, each in enumerate(classes):  # a number after Latin letters is just more of them
        strong = each if each in ("L", "R") else strong
        classes[at] = "L" if each == "N" and strong == "L" else each

    # A neutral goes with its neighbours if they agree, and with the whole line otherwise.
    stretches = [(each, len([*group])) for each, group in groupby(classes)]
    sides = [base, *(each.replace("N", "R") for each, _ in stretches), base]
    level_of = {"L": 0 if base == "L" else 2, "R": 1, "N": 2}
    levels = []
    for at, (each, length) in enumerate(stretches):
        around = sides[at] if sides[at] == sides[at + 2] else base
        levels += [level_of[each or around]] * length
    return levels
