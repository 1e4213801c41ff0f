"""Places actors on screen, with what lies under and around them: shadows, glows, an outline."""

from contextlib import suppress
from itertools import chain
from operator import attrgetter, itemgetter

import numpy as np
import pygame
from pygame import Surface

from tileglide_client.presentation.frame import Actor, Effect, EffectKind, Frame, Identity
from tileglide_client.view import theme
from tileglide_client.view.annotations import has_label
from tileglide_client.view.art import Art, Subject, art_bytes, cel_number
from tileglide_client.view.cache import Cache
from tileglide_client.view.camera import Camera
from tileglide_client.view.cutaway import Cutaway, nearest_tile
from tileglide_client.view.draw_list import DrawList, Integers
from tileglide_client.view.lens import Lens
from tileglide_client.view.order import ActorKeys, Order, rank
from tileglide_client.view.outfits import Outfits, outfit_of
from tileglide_client.view.placed import PlacedActors
from tileglide_client.view.shades import (
    FULL,
    PLAIN,
    RED_WASH,
    WHITE_WASH,
    radial,
    shade,
    wash,
)
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.grid import DIRECTIONS, on_screen
from tileglide_protocol.limits import MAX_ENTITY_SIZE
from tileglide_protocol.look import Look, SubLayer
from tileglide_protocol.manifest import ClipKind, Colour, Manifest

_SHADOW = (16, 18, 48, 84)
# Half the width of a shadow, in a figure's pixels, for each tile that it is wide.
_SHADOW_RADII = {SubLayer.ITEM: 4, SubLayer.ACTOR: 7, SubLayer.FLYING: 3}
_SIZES = MAX_ENTITY_SIZE + 1
_GLOW_RADIUS = 17
# Bounds a shadow or a glow, whatever a manifest says of its figures' scale.
_LARGEST_HALO_PX = 384
_HALO_CACHE_BYTES = 16 * 2**20
# A figure is never so dark that it cannot be told from the floor.
_LEAST_LIGHT = 96
# Room beyond the window for labels, in a figure's pixels.
_LABEL_ROOM = 48
# The share of a damage effect for which its victim flashes: about 120 ms.
_FLASH = 0.15
# The shares of a kill in which the body falls, and after which it fades.
_FALLING, _FADING = 0.3, 0.4
# Half the width of an aura, in a figure's pixels for each tile that the figure is wide.
AURA_RADIUS = 16
_AURA_STAGES = 12
_TRAITS = attrgetter("figure", "sub_layer", "size", "tags")


class _LookColumns:
    """Actors' looks as arrays. Looks change only on a tick, so most frames use these again."""

    def __init__(self, looks: tuple[Look, ...], outfits: Outfits) -> None:
        self.looks = looks
        outfits.trim()
        self.outfits = np.fromiter(map(outfits.__getitem__, map(outfit_of, looks)), np.int64)
        numbers = np.fromiter(chain.from_iterable(map(_TRAITS, looks)), np.int64)
        self.figures, self.layers, self.sizes, self.tags = numbers.reshape(-1, 4).T
        self.spreads = (self.sizes - 1) / 2
        self.has_label = np.fromiter(map(has_label, looks), np.bool_)


class _Columns:
    """Actors as arrays. A loop over each would cost more than drawing them does."""

    def __init__(self, actors: tuple[Actor, ...]) -> None:
        self.identities, xs, ys, zs, _, _, _, self.looks, _, facings, clips, frames, lights = zip(
            *actors, strict=True
        )
        self.xs, self.ys, self.zs = np.fromiter(xs + ys + zs, np.float64).reshape(3, -1)
        self.ids = np.fromiter(map(itemgetter(0), self.identities), np.int64)
        # These are all under 256, and enums convert much sooner by way of bytes.
        small = np.frombuffer(bytes(facings + clips + frames + lights), np.uint8)
        self.facings, self.clips, self.frames, self.lights = small.astype(np.int64).reshape(4, -1)


class FigurePlacer:
    """The actors of one region."""

    def __init__(self, manifest: Manifest, lens: Lens, sprites: Sprites) -> None:
        self._manifest, self._lens, self._sprites = manifest, lens, sprites
        self._facings = np.array([on_screen(each, manifest.projection) for each in DIRECTIONS])
        self._glows_by_figure = np.array([bool(each.glow.alpha) for each in manifest.figures])
        self._shades = np.array([shade(max(light, _LEAST_LIGHT)) for light in range(256)])
        tallest = max(figure.stature_px for figure in manifest.figures)
        self._room = (tallest + _LABEL_ROOM) * lens.figure_zoom
        self._shadows = DrawList.of(
            [self._make_shadow(layer, size) for layer in SubLayer for size in range(_SIZES)]
        )
        self._looks: _LookColumns | None = None
        self._glows = Cache(self._make_glow, art_bytes, _HALO_CACHE_BYTES)
        self._rings = Cache(self._make_ring, art_bytes, _HALO_CACHE_BYTES)
        self._outlines = Cache(self._make_outline, art_bytes, _HALO_CACHE_BYTES)

    def place(self, frame: Frame, camera: Camera, order: Order, cutaway: Cutaway) -> PlacedActors:
        """The actors that show, back to front."""
        drawn = frame.actors + self._dying(frame)
        actors = drawn or (frame.hero,)  # the columns need an entry, which is then not shown
        each = _Columns(actors)
        if self._looks is None or self._looks.looks != each.looks:
            self._looks = _LookColumns(each.looks, self._sprites.outfits)
        looks = self._looks
        each.ids[len(frame.actors) :] = 0  # the ID of a body may be somebody else's by now
        across, down = camera.feet(each.xs, each.ys, each.zs, looks.spreads)
        keys = order.of_actors(each.xs, each.ys, each.zs, looks.spreads)
        glowing = self._glows_by_figure[looks.figures]
        shades = np.where(glowing, PLAIN, self._shades[each.lights])
        for identity, addition in _washes(frame).items():
            with suppress(ValueError):  # an effect may outlast its actor
                shades[each.identities.index(identity)] += addition

        width, height = camera.window.size
        shown = abs(across - width // 2) < width // 2 + self._room
        shown &= abs(down - height // 2) < height // 2 + self._room
        shown[len(drawn) :] = False
        if cutaway.columns:
            for at in np.flatnonzero(shown & (each.zs > cutaway.depth)).tolist():
                shown[at] = not cutaway.hides(*nearest_tile(actors[at]))
        chosen = np.lexsort((each.ids, looks.layers, keys.nearness, rank(*keys[:3])))
        chosen = chosen[shown[chosen]]

        across, down = across[chosen], down[chosen]
        cels = cel_number(looks.outfits, each.clips, self._facings[each.facings], each.frames)[
            chosen
        ]
        return PlacedActors(
            [actors[at] for at in chosen.tolist()],
            cels,
            ActorKeys._make(column[chosen] for column in keys),
            each.ids[chosen],
            across,
            down,
            DrawList.of(self._sprites.figure_tints(cels, shades[chosen]), across, down),
            self._shadows.take((looks.layers * _SIZES + looks.sizes)[chosen]).moved(across, down),
            each.zs[chosen] > order.lowest,
            glowing[chosen],
            looks.tags[chosen],
            looks.has_label[chosen],
        )

    def backings(
        self, frame: Frame, crowd: PlacedActors, turns: Integers
    ) -> list[tuple[DrawList, Integers]]:
        """What goes right behind some bodies, if anything, each with the turn of its body."""
        found: list[tuple[Art, int]] = []
        for kind, actor, progress, *_ in frame.effects:
            if (
                kind is EffectKind.WIND_UP
                and (at := crowd.find(actor.identity.entity_id)) is not None
            ):
                stage = round(progress * _AURA_STAGES)
                found.append((self._rings[actor.look.size, actor.look.aura, stage], at))
        for at in crowd.glowing.nonzero()[0].tolist():
            found.append((self._glows[crowd.actors[at].look.figure], at))
        if (
            frame.hero_state.target_id
            and (at := crowd.find(frame.hero_state.target_id)) is not None
        ):
            found.append((self._outlines[crowd.placed(at).subject], at))
        if not found:
            return []
        arts, places = [art for art, _ in found], [at for _, at in found]
        return [(DrawList.of(arts, crowd.xs[places], crowd.ys[places]), turns[places])]

    def _dying(self, frame: Frame) -> tuple[Actor, ...]:
        """The bodies of those who are gone, which fall if they have not yet."""
        return tuple(self._body(each) for each in frame.effects if each.kind is EffectKind.KILL)

    def _body(self, kill: Effect) -> Actor:
        actor = kill.actor
        clips = self._manifest.figures[actor.look.figure].clips
        last = next((clip.frames - 1 for clip in clips if clip.kind is ClipKind.FALLEN), 0)
        reached = actor.frame if actor.clip is ClipKind.FALLEN else 0
        frame = min(reached + int(kill.progress / _FALLING * last), last)
        look = actor.look._replace(pose=ClipKind.FALLEN, tags=0)
        return actor._replace(look=look, clip=ClipKind.FALLEN, frame=frame)

    def _make_ring(self, key: tuple[int, Colour, int]) -> Art:
        """An aura's ring on the floor, which fills as the aura comes to its height."""
        size, (red, green, blue, alpha), stage = key
        width = min(round(2 * AURA_RADIUS * size * self._lens.figure_zoom), _LARGEST_HALO_PX)
        surface = Surface((width, width // 2), pygame.SRCALPHA)
        whole, empty = surface.get_rect(), 1 - stage / _AURA_STAGES
        pygame.draw.ellipse(surface, (red, green, blue, alpha // 5), whole)
        pygame.draw.ellipse(
            surface,
            (red, green, blue, alpha // 2),
            whole.inflate(-width * empty, -width * empty / 2),
        )
        pygame.draw.ellipse(surface, (red, green, blue, alpha), whole, self._lens.mark_px)
        return Art(surface, -width // 2, -width // 4)

    def _make_shadow(self, layer: SubLayer, size: int) -> Art:
        radius = _SHADOW_RADII[layer] * max(size, 1)
        small = Surface((2 * radius, radius), pygame.SRCALPHA)
        pygame.draw.ellipse(small, _SHADOW, small.get_rect())
        zoom = min(self._lens.figure_zoom, _LARGEST_HALO_PX / small.width)
        surface = pygame.transform.scale_by(small, zoom)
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
        elif kind is EffectKind.RETURN:
            washes[actor.identity] = wash(WHITE_WASH, 1 - progress)
        elif kind is EffectKind.KILL:  # opacity is a shade's lowest field
            washes[actor.identity] = -round(FULL * max(progress - _FADING, 0) / (1 - _FADING))
    return washes
