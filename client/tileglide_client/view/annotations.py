"""What is written over the world. Each mark takes its place from where its entity is drawn."""

import math

import pygame
from pygame import Rect, Surface

from tileglide_client.presentation.frame import Actor, Effect, EffectKind
from tileglide_client.view import theme
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_client.view.cutaway import nearest_tile
from tileglide_client.view.lens import Pixel
from tileglide_client.view.lettering import Lettering
from tileglide_client.view.picture import Picture
from tileglide_client.view.theme import Tone
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import STOREY, Tile
from tileglide_protocol.records import FULL_HEALTH, Status, SubLayer
from tileglide_protocol.steps import walkable

_CACHE_BYTES = 8 * 2**20
_FALLEN = int(Status.FALLEN)
# Five pixels square, a string for each row.
_ICONS = {
    Status.SLOWED: (theme.ICE, ("x x x", " xxx ", "xx xx", " xxx ", "x x x")),
    Status.HASTED: (theme.GREEN, ("x x  ", " x x ", "  x x", " x x ", "x x  ")),
    Status.CHARGING: (theme.GOLD, ("   xx", "  xx ", " xxxx", "  xx ", " xx  ")),
}
_SPARKS = 7

# A name, health, status, whether it is the target, and the size of a pixel.
_Label = tuple[str, int, int, bool, int]


class Annotations:
    """Names, bars, icons, effects and debug marks."""

    def __init__(self, lettering: Lettering) -> None:
        self._lettering = lettering
        self._labels = Cache(self._make_label, surface_bytes, _CACHE_BYTES)

    def labels(self, surface: Surface, picture: Picture) -> None:
        """Draws a label over each actor that has something to say."""
        unit, frame, blits = _unit(picture), picture.frame, []
        target_id, figures = frame.hero_state.target_id, frame.manifest.figures
        for placed in picture.actors:
            actor = placed.actor
            look, targeted = actor.look, actor.identity[0] == target_id
            if look.health == FULL_HEALTH and not (look.name or look.status or targeted):
                continue
            if look.status & _FALLEN or look.sub_layer is not SubLayer.ACTOR:
                continue
            name = "" if actor.identity == frame.hero.identity else look.name
            label = self._labels[name, look.health, look.status, targeted, unit]
            head = placed.y - round(figures[look.figure].stature_px * picture.lens.figure_zoom)
            blits.append((label, (placed.x - label.width // 2, head - label.height - unit)))
        surface.fblits(blits)

    def effects(self, surface: Surface, picture: Picture) -> None:
        """Draws damage, kills and impacts."""
        for effect in picture.frame.effects:
            if effect.kind not in (EffectKind.DAMAGE, EffectKind.KILL, EffectKind.IMPACT):
                continue
            if picture.landscape.cutaway.hides(*nearest_tile(effect.actor)):
                continue
            x, y = picture.camera.foot_of(effect.actor)
            figure = picture.frame.manifest.figures[effect.actor.look.figure]
            stature = figure.stature_px * picture.lens.figure_zoom
            if effect.kind is not EffectKind.DAMAGE:
                tone = figure.glow[:3] if figure.glow.alpha else theme.PAPER
                _sparks(surface, (x, round(y - stature * 0.6)), effect, tone, _unit(picture))
            if effect.kind is not EffectKind.IMPACT:
                self._rising_text(surface, (x, round(y - stature)), effect, picture)

    def _rising_text(self, surface: Surface, head: Pixel, effect: Effect, picture: Picture) -> None:
        unit = _unit(picture)
        if effect.kind is EffectKind.KILL:
            text, lift = self._lettering.outlined("defeated", 12 + 4 * unit), -6
        else:
            own = effect.actor.identity == picture.frame.hero.identity
            tone = theme.RED if own else theme.GOLD
            text, lift = self._lettering.outlined(f"-{effect.damage}", 12 + 7 * unit, tone), 5
        rise = round(unit * (lift + 14 * (1 - (1 - effect.progress) ** 3)))
        if (opacity := 4 * (1 - effect.progress)) < 1:
            text = text.copy()
            text.set_alpha(round(255 * opacity))
        surface.blit(text, text.get_rect(midbottom=(head[0], head[1] - rise)))

    def _make_label(self, key: _Label) -> Surface:
        name, health, status, targeted, unit = key
        rows = []
        if icons := [_icon(*icon, unit) for flag, icon in _ICONS.items() if status & flag]:
            rows.append(
                Surface((sum(icon.width for icon in icons), icons[0].height), pygame.SRCALPHA)
            )
            rows[0].fblits([(icon, (at * icon.width, 0)) for at, icon in enumerate(icons)])
        if name:
            tone = theme.TARGET if targeted else theme.PAPER
            rows.append(self._lettering.outlined(name, 12 + 3 * unit, tone))
        if targeted or health < FULL_HEALTH:
            rows.append(_bar(health, unit, targeted=targeted))
        size = max((row.width for row in rows), default=0), sum(row.height for row in rows)
        label, top = Surface(size, pygame.SRCALPHA), 0
        for row in rows:
            top = label.blit(row, ((size[0] - row.width) // 2, top)).bottom
        label.set_alpha(255, pygame.RLEACCEL)
        return label


def draw_server_tiles(surface: Surface, picture: Picture) -> None:
    """Outlines each entity's newest committed tile, and joins it to a box around its figure."""
    for placed in picture.actors:
        actor = placed.actor
        tone = theme.GOLD if actor.identity == picture.frame.hero.identity else theme.ICE
        for tile in _parts(actor):
            _outline_tile(surface, picture, tile, tone, _unit(picture))
        spread = (actor.look.size - 1) / 2
        x, y = _floor_of(picture, actor.tile)
        dx, dy = picture.lens.project(spread, spread)
        pygame.draw.line(surface, tone, (placed.x, placed.y), (x + dx, y + dy))
        pygame.draw.rect(surface, tone, placed.body[0].get_rect(topleft=placed.body[1]), 1)


def draw_hover(surface: Surface, picture: Picture, pointer: Pixel) -> None:
    """Shows what a click would choose."""
    match picture.pick(*pointer):
        case WalkTo(tile) if (cell := picture.frame.scenery.cells.get(tile)) and walkable(cell):
            _outline_tile(surface, picture, tile, theme.PAPER, 1)
        case Target(entity_id):
            placed = next(each for each in picture.actors if each.actor.identity[0] == entity_id)
            ring = Rect(placed.x, placed.y, 0, 0)
            width = 11 * _unit(picture) * placed.actor.look.size
            pygame.draw.ellipse(surface, theme.TARGET, ring.inflate(2 * width, width), 1)


def _unit(picture: Picture) -> int:
    """The size of a label's pixels: that of a figure's, within what stays readable."""
    return min(max(round(picture.lens.figure_zoom), 1), 4)


def _parts(actor: Actor) -> list[Tile]:
    x, y, depth = actor.tile
    return [Tile(x + dx, y + dy, depth) for dx, dy in actor.look.part_offsets()]


def _floor_of(picture: Picture, tile: Tile) -> Pixel:
    cell = picture.frame.scenery.cells.get(tile)
    x, y = picture.lens.pixel(tile.x, tile.y, tile.depth + (cell.height / STOREY if cell else 0))
    return x + picture.camera.shift[0], y + picture.camera.shift[1]


def _outline_tile(surface: Surface, picture: Picture, tile: Tile, tone: Tone, width: int) -> None:
    x, y = _floor_of(picture, tile)
    corners = [(x + dx, y + dy) for dx, dy in picture.lens.outline()]
    pygame.draw.lines(surface, tone, True, corners, width)


def _sparks(surface: Surface, centre: Pixel, effect: Effect, tone: Tone, unit: int) -> None:
    reach = unit * (3 + (18 if effect.kind is EffectKind.KILL else 9) * math.sqrt(effect.progress))
    side = math.ceil(unit * 2.5 * (1 - effect.progress))
    for spark in range(_SPARKS):
        angle = math.tau * spark / _SPARKS + effect.actor.identity.entity_id
        x, y = centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle) * 0.7
        pygame.draw.rect(surface, tone, (x - side / 2, y - side / 2, side, side))


def _bar(health: int, unit: int, *, targeted: bool) -> Surface:
    width, height, rim = (24 if targeted else 16) * unit, 2 * unit, 1 + targeted
    bar = Surface((width + 2 * rim, height + 2 * rim))
    bar.fill(theme.TARGET)
    bar.fill(theme.INK, (rim - 1, rim - 1, width + 2, height + 2))
    bar.fill(theme.health_tone(health), (rim, rim, math.ceil(width * health / FULL_HEALTH), height))
    return bar


def _icon(tone: Tone, rows: tuple[str, ...], unit: int) -> Surface:
    icon = Surface((7 * unit + 2, 7 * unit + 1), pygame.SRCALPHA)
    pygame.draw.rect(icon, theme.INK, (1, 0, 7 * unit, 7 * unit), border_radius=unit + 1)
    for y, row in enumerate(rows, 1):
        for x, mark in enumerate(row, 1):
            if mark != " ":
                icon.fill(tone, (1 + x * unit, y * unit, unit, unit))
    return icon
