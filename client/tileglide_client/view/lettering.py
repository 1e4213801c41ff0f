"""Single lines of text, in the font that comes with pygame. Any string is safe."""

import pygame
from pygame import Font, Surface

from tileglide_client.view import theme
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_client.view.theme import Tone
from tileglide_protocol.text import plain

_CACHE_BYTES = 8 * 2**20
# More than fits across a window.
_LONGEST_BYTES = 400
# At small sizes the font spaces its letters unevenly, so it is drawn larger and shrunk.
_OVERSAMPLING = 3
_AROUND = [(x, y) for x in range(3) for y in range(3)]


class Lettering:
    """Renders each line once."""

    def __init__(self) -> None:
        self._lines = Cache(self._render, surface_bytes, _CACHE_BYTES)

    def line(self, text: str, size: int, tone: Tone = theme.PAPER) -> Surface:
        """For a panel."""
        return self._lines[text[:_LONGEST_BYTES], size, tone, False]

    def outlined(self, text: str, size: int, tone: Tone = theme.PAPER) -> Surface:
        """Readable on any background."""
        return self._lines[text[:_LONGEST_BYTES], size, tone, True]

    def _render(self, key: tuple[str, int, Tone, bool]) -> Surface:
        text, size, tone, outlined = key
        face = self._face(text, size, tone)
        if not outlined:
            return face
        surface = Surface((face.width + 2, face.height + 2), pygame.SRCALPHA)
        edge = face.copy()
        edge.fill((0, 0, 0), special_flags=pygame.BLEND_RGB_MULT)
        edge.fill(theme.INK, special_flags=pygame.BLEND_RGB_ADD)
        surface.fblits([*((edge, at) for at in _AROUND), (face, (1, 1))])
        return surface

    def _face(self, text: str, size: int, tone: Tone) -> Surface:
        # A font that was kept would not survive `pygame.quit`.
        pygame.font.init()
        font = Font(None, size * _OVERSAMPLING)
        try:
            large = font.render(plain(text, _LONGEST_BYTES), True, tone)
        except pygame.error:  # nothing in it has any width
            large = Surface((0, font.get_height()), pygame.SRCALPHA)
        width, height = (-(-side // _OVERSAMPLING) for side in large.size)
        padded = Surface((width * _OVERSAMPLING, height * _OVERSAMPLING), pygame.SRCALPHA)
        padded.fill((*tone, 0))
        padded.blit(large, (0, 0), special_flags=pygame.BLEND_RGBA_MAX)
        return pygame.transform.smoothscale(padded, (width, height)) if width else padded
