"""The interface's colours, which come from the bundled art's palette, and its one shape."""

import pygame
from pygame import Surface

Tone = tuple[int, int, int]

INK = (20, 16, 30)
PAPER = (250, 242, 222)
MUTED = (176, 176, 196)
DISABLED = (116, 116, 138)
GOLD = (252, 216, 80)
GREEN = (98, 204, 112)
RED = (236, 84, 72)
ICE = (124, 212, 240)
SNAP = (184, 132, 236)
HOLD = (128, 44, 52)
TARGET = (255, 110, 84)

# Behind a bar or a key; under a thing or a button; a key's face or a chosen row.
WELL, SLOT, RAISED = (8, 8, 18), (40, 40, 62), (66, 66, 94)

_FAINT_PANEL = (16, 16, 30, 130)
_PANEL, _RIM = (18, 18, 32), (62, 60, 70)


def panel(width: int, height: int, *, rim: Tone | None = None, faint: bool = False) -> Surface:
    """A dark card. The world shows through a `faint` one."""
    surface = Surface((max(width, 1), max(height, 1)), pygame.SRCALPHA)
    pygame.draw.rect(
        surface, _FAINT_PANEL if faint else _PANEL, surface.get_rect(), border_radius=6
    )
    if not faint:
        pygame.draw.rect(surface, rim or _RIM, surface.get_rect(), 1, border_radius=6)
    return surface


def health_tone(per_cent: int) -> Tone:
    """From green to red."""
    return GREEN if per_cent > 50 else GOLD if per_cent > 25 else RED
