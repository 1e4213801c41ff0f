"""Draws the cards over the world, and remembers where, so that a pixel can name a button."""

import pygame
from pygame import Rect, Surface

from tileglide_client.input.menu import Choice
from tileglide_client.view import theme
from tileglide_client.view.interface import cards
from tileglide_client.view.interface.chart import Chart
from tileglide_client.view.interface.layout import Layout, Memory, Placed, Squeeze, Surroundings
from tileglide_client.view.interface.style import PAD, SMALL, Hotspot, Style, scale_for
from tileglide_client.view.lens import Pixel
from tileglide_client.view.netgraph import Netgraph
from tileglide_client.view.overlay import Overlay
from tileglide_client.view.picture import Picture
from tileglide_client.view.text.lettering import Lettering
from tileglide_protocol.look import Tag
from tileglide_protocol.panels import PanelPlace

_MINIMAP, _COMPACT_MINIMAP = (184, 100), (128, 64)
_LARGEST_REGION_MAP = (960, 540)
# A smaller window shows only the world.
_LEAST_WINDOW = (160, 120)
# Under a fixed camera the hero can walk behind a card, which then has this opacity.
_SEE_THROUGH = 100
_OVER_THE_HERO = ("region", "help", "console", "curtain", "menu", "form", "note", "netgraph")


class Interface:
    """Draws an overlay, with or without a world under it."""

    def __init__(self, lettering: Lettering) -> None:
        self._style, self._netgraph = Style(1, lettering), Netgraph(lettering)
        self._chart: Chart | None = None
        self._memory = Memory()
        self._laid_out_for: object = None
        self._hero: Rect | None = None
        self._hero_for: object = None
        self.revision = 0
        """Goes up when the player scrolls or turns a page, so that the view draws again."""
        self.placed: list[Placed] = []
        """The cards of the last frame, back to front."""
        self.crowded_out: frozenset[str] = frozenset()
        """The panels that the last frame could not show whole."""
        self.typing_rect: Rect | None = None
        """Where the last frame drew the line being typed."""

    @property
    def settled(self) -> bool:
        """Whether the same frame would look the same a moment later."""
        return self._chart is None or self._chart.settled

    def forget_art(self) -> None:
        """Makes the maps take their colours afresh."""
        self._chart = None

    def hotspot_at(self, pixel: Pixel) -> Hotspot | None:
        """What the last frame drew of the interface at a pixel. None where the world shows."""
        for _, card, area in reversed(self.placed):
            if area.collidepoint(pixel):
                spots = (each._replace(area=each.area.move(area.topleft)) for each in card.hotspots)
                spot = next((each for each in spots if each.area.collidepoint(pixel)), None)
                if spot or card.is_solid:
                    return spot or Hotspot(Rect())
        return None

    def scroll(self, pixel: Pixel, pages: float) -> bool:
        """Scrolls the panel at a pixel. Returns whether there is one."""
        under = (each for each in reversed(self.placed) if each.area.collidepoint(pixel))
        slot = next((each.slot for each in under if each.card.is_solid), "")
        if scrolling := self._memory.scrolling.get(slot):
            scrolling.offset_px += round(pages * scrolling.page_px)
            self.revision += 1
        return scrolling is not None

    def turn_action_page(self) -> None:
        """Shows the next of the game's actions, if they do not all fit."""
        self._memory.action_page += 1
        self.revision += 1

    def draw(
        self, surface: Surface, picture: Picture | None, overlay: Overlay, trouble: str
    ) -> None:
        """Draws every card that is due. `trouble` is a message of the view's own."""
        if surface.width < _LEAST_WINDOW[0] or surface.height < _LEAST_WINDOW[1]:
            self.placed, self._laid_out_for = [], None
            return
        if self._style.scale != (scale := scale_for(surface.size)):
            self._style = Style(scale, self._style.lettering)
        room = surface.get_rect().inflate([-2 * self._style.px(PAD)] * 2)
        live = self._live_pictures(room, picture, overlay)
        hero = picture.hero_box() if picture else None
        is_still = picture is None or picture.camera.holds_hero
        sizes = {slot: each.size for slot, each in live.items()}
        around = Surroundings(room, self._kept_clear(picture, overlay, hero), is_still, sizes)
        shown = picture and (_card_values(picture), picture.sprites)
        if self._laid_out_for != (
            state := (around, shown, overlay.cards(), trouble, self.revision)
        ):
            self._lay_out(around, picture, overlay, trouble)
            self._laid_out_for = state
        blits = [(live.get(slot, card.surface), area) for slot, card, area in self.placed]
        for at in self._in_the_way(picture, overlay, hero) if picture and not is_still else ():
            blits[at] = blits[at][0].copy(), blits[at][1]
            blits[at][0].set_alpha(_SEE_THROUGH)
        surface.fblits(blits)
        if overlay.pointer is not None:
            self._draw_hover(surface, room, overlay.pointer)

    def _in_the_way(self, picture: Picture, overlay: Overlay, hero: Rect | None) -> list[int]:
        """The cards that hide the hero, and those with nothing to click that hide a foe.

        The panel that has the keys is being read, so it is never one of them.
        """
        crowd = picture.crowd
        foes = (
            crowd.bodies.blit_at(at) for at in (crowd.tags & int(Tag.FOE)).nonzero()[0].tolist()
        )
        middles = [
            Rect(surface.get_rect(topleft=corner).center, (1, 1)) for surface, corner in foes
        ]
        return [
            at
            for at, (slot, card, area) in enumerate(self.placed)
            if not slot.startswith(_OVER_THE_HERO)
            and slot != f"panel:{overlay.panels.focused}"
            and (
                (hero and area.colliderect(hero))
                or (not card.hotspots and area.collidelist(middles) >= 0)
            )
        ]

    def _kept_clear(
        self, picture: Picture | None, overlay: Overlay, hero: Rect | None
    ) -> Rect | None:
        """The hero's box. Under a fixed camera, where it was as a banner or a menu opened."""
        is_fixed = picture and not picture.camera.holds_hero
        state = is_fixed and (
            overlay.panels.focused,
            picture and (picture.camera.window.size, picture.frame.place),
            picture and any(each.place is PanelPlace.BANNER for each in picture.frame.panels),
            bool(hero),
        )
        if not is_fixed or state != self._hero_for:
            self._hero, self._hero_for = hero, state
        return self._hero

    def _lay_out(
        self, around: Surroundings, picture: Picture | None, overlay: Overlay, trouble: str
    ) -> None:
        memory = self._memory

        def arrange(squeeze: Squeeze, *, has_more: bool) -> Layout:
            layout = Layout(self._style, memory, around, overlay, squeeze, has_more=has_more)
            return layout.arrange(picture, trouble)

        for squeeze in Squeeze:
            if not (layout := arrange(squeeze, has_more=False)).is_focus_cramped:
                break
        if layout.left_out:
            layout = arrange(squeeze, has_more=True)
        self.placed, self.typing_rect = layout.placed, layout.typing_rect
        self.crowded_out = frozenset(layout.left_out | layout.scrolled)
        slots = {each.slot for each in layout.placed}
        memory.cards = {slot: each for slot, each in memory.cards.items() if slot in slots}
        memory.scrolling = {slot: each for slot, each in memory.scrolling.items() if slot in slots}

    def _live_pictures(
        self, room: Rect, picture: Picture | None, overlay: Overlay
    ) -> dict[str, Surface]:
        """The maps and the netgraph, which change too often to be laid out again each time."""
        style, live = self._style, {}
        if overlay.shows(Choice.NETGRAPH):
            live["netgraph"] = self._netgraph.render(overlay.diagnostics)
        # A camera that shows the whole room needs no minimap.
        has_minimap = picture and not overlay.bare and not picture.camera.shows_room
        if picture is None or not (has_minimap or overlay.shows(Choice.REGION_MAP)):
            self._chart = None
            return live
        if self._chart is None or self._chart.scenery is not picture.frame.scenery:
            self._chart = Chart(picture.frame)
        if has_minimap:
            width, height = map(style.px, _COMPACT_MINIMAP if style.is_compact else _MINIMAP)
            live["minimap"] = self._chart.minimap(picture, (width, height), style.scale)
        if overlay.shows(Choice.REGION_MAP):
            width, height = map(style.px, _LARGEST_REGION_MAP)
            size = min(room.w * 3 // 4, width), min(room.h * 2 // 3, height)
            live["region"] = self._chart.region_map(picture, size)
        return live

    def _draw_hover(self, surface: Surface, room: Rect, pointer: Pixel) -> None:
        spot = self.hotspot_at(pointer)
        if spot and spot.button and not spot.button.startswith(("seek", "scroll")):
            pygame.draw.rect(surface, theme.GOLD, spot.area, 1, self._style.px(4))
        if spot and spot.tip:
            values = spot.tip, SMALL, theme.PAPER, room.size
            tip = self._memory.card("tip", self._style, cards.banner, *values).surface
            surface.blit(tip, tip.get_rect(midtop=spot.area.midbottom).clamp(room))


def _card_values(picture: Picture) -> object:
    """All of a frame that the cards depend on."""
    frame = picture.frame
    return frame.hud, frame.panels, frame.hero_state, frame.notice, frame.place
