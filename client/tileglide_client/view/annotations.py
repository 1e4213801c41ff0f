"""What is written over the world. Each mark takes its place from where its entity is drawn."""

import math

import pygame
from pygame import Rect, Surface

from tileglide_client.presentation.frame import Actor
from tileglide_client.view import theme
from tileglide_client.view.cache import Cache, surface_bytes
from tileglide_client.view.lens import Pixel
from tileglide_client.view.picture import Picture
from tileglide_client.view.text.lettering import Lettering
from tileglide_client.view.theme import Tone
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import STOREY, Tile
from tileglide_protocol.look import BADGE_SIDE, FULL_HEALTH, Badge, Look, SubLayer
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.steps import walkable

_CACHE_BYTES = 8 * 2**20
# A name that would hide the hero is drawn this faintly.
_OVER_THE_HERO_OPACITY = 90

# A name, health, badges, whether it is the target, and the size of a pixel.
_Label = tuple[str, int, tuple[Badge, ...], bool, int]


def has_label(look: Look) -> bool:
    """Whether anything is written over an entity with this look."""
    has_words = look.health < FULL_HEALTH or look.name or look.badges
    return bool(has_words) and look.sub_layer is not SubLayer.FLYING


class Annotations:
    """Names, health bars and badges."""

    def __init__(self, lettering: Lettering) -> None:
        self._lettering = lettering
        self._labels = Cache(self._make_label, surface_bytes, _CACHE_BYTES)

    def labels(self, surface: Surface, picture: Picture) -> dict[int, int]:
        """Draws a label over each actor that needs one. Returns their heights, by entity ID."""
        frame, crowd, unit = picture.frame, picture.crowd, picture.lens.mark_px
        target_id, figures = frame.hero_state.target_id, frame.manifest.figures
        xs, ys, blits, heights = crowd.xs.tolist(), crowd.ys.tolist(), [], {}
        ids = crowd.ids.tolist()  # 0 for a body that is fading away
        hero = picture.hero_box()
        for at in crowd.has_label.nonzero()[0].tolist():
            identity, look = crowd.actors[at].identity, crowd.actors[at].look
            if not ids[at]:
                continue
            name = "" if identity == frame.hero.identity else look.name
            health, stature = look.health, figures[look.figure].stature_px
            if look.pose is ClipKind.FALLEN:
                health, stature = FULL_HEALTH, stature // 2
            label = self._labels[name, health, look.badges, identity[0] == target_id, unit]
            head = ys[at] - round(stature * picture.lens.figure_zoom)
            heights[identity[0]] = height = label.height
            corner = xs[at] - label.width // 2, head - height - unit
            if name and hero and label.get_rect(topleft=corner).collidepoint(hero.center):
                label = label.copy()
                label.set_alpha(_OVER_THE_HERO_OPACITY)
            blits.append((label, corner))
        surface.fblits(blits)
        return heights

    def _make_label(self, key: _Label) -> Surface:
        name, health, badges, targeted, unit = key
        rows = []
        if icons := [_badge(each, unit) for each in badges]:
            rows.append(
                Surface((sum(icon.width for icon in icons), icons[0].height), pygame.SRCALPHA)
            )
            rows[0].fblits([(icon, (at * icon.width, 0)) for at, icon in enumerate(icons)])
        if name:
            tone = theme.TARGET if targeted else theme.PAPER
            rows.append(self._lettering.outlined(name, 12 + 3 * unit, tone))
        if health < FULL_HEALTH:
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
            _outline_tile(surface, picture, tile, tone, picture.lens.mark_px)
        spread = (actor.look.size - 1) / 2
        x, y = _floor_of(picture, actor.tile)
        dx, dy = picture.lens.project(spread, spread)
        pygame.draw.line(surface, tone, (placed.x, placed.y), (x + dx, y + dy))
        pygame.draw.rect(surface, tone, placed.body[0].get_rect(topleft=placed.body[1]), 1)


def draw_destination(surface: Surface, picture: Picture, tile: Tile) -> None:
    """Marks where a click is taking the hero."""
    (x, y), unit = _floor_of(picture, tile), picture.lens.mark_px
    corners = [(x + dx, y + dy) for dx, dy in picture.lens.outline(0.7)]
    point = (x, y), (x - 3 * unit, y - 5 * unit), (x + 3 * unit, y - 5 * unit)
    pygame.draw.lines(surface, theme.INK, True, [(a, b + 1) for a, b in corners], unit + 1)
    pygame.draw.lines(surface, theme.GOLD, True, corners, unit + 1)
    pygame.draw.polygon(surface, theme.GOLD, point)
    pygame.draw.polygon(surface, theme.INK, point, 1)


def draw_hover(surface: Surface, picture: Picture, pointer: Pixel) -> None:
    """Shows what a click would choose."""
    match picture.pick(*pointer):
        case WalkTo(tile) if cell := picture.frame.scenery.cells.get(tile):
            _outline_tile(
                surface, picture, tile, theme.PAPER if walkable(cell) else theme.DISABLED, 1
            )
        case Target(entity_id) if (at := picture.crowd.find(entity_id)) is not None:
            placed = picture.crowd.placed(at)
            ring = Rect(placed.x, placed.y, 0, 0)
            width = 11 * picture.lens.mark_px * placed.actor.look.size
            pygame.draw.ellipse(surface, theme.TARGET, ring.inflate(2 * width, width), 1)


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


def _bar(health: int, unit: int, *, targeted: bool) -> Surface:
    width, height, rim = (24 if targeted else 16) * unit, 2 * unit, 1 + targeted
    bar = Surface((width + 2 * rim, height + 2 * rim))
    bar.fill(theme.TARGET)
    bar.fill(theme.INK, (rim - 1, rim - 1, width + 2, height + 2))
    bar.fill(theme.health_tone(health), (rim, rim, math.ceil(width * health / FULL_HEALTH), height))
    return bar


def _badge(badge: Badge, unit: int) -> Surface:
    side = (BADGE_SIDE + 2) * unit
    plate = Surface((side + 2, side + 1), pygame.SRCALPHA)
    pygame.draw.rect(plate, theme.INK, (1, 0, side, side), border_radius=unit + 1)
    for x, y in badge.pixels():
        plate.fill(badge.colour[:3], (1 + (x + 1) * unit, (y + 1) * unit, unit, unit))
    return plate
