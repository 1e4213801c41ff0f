"""Draws and wraps text. Any string is safe."""

import re
import unicodedata
from functools import lru_cache

import pygame
from pygame import Font, Surface

from tileglide_client.view import theme
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_client.view.text.fonts import BUILT_IN, is_scalable, open_font
from tileglide_client.view.text.runs import TextRun, clusters, runs_of
from tileglide_client.view.theme import Tone
from tileglide_protocol.text import plain

_CACHE_BYTES = 8 * 2**20
# More than fits across a window, and the most of a text that is wrapped.
_LONGEST_LINE_BYTES, _LONGEST_TEXT = 400, 1100
# At small sizes a font spaces its letters unevenly, so it is drawn larger and shrunk.
_OVERSAMPLING = 3
# Other fonts are taller than the built-in one. Their lines grow by this share, above and below.
_HEADROOM = 0.2
# An emoji's height, in lines.
_PICTURE_HEIGHT = 1.15
_AROUND = [(x, y) for x in range(3) for y in range(3)]
_ELLIPSIS = "…"


class Lettering:
    """Renders each line once. Lines in different fonts share their middle, so place them by it."""

    def __init__(self) -> None:
        self._lines = Cache(self._render, surface_bytes, _CACHE_BYTES)

    def line(self, text: str, size: int, tone: Tone = theme.PAPER) -> Surface:
        """For a panel."""
        return self._lines[text[:_LONGEST_LINE_BYTES], size, tone, False]

    def outlined(self, text: str, size: int, tone: Tone = theme.PAPER) -> Surface:
        """Readable on any background."""
        return self._lines[text[:_LONGEST_LINE_BYTES], size, tone, True]

    def _render(self, key: tuple[str, int, Tone, bool]) -> Surface:
        text, size, tone, outlined = key
        face = _face(plain(text, _LONGEST_LINE_BYTES), size * _OVERSAMPLING, tone)
        if not outlined:
            return face
        surface = Surface((face.width + 2, face.height + 2), pygame.SRCALPHA)
        edge = face.copy()
        edge.fill((0, 0, 0), special_flags=pygame.BLEND_RGB_MULT)
        edge.fill(theme.INK, special_flags=pygame.BLEND_RGB_ADD)
        surface.fblits([*((edge, at) for at in _AROUND), (face, (1, 1))])
        return surface


@lru_cache(maxsize=4096)
def width_of(text: str, size: int) -> float:
    """How wide a line is drawn."""
    large, width = size * _OVERSAMPLING, 0.0
    for run in runs_of(plain(text, _LONGEST_LINE_BYTES)):
        font = _shaper(run, large)
        width += font.size(run.text)[0] * _picture_scale(run, font, large)
    return width / _OVERSAMPLING


@lru_cache(maxsize=2048)
def wrapped(text: str, size: int, width: int, most_lines: int = 1, indent: int = 0) -> list[str]:
    """Lines that fit a width, the first less an `indent`. What is left over becomes an ellipsis."""
    lines, room = [""], float(width - indent)
    for word in _words(text[:_LONGEST_TEXT], size, width - indent):
        if word == "\n" or (lines[-1] and width_of(word.rstrip(" "), size) > room):
            if len(lines) == most_lines:
                lines[-1] = _with_ellipsis(lines[-1], size, room)
                break
            lines.append("")
            room = width
        if word != "\n":
            lines[-1] += word
            room -= width_of(word, size)
    return [line.rstrip(" ") for line in lines]


def _words(text: str, size: int, width: int) -> list[str]:
    """The parts between which a line may break. Chinese and Japanese break anywhere."""
    words: list[str] = []
    for word in re.findall(r"\n|[^ \n]+ *| +", text):
        is_wide = any(unicodedata.east_asian_width(each) == "W" for each in word)
        words += clusters(word) if is_wide or width_of(word, size) > width else (word,)
    return words


def _with_ellipsis(line: str, size: int, room: float) -> str:
    parts = list(clusters(line))
    while parts and room < width_of(_ELLIPSIS, size):
        room += width_of(parts.pop(), size)
    return "".join(parts).rstrip(" ") + _ELLIPSIS


def _shaper(run: TextRun, size: int) -> Font:
    font = open_font(run.font, size)
    font.set_script(run.script)
    font.set_direction(pygame.DIRECTION_RTL if run.level % 2 else pygame.DIRECTION_LTR)
    return font


def _picture_scale(run: TextRun, font: Font, size: int) -> float:
    if run.font == BUILT_IN or is_scalable(run.font):
        return 1
    return _PICTURE_HEIGHT * open_font(BUILT_IN, size).get_height() / font.get_height()


def _face(text: str, size: int, tone: Tone) -> Surface:
    """A line, drawn at an oversampled size and shrunk."""
    runs, usual = runs_of(text), open_font(BUILT_IN, size)
    is_tall = any(run.font != BUILT_IN for run in runs)
    headroom = round(usual.get_height() * _HEADROOM / _OVERSAMPLING) * _OVERSAMPLING * is_tall
    height, left, blits = usual.get_height() + 2 * headroom, 0, []
    for run in runs:
        font = _shaper(run, size)
        try:
            piece = font.render(run.text, True, tone)
        except pygame.error:  # nothing in it has any width
            continue
        top = headroom + usual.get_ascent() - font.get_ascent()
        if (scale := _picture_scale(run, font, size)) != 1:
            piece = pygame.transform.smoothscale_by(piece, scale)
            top = (height - piece.height) // 2
        blits.append((piece, (left, top)))
        left += piece.width
    width, height = (-(-side // _OVERSAMPLING) for side in (left, height))
    large = Surface((width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA)
    large.fill((*tone, 0))  # or shrinking would darken the letters' edges
    large.fblits(blits)
    return pygame.transform.smoothscale(large, (width, height)) if width else Surface((0, height))
