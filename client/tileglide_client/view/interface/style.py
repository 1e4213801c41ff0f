"""What every card is made of: sizes that follow the window, text, key caps and panels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.view import theme
from tileglide_client.view.text.lettering import Lettering, width_of, wrapped
from tileglide_client.view.theme import Tone

# Sizes are given for this window, and scaled in quarters for others.
_USUAL_WINDOW = (1280, 720)
# Text that is any smaller cannot be read.
_LEAST_SCALE = 0.75

SMALL, TEXT, LARGE, TITLE = 18, 20, 24, 32
PAD = 10


class Hotspot(NamedTuple):
    """A part of a card that answers to the pointer."""

    area: Rect
    button: str = ""  # what a click on it presses
    tip: str = ""  # what hovering over it says


class Card(NamedTuple):
    """A finished part of the interface."""

    surface: Surface
    hotspots: tuple[Hotspot, ...] = ()
    is_solid: bool = True  # whether even its bare parts keep a click from the world


def scale_for(window: tuple[int, int]) -> float:
    """How much larger than usual the interface is in a window."""
    fit = min(side / usual for side, usual in zip(window, _USUAL_WINDOW, strict=True))
    return max(int(fit * 4) / 4, _LEAST_SCALE)


@dataclass(frozen=True)
class Style:
    """Lengths and text sizes go in as for the usual window. Widths to fit are in real pixels."""

    scale: float
    lettering: Lettering = field(compare=False)

    @property
    def is_compact(self) -> bool:
        """Whether the window is so small that only what matters most is shown."""
        return self.scale < 1

    def px(self, length: float) -> int:
        """A length in real pixels."""
        return round(length * self.scale)

    def pitch(self, size: int = TEXT) -> int:
        """The distance between lines of text."""
        return self.px(size)

    def line(
        self, text: str, size: int = TEXT, tone: Tone = theme.PAPER, *, within: int | None = None
    ) -> Surface:
        """One line, cut short if it is wider than `within`."""
        text = text if within is None else wrapped(text, self.px(size), within)[0]
        return self.lettering.line(text, self.px(size), tone)

    def outlined(
        self, text: str, size: int = TEXT, tone: Tone = theme.PAPER, *, within: int | None = None
    ) -> Surface:
        """Like `line`, but readable on any background."""
        text = text if within is None else wrapped(text, self.px(size), within)[0]
        return self.lettering.outlined(text, self.px(size), tone)

    def paragraph(
        self, text: str, width: int, most_lines: int, size: int = TEXT, tone: Tone = theme.PAPER
    ) -> list[Surface]:
        """Lines that fit a width."""
        lines = wrapped(text, self.px(size), width, max(most_lines, 1))
        return [self.line(each, size, tone) for each in lines]

    def key_cap(self, label: str, *, lit: bool = False) -> Surface:
        """A key, as on a keyboard."""
        text = self.line(label, SMALL - 1, theme.INK if lit else theme.PAPER, within=self.px(150))
        side = self.px(18)
        cap = Surface((max(text.width + self.px(9), side), side), pygame.SRCALPHA)
        face = Rect(0, 0, cap.width, side - self.px(2))
        pygame.draw.rect(cap, theme.WELL, cap.get_rect(), border_radius=self.px(4))
        pygame.draw.rect(cap, theme.GOLD if lit else theme.RAISED, face, border_radius=self.px(4))
        cap.blit(text, text.get_rect(center=(face.centerx, face.centery + 1)))
        return cap

    def entry(self, surface: Surface, area: Rect, typed: str, hint: str) -> Rect:
        """Draws the end of a line being typed, with a caret. Returns where its Enter key is."""
        self.highlight(surface, area, theme.WELL)
        pad, size = self.px(6), self.px(TEXT)
        key = put(
            surface, self.key_cap("Enter", lit=True), midright=(area.right - pad, area.centery)
        )
        field = Surface((max(key.left - area.left - 2 * pad, 1), area.height), pygame.SRCALPHA)
        width, middle = round(width_of(typed, size)), area.height // 2
        left = min(0, field.width - width - self.px(4))
        text = self.line(typed) if typed else self.line(hint, tone=theme.MUTED)
        put(field, text, midleft=(left if typed else self.px(4), middle))
        field.fill(
            theme.GOLD, (left + width + bool(typed), middle - size * 2 // 5, 2, size * 4 // 5)
        )
        surface.blit(field, area.move(pad, 0))
        return key.inflate(pad, pad)

    def cross(self, surface: Surface, area: Rect) -> None:
        """Draws the mark that closes a card."""
        mark = Rect(area.center, (0, 0)).inflate(self.px(10), self.px(10))
        for ends in ((mark.topleft, mark.bottomright), (mark.topright, mark.bottomleft)):
            pygame.draw.aaline(surface, theme.MUTED, *ends, self.px(2))

    def highlight(self, surface: Surface, area: Rect, tone: Tone = theme.RAISED) -> None:
        """Fills a rounded rectangle."""
        pygame.draw.rect(surface, tone, area, border_radius=self.px(4))


def put(surface: Surface, piece: Surface, **anchor: tuple[int, int]) -> Rect:
    """Blits a piece by one of a rectangle's points, such as `midleft`."""
    area = piece.get_rect(**anchor)
    surface.blit(piece, area)
    return area
