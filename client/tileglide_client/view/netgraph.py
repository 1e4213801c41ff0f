"""Arrivals against the render time, over the last few seconds, and the client's own figures.

Time runs rightward. The line is how far the render time trails the server. Each bar is a snapshot,
as tall as it was late, standing on the one tick that a glide needs. A bar that reaches the line
leaves nothing to draw: a hold, in red. Snaps are violet, and the hero's stumbles blue.
"""

from bisect import bisect_left
from itertools import pairwise

import pygame
from pygame import Rect, Surface

from tileglide_client.diagnostics import RECENT_US, Diagnostics
from tileglide_client.view import theme
from tileglide_client.view.text.lettering import Lettering

_WIDTH, _PLOT_HEIGHT, _PAD, _ROW, _TEXT = 300, 72, 10, 15, 17
# The plot's height is a whole number of these, so that its scale seldom changes.
_SCALE_STEP_US = 200_000
# Figures that changed on every frame could not be read.
_FIGURES_EVERY_US = 250_000
_GRID = (70, 70, 96)


class Netgraph:
    """The panel."""

    def __init__(self, lettering: Lettering) -> None:
        self._lettering = lettering
        self._card: tuple[object, Surface] | None = None

    def render(self, diagnostics: Diagnostics) -> Surface:
        """The panel as of the last frame."""
        now_us = diagnostics.frames[-1].time_us if diagnostics.frames else 0
        period = now_us // _FIGURES_EVERY_US, id(diagnostics)
        if self._card is None or self._card[0] != period:
            self._card = period, self._write(_figures(diagnostics))
        surface = self._card[1].copy()
        if len(diagnostics.frames) > 1:
            self._plot(surface.subsurface(_PAD, _PAD, _WIDTH - 2 * _PAD, _PLOT_HEIGHT), diagnostics)
        return surface

    def _write(self, figures: list[tuple[str, str]]) -> Surface:
        top = _PLOT_HEIGHT + _PAD + 4
        card = theme.panel(_WIDTH, top + (len(figures) + 1) * _ROW + _PAD + 2)
        left = _PAD
        legend = ("delay", theme.GOLD), ("arrival", theme.GREEN), ("hold", theme.RED)
        for word, tone in (*legend, ("snap", theme.SNAP), ("stumble", theme.ICE)):
            left = card.blit(self._lettering.line(word, _TEXT - 2, tone), (left, top)).right + 12
        for row, (name, value) in enumerate(figures, 1):
            y = top + row * _ROW + 3
            card.blit(self._lettering.line(name, _TEXT, theme.MUTED), (_PAD, y))
            text = self._lettering.line(value, _TEXT)
            card.blit(text, text.get_rect(topright=(_WIDTH - _PAD, y)))
        return card

    def _plot(self, plot: Surface, diagnostics: Diagnostics) -> None:
        frames, (width, height) = diagnostics.frames, plot.size
        now_us = frames[-1].time_us
        top_us = (max(each.delay_us for each in frames) // _SCALE_STEP_US + 1) * _SCALE_STEP_US
        top_us = max(top_us, _SCALE_STEP_US)

        def across(time_us: int) -> int:
            return round(width - 1 - (now_us - time_us) * width / RECENT_US)

        def down(delay_us: float) -> int:
            return round((height - 1) * (1 - min(max(delay_us / top_us, 0), 1)))

        for before, sample in pairwise(frames):
            if sample.holding or sample.snapped:
                left = across(before.time_us)
                band = Rect(left, 0, max(across(sample.time_us) - left, 1), height)
                pygame.draw.rect(plot, theme.SNAP if sample.snapped else theme.HOLD, band)
            if sample.stumbled:
                pygame.draw.rect(plot, theme.ICE, (across(sample.time_us) - 2, 0, 3, height))
        pygame.draw.line(plot, _GRID, (0, height - 1), (width, height - 1))
        for time_us, needed_us in _needed_delays(diagnostics):
            pygame.draw.rect(plot, theme.GREEN, (across(time_us), down(needed_us), 2, height))
        some = [*frames][:: len(frames) // width + 1]
        line = [(across(each.time_us), down(each.delay_us)) for each in (*some, frames[-1])]
        pygame.draw.lines(plot, theme.GOLD, False, line, 2)
        plot.blit(self._lettering.outlined(f"{top_us // 1000} ms", _TEXT - 2, theme.MUTED), (0, 0))


def _needed_delays(diagnostics: Diagnostics) -> list[tuple[int, float]]:
    """For each arrival, the least delay at which the render time would not have waited for it."""
    frames, needed = list(diagnostics.frames), []
    for before, arrival in pairwise(diagnostics.arrivals):
        at = bisect_left(frames, arrival.time_us, key=lambda sample: sample.time_us)
        if 0 < at < len(frames) and arrival.tick > before.tick:
            sample = frames[at - 1]
            tick_us = (arrival.server_us - before.server_us) / (arrival.tick - before.tick)
            wanted_us = sample.time_us + (before.tick - sample.tick) * tick_us
            needed.append((arrival.time_us, sample.delay_us + arrival.time_us - wanted_us))
    return needed


def _figures(diagnostics: Diagnostics) -> list[tuple[str, str]]:
    frames, seconds = diagnostics.frames, max(diagnostics.elapsed_us, 1) / 1e6
    recent_s = min(seconds, RECENT_US / 1e6)
    since_us = frames[-1].time_us - recent_s * 1e6 if frames else 0
    sizes = [arrival.size for arrival in diagnostics.arrivals if arrival.time_us > since_us]
    mean_size = sum(sizes) / max(len(sizes), 1)
    work = diagnostics.traversal_us.recent, diagnostics.sort_us.recent
    timed = diagnostics.frame_work_us.count > 0  # not in virtual time
    fps = len(frames) / recent_s if len(frames) > 1 else 0
    return [
        ("Interpolation delay", f"{frames[-1].delay_us / 1000:.0f} ms" if frames else "-"),
        ("Packets", f"{mean_size:.0f} B, {len(sizes) / recent_s:.1f} a second"),
        ("Render entities", f"{diagnostics.entities}"),
        ("Underruns", f"{diagnostics.holds}"),
        ("Hero's stumbles", f"{diagnostics.stumbles.count}"),
        ("Snaps", f"{diagnostics.snaps.total()}"),
        *((f"   {reason.replace('_', ' ')}", f"{n}") for reason, n in diagnostics.snaps.items()),
        ("Traversal, sort", f"{work[0] / 1000:.2f} ms, {work[1] / 1000:.2f} ms" if timed else "-"),
        ("Drawn fps", f"{fps * diagnostics.drawn.recent:.0f} of {fps:.0f}"),
        ("Frame time", f"{diagnostics.frame_work_us.recent / 1000:.1f} ms" if timed else "-"),
    ]
