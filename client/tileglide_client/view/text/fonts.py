"""Finds a font for each character: pygame's own if it will do, or else one of the machine's."""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache

import pygame
import pygame.freetype
from pygame import Font

# The path of the font that comes with pygame.
BUILT_IN = ""

# The usual fonts of Linux, Windows and macOS, by pygame's names. Any other is found more slowly.
_EMOJI_FONTS = ("notocoloremoji", "segoeuiemoji", "applecoloremoji", "twemoji", "notoemoji")
_TEXT_FONTS = (
    *("notosans", "notosanscjksc", "wenquanyimicrohei", "dejavusans", "notosanssymbols2"),
    *("segoeui", "microsoftyahei", "yugothic", "malgungothic", "nirmalaui", "segoeuisymbol"),
    *("pingfangsc", "hiraginosansgb", "applesdgothicneo", "geezapro", "arialunicodems"),
)
# Trying every font takes about 50 ms. It is done once for a script, and for no more than these.
_MOST_SEARCHES = 12

_searched: dict[str, str | None] = {}


def script_of(character: str) -> str:
    """The first word of a character's Unicode name, such as ARABIC or CJK."""
    return unicodedata.name(character, "").partition(" ")[0]


@lru_cache(maxsize=8192)
def font_for(character: str, *, as_emoji: bool, shaped: bool) -> str:
    """The path of a font that has a character. With none, the built-in one draws a box."""
    # The built-in font has a few letters of the scripts that need shaping, and cannot shape them.
    if not (as_emoji or shaped) and _has(BUILT_IN, character):
        return BUILT_IN
    script = script_of(character)
    for_text = (f"notosans{script.lower()}", *_TEXT_FONTS)
    names = _EMOJI_FONTS + for_text if as_emoji else for_text + _EMOJI_FONTS
    path = next(_having(character, names), None)
    if path is None and script and script not in _searched and len(_searched) < _MOST_SEARCHES:
        _searched[script] = next(_having(character, tuple(sorted(pygame.font.get_fonts()))), None)
    return path or _searched.get(script) or BUILT_IN


@lru_cache(maxsize=64)
def open_font(path: str, size: int) -> Font:
    """A font at a size, which counts as pygame's own does: about the height of a line."""
    _start()
    return Font(path, round(size * 0.6875)) if path else Font(None, size)


def is_scalable(path: str) -> bool:
    """False for a font of pictures, which draws at its own size whatever is asked for."""
    face = _face(path)
    return face is None or face.scalable


def _having(character: str, names: tuple[str, ...]) -> Iterator[str]:
    paths = (pygame.font.match_font(name, bold=True) for name in names)
    return (path for path in paths if path and _has(path, character))


def _has(path: str, character: str) -> bool:
    # `Font.metrics` gives those of a box for a character that is missing; freetype tells.
    face = _face(path)
    try:
        return face is not None and face.get_metrics(character)[0] is not None
    except pygame.error:
        return False


@lru_cache(maxsize=32)
def _face(path: str) -> pygame.freetype.Font | None:
    _start()
    try:
        face = pygame.freetype.Font(path or None, ucs4=True)
        face.size = 12 if face.scalable else face.get_sizes()[0][3]
        if path:
            Font(path, 12)  # the two libraries do not read quite the same files
    except (pygame.error, OSError, IndexError):
        return None
    return face


@cache
def _start() -> None:
    pygame.font.init()
    pygame.freetype.init()
    for kept in (_start, _face, open_font):  # no font survives `pygame.quit`
        pygame.register_quit(kept.cache_clear)
