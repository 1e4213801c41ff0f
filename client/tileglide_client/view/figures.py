"""Places actors on screen, with what lies under and around them: shadows, glows, an outline."""

from math import inf
from typing import NamedTuple

import pygame
from pygame import Rect, Surface

from tileglide_client.presentation.frame import Actor, Effect, EffectKind, Frame, Identity
from tileglide_client.view import theme
from tileglide_client.view.cache import Cache
from tileglide_client.view.camera import Camera
from tileglide_client.view.cutaway import Cutaway, nearest_tile
from tileglide_client.view.lens import Lens
from tileglide_client.view.order import Key
from tileglide_client.view.shades import (
    FULL,
    HOT_WASH,
    PLAIN,
    RED_WASH,
    WHITE_WASH,
    radial,
    shade,
    wash,
)
from tileglide_client.view.sprites import Art, Sprites, Subject, art_bytes
from tileglide_client.view.standing import Blit
from tileglide_client.view.vicinity import Vicinity
from tileglide_protocol.grid import DIRECTIONS, on_screen
from tileglide_protocol.manifest import ClipKind, Manifest
from tileglide_protocol.records import Status, SubLayer

_SHADOW = (16, 18, 48, 84)
# Half the width of a shadow, in a figure's pixels, for each tile that it is wide.
_SHADOW_RADII = {SubLayer.ITEM: 4, SubLayer.ACTOR: 7, SubLayer.FLYING: 3}
_GLOW_RADIUS = 17
# Bounds a shadow or a glow, whatever a manifest says of its figures' scale.
_LARGEST_HALO_PX = 384
_HALO_CACHE_BYTES = 16 * 2**20
# A figure is never so dark that it cannot be told from the floor.
_LEAST_LIGHT = 96
# A hidden hero is a pale blue shape, with a trace of its features.
_GHOST_LIGHT, _GHOST_WASH = 72, (120, 175, 225)
# Room beyond the window for labels, in a figure's pixels.
_LABEL_ROOM = 48
# The share of a damage effect for which its victim flashes: about 120 ms.
_FLASH = 0.15
# The shares of a kill in which the body falls, and after which it fades.
_FALLING, _FADING = 0.3, 0.4
# Half the width of the ring under a wind-up, in a figure's pixels for each tile that it is wide.
_WIND_UP_RADIUS = 16
_WIND_UP_STAGES = 12


class Placed(NamedTuple):
    """An actor on screen."""

    key: Key
    actor: Actor
    subject: Subject
    x: int  # its foot point
    y: int
    body: Blit
    shadow: Blit


class FigurePlacer:
    """The actors of one region."""

    def __init__(self, manifest: Manifest, lens: Lens, sprites: Sprites) -> None:
        self._manifest, self._lens, self._sprites = manifest, lens, sprites
        self._facings = [on_screen(direction, manifest.projection) for direction in DIRECTIONS]
        self.glowing = {n for n, figure in enumerate(manifest.figures) if figure.glow.alpha}
        lit, own = [shade(max(light, _LEAST_LIGHT)) for light in range(256)], [PLAIN] * 256
        self._shades = [own if figure.glow.alpha else lit for figure in manifest.figures]
        tallest = max(figure.stature_px for figure in manifest.figures)
        self._room = 2 * (tallest + _LABEL_ROOM) * lens.figure_zoom
        self._shadows = Cache(self._make_shadow, art_bytes, _HALO_CACHE_BYTES)
        self._glows = Cache(self._make_glow, art_bytes, _HALO_CACHE_BYTES)
        self._rings = Cache(self._make_ring, art_bytes, _HALO_CACHE_BYTES)
        self._outlines = Cache(self._make_outline, art_bytes, _HALO_CACHE_BYTES)

    def place(
        self, frame: Frame, camera: Camera, vicinity: Vicinity, cutaway: Cutaway
    ) -> list[Placed]:
        """The actors that show, in no order."""
        tints, key_of, platforms = self._sprites.tints, vicinity.order.of_actor, vicinity.platforms
        near = Rect((0, 0), camera.window.size).inflate(self._room, self._room).collidepoint
        facings, shades, shadows, foot_of = (
            self._facings,
            self._shades,
            self._shadows,
            camera.foot_of,
        )
        ceiling = cutaway.depth if cutaway.columns else inf
        placed = []
        dying, washes = self._dying(frame), _washes(frame)
        for actor in frame.actors + dying:
            x, y = foot_of(actor)
            if not near(x, y) or (actor.z > ceiling and cutaway.hides(*nearest_tile(actor))):
                continue
            look = actor.look
            subject = look.figure, actor.clip, facings[actor.facing], actor.frame
            art, dx, dy = tints[
                subject, shades[look.figure][actor.light] + washes.get(actor.identity, 0)
            ]
            body = art, (x + dx, y + dy)
            art, dx, dy = shadows[look.sub_layer, look.size]
            shadow = art, (x + dx, y + dy)
            # A named tuple's own constructor takes three times as long.
            fields = key_of(actor, platforms), actor, subject, x, y, body, shadow
            placed.append(tuple.__new__(Placed, fields))
        return placed

    def backing(self, placed: Placed, target_id: int, wind_up: float | None) -> list[Blit]:
        """What goes right behind an actor's body."""
        arts = []
        if wind_up is not None:
            arts.append(self._rings[placed.actor.look.size, round(wind_up * _WIND_UP_STAGES)])
        if (figure := placed.actor.look.figure) in self.glowing:
            arts.append(self._glows[figure])
        if placed.actor.identity.entity_id == target_id:
            arts.append(self._outlines[placed.subject])
        return [(surface, (placed.x + dx, placed.y + dy)) for surface, dx, dy in arts]

    def ghost(self, placed: Placed, opacity: int) -> Blit:
        """An actor's body, seen through something. In its own colours it would seem in front."""
        surface = self._sprites.tints[placed.subject, shade(_GHOST_LIGHT, opacity=opacity)].surface
        surface = surface.copy()
        surface.fill(_GHOST_WASH, special_flags=pygame.BLEND_RGB_ADD)
        return surface, placed.body[1]

    def _dying(self, frame: Frame) -> tuple[Actor, ...]:
        """The bodies of those who are gone, which fall if they have not yet."""
        return tuple(self._body(each) for each in frame.effects if each.kind is EffectKind.KILL)

    def _body(self, kill: Effect) -> Actor:
        actor = kill.actor
        clips = self._manifest.figures[actor.look.figure].clips
        last = next((clip.frames - 1 for clip in clips if clip.kind is ClipKind.FALLEN), 0)
        reached = actor.frame if actor.clip is ClipKind.FALLEN else 0
        frame = min(reached + int(kill.progress / _FALLING * last), last)
        look = actor.look._replace(status=Status.FALLEN)
        return actor._replace(look=look, clip=ClipKind.FALLEN, frame=frame)

    def _make_ring(self, key: tuple[int, int]) -> Art:
        """A ring on the floor, which fills as a wind-up comes to its height."""
        size, stage = key
        width = min(round(2 * _WIND_UP_RADIUS * size * self._lens.figure_zoom), _LARGEST_HALO_PX)
        surface = Surface((width, width // 2), pygame.SRCALPHA)
        whole, empty = surface.get_rect(), 1 - stage / _WIND_UP_STAGES
        pygame.draw.ellipse(surface, (*theme.RED, 50), whole)
        pygame.draw.ellipse(
            surface, (*theme.RED, 130), whole.inflate(-width * empty, -width * empty / 2)
        )
        pygame.draw.ellipse(surface, theme.RED, whole, self._lens.mark_px)
        return Art(surface, -width // 2, -width // 4)

    def _make_shadow(self, kind: tuple[SubLayer, int]) -> Art:
        radius = _SHADOW_RADII[kind[0]] * kind[1]
        small = Surface((2 * radius, radius), pygame.SRCALPHA)
        pygame.draw.ellipse(small, _SHADOW, small.get_rect())
        zoom = min(self._lens.figure_zoom, _LARGEST_HALO_PX / small.width)
        surface = pygame.transform.scale_by(small, zoom)
        surface.set_alpha(255, pygame.RLEACCEL)
        return Art(surface, -surface.width // 2, -surface.height // 2)

    def _make_glow(self, number: int) -> Art:
        figure, zoom = self._manifest.figures[number], self._lens.figure_zoom
        side = min(round(2 * _GLOW_RADIUS * zoom), _LARGEST_HALO_PX)
        middle = round(figure.stature_px * zoom * 0.6)
        return Art(radial((side, side), figure.glow, 0), -side // 2, -side // 2 - middle)

    def _make_outline(self, subject: Subject) -> Art:
        art, width = self._sprites.cutout(subject), self._lens.mark_px
        shape = self._sprites.masks[subject].to_surface(setcolor=theme.TARGET, unsetcolor=(0,) * 4)
        surface = Surface((shape.width + 2 * width, shape.height + 2 * width), pygame.SRCALPHA)
        surface.fblits(
            [(shape, (x * width, y * width)) for x, y in ((0, 1), (2, 1), (1, 0), (1, 2))]
        )
        return Art(surface, art.dx - width, art.dy - width)


def _washes(frame: Frame) -> dict[Identity, int]:
    """What each effect adds to the shade of its actor's body. The newest wins."""
    washes = {}
    for kind, actor, progress, *_ in frame.effects:
        if kind is EffectKind.DAMAGE and progress < _FLASH:
            colour = RED_WASH if actor.identity == frame.hero.identity else WHITE_WASH
            washes[actor.identity] = wash(colour, 0.75)
        elif kind is EffectKind.WIND_UP:
            washes[actor.identity] = wash(HOT_WASH, 0.15 + progress * 0.35)
        elif kind is EffectKind.RETURN:
            washes[actor.identity] = wash(WHITE_WASH, 1 - progress)
        elif kind is EffectKind.KILL:  # opacity is a shade's lowest field
            washes[actor.identity] = -round(FULL * max(progress - _FADING, 0) / (1 - _FADING))
    return washes
