"""Tells when two names look alike, by Unicode's table of confusable characters (UTS 39)."""

import unicodedata
from functools import cache

from tileglide_protocol.limits import MAX_NAME_BYTES
from tileglide_protocol.text import plain
from tileglide_server.admission import BLANK_LETTERS, folded

_GUEST_MARK = " (guest)"
# Variation selectors and the grapheme joiner are marks by category, yet draw nothing.
_BLANK_MARKS = (0x34F, *range(0x180B, 0x1810), *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0))
_UNSEEN = dict.fromkeys(_BLANK_MARKS, "") | dict.fromkeys(map(ord, BLANK_LETTERS), " ")


def marked_as_guest(name: str) -> str:
    """The name of a guest who asked for one that has, or may have, an owner."""
    return plain(name, MAX_NAME_BYTES - len(_GUEST_MARK)) + _GUEST_MARK


def skeleton(name: str) -> str:
    """The same for names that differ only by letter case, or by letters that look alike."""
    # A Cyrillic capital can look Latin where its small letter does not, so case goes second.
    letters = _prototypes(folded(_prototypes(name.translate(_UNSEEN))))
    # A capital I looks like an l, and case does not count, so i and l must be one letter.
    return letters.casefold().replace("i", "l")


def _prototypes(text: str) -> str:
    return "".join(map(_prototype, unicodedata.normalize("NFKD", text)))


@cache
def _prototype(letter: str) -> str:
    """One fixed member of the set of characters that look like this one."""
    from confusable_homoglyphs.confusables import confusables_data  # slow to load

    def lookalikes(text: str) -> set[str]:
        return {text, *(each["c"] for each in confusables_data.get(text, ()))}

    # The table links each character to one prototype, so two steps reach the whole set.
    found = {further for near in lookalikes(letter) for further in lookalikes(near)}
    return min(found, key=lambda each: (not each.isascii(), not each.isalpha(), -len(each), each))
