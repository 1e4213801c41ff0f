"""Lays out everything that is fixed to the window: the HUD, the maps, messages and the menu."""

import pygame
from pygame import Rect, Surface

from tileglide_client.input.menu import Choice
from tileglide_client.view import theme
from tileglide_client.view.cards import Cards
from tileglide_client.view.chart import Chart
from tileglide_client.view.lettering import Lettering
from tileglide_client.view.netgraph import Netgraph
from tileglide_client.view.overlay import Overlay
from tileglide_client.view.picture import Picture

_MARGIN = 10
_MINIMAP = (184, 100)
_TITLE_PX = 24
# A narrower window has no room for the minimap beside the other panels.
_LEAST_WIDTH_FOR_MINIMAP = 560
# In a narrower one, messages go under the hero's health and arrows rather than beside them.
_LEAST_WIDTH_FOR_ONE_ROW = 860
_VITALS_HEIGHT = 60
_LARGEST_REGION_MAP = (960, 540)


class Interface:
    """Draws an overlay, with or without a world under it."""

    def __init__(self, lettering: Lettering) -> None:
        self._lettering = lettering
        self._cards, self._netgraph = Cards(lettering), Netgraph(lettering)
        self._chart: Chart | None = None

    def forget_art(self) -> None:
        """Makes the maps take their colours afresh."""
        self._chart = None

    def draw(self, surface: Surface, picture: Picture | None, overlay: Overlay) -> None:
        """Draws every panel that is due."""
        cards, menu = self._cards, overlay.menu
        room = surface.get_rect().inflate(-2 * _MARGIN, -2 * _MARGIN)
        if min(room.size) < 4 * _MARGIN:
            return
        free = room.copy()
        if picture is not None and not overlay.bare:
            free = self._draw_hud(surface, room, picture, overlay)
        if picture is not None and overlay.shows(Choice.REGION_MAP):
            self._draw_region_map(surface, room, picture)
        if overlay.shows(Choice.NETGRAPH):
            graph = self._netgraph.render(overlay.diagnostics)
            surface.blit(graph, graph.get_rect(bottomleft=free.bottomleft))
        self._draw_messages(surface, room, picture, overlay)
        if overlay.console is not None:
            log = tuple(overlay.console_log)
            surface.blit(cards.kept("console", cards.console, overlay.console, log, room.w), room)
        if menu.is_open:
            surface.fill((110, 110, 130), special_flags=pygame.BLEND_RGB_MULT)
            card = cards.kept("menu", cards.menu, menu.selected, menu.switched_on)
            surface.blit(card, card.get_rect(center=room.center))

    def _draw_hud(self, surface: Surface, room: Rect, picture: Picture, overlay: Overlay) -> Rect:
        """Returns the room that is left above the key list."""
        cards, frame = self._cards, picture.frame
        vitals = frame.hero.look.health, frame.hero_state.arrows
        surface.blit(cards.kept("vitals", cards.vitals, *vitals), room)
        if room.width >= _LEAST_WIDTH_FOR_MINIMAP:
            chart = self._chart_of(picture).minimap(picture, _MINIMAP)
            card = cards.kept("minimap", self._frame_for, frame.place.name, chart.size)
            _draw_map(surface, card, card.get_rect(topright=room.topright), chart)
        keys = cards.kept("keys", cards.keys, overlay.menu.switched_on, overlay.net_name, room.w)
        top = surface.blit(keys, keys.get_rect(midbottom=room.midbottom)).top
        return Rect(room.topleft, (room.width, top - room.top - _MARGIN))

    def _draw_region_map(self, surface: Surface, room: Rect, picture: Picture) -> None:
        size = (
            min(room.w * 3 // 4, _LARGEST_REGION_MAP[0]),
            min(room.h * 2 // 3, _LARGEST_REGION_MAP[1]),
        )
        chart = self._chart_of(picture).region_map(picture, size)
        card = self._cards.kept("region", self._frame_for, picture.frame.place.name, size)
        _draw_map(surface, card, card.get_rect(center=room.center), chart)

    def _draw_messages(
        self, surface: Surface, room: Rect, picture: Picture | None, overlay: Overlay
    ) -> None:
        warn = picture is not None and not overlay.shows(Choice.INTERPOLATION) and not overlay.bare
        messages = {
            "caption": (overlay.caption, 26, theme.PAPER),
            "warning": ("Interpolation is off: press I" if warn else "", 24, theme.RED),
            "status": (overlay.status, 24, theme.GOLD),
            "notice": (
                picture.frame.notice if picture and not overlay.bare else "",
                22,
                theme.PAPER,
            ),
        }
        top = room.top if picture else room.centery - 2 * _MARGIN
        if picture and not overlay.bare and room.width < _LEAST_WIDTH_FOR_ONE_ROW:
            top += _VITALS_HEIGHT
        for slot, message in messages.items():
            if message[0]:
                card = self._cards.kept(slot, self._cards.banner, *message, room.width)
                top = surface.blit(card, card.get_rect(midtop=(room.centerx, top))).bottom + 4

    def _chart_of(self, picture: Picture) -> Chart:
        if self._chart is None or self._chart.scenery is not picture.frame.scenery:
            self._chart = Chart(picture.frame)
        return self._chart

    def _frame_for(self, title: str, size: tuple[int, int]) -> Surface:
        card = theme.panel(size[0] + 8, size[1] + _TITLE_PX + 4)
        text = self._lettering.line(title, 19)
        card.blit(text, (max((card.width - text.width) // 2, 6), 6))
        return card


def _draw_map(surface: Surface, card: Surface, place: Rect, chart: Surface) -> None:
    surface.blit(card, place)
    surface.blit(chart, (place.x + 4, place.y + _TITLE_PX))
