"""What was drawn where on one frame, and so what a click on it means."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from pygame import Mask, Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.camera import Camera
from tileglide_client.view.draw_list import DrawList
from tileglide_client.view.landscape import Landscape
from tileglide_client.view.lens import Lens, Pixel
from tileglide_client.view.order import Key
from tileglide_client.view.pieces import TilePiece
from tileglide_client.view.placed import Placed, PlacedActors
from tileglide_client.view.shades import FULL
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import OFFSETS, Terrain, Tile
from tileglide_protocol.records import Motion, SubLayer
from tileglide_protocol.steps import walkable

_PROJECTILE = int(Motion.PROJECTILE)
_ENTRANCE = int(Terrain.DOOR | Terrain.WARP)


@dataclass(frozen=True, slots=True)
class Picture:
    """Good until the painter's next frame."""

    frame: Frame
    camera: Camera
    lens: Lens
    sprites: Sprites
    landscape: Landscape
    scenery: DrawList  # an entry for each standing piece
    crowd: PlacedActors
    smoothly: bool  # whether more frames follow soon, which can share any heavy work

    @property
    def actors(self) -> list[Placed]:
        """Back to front. It is slow for a crowd."""
        return [self.crowd.placed(at) for at in range(len(self.crowd.actors))]

    def covering(self, area: Rect, key: Key = ()) -> Iterator[tuple[TilePiece, Mask, Pixel]]:
        """The solid scenery in some of the window that is drawn after a key, front first."""
        standing, showing = self.landscape.standing, self.frame.animated_sprites
        first = bisect_left(standing.keys, key)
        touching = area.move(self.camera.window.topleft).collidelistall(standing.boxes[first:])
        for at in (first + later for later in reversed(touching)):
            if (piece := standing.pieces[at]).opacity > FULL // 2:
                mask = self.sprites.masks[showing.get(piece.sprite, piece.sprite)]
                yield piece, mask, self.scenery.blit_at(at)[1]

    def pick(self, x: int, y: int) -> WalkTo | Target | None:
        """What is drawn at a pixel of the window: an entity, or else a place."""
        if not (0 <= x < self.camera.window.width and 0 <= y < self.camera.window.height):
            return None
        around = self.covering(Rect(x, y, 1, 1))
        front = next((piece for piece, mask, corner in around if _holds(mask, corner, x, y)), None)
        if placed := self._entity_at(x, y, front.key if front else ()):
            return Target(*placed.actor.identity, placed.actor.tile)
        if front is not None:
            return WalkTo(self._foot_of(front.tile))
        depth, window = self.landscape.vicinity.order.lowest, self.camera.window
        across, down = self.lens.unproject(window.x + x + 0.5, window.y + y + 0.5, depth)
        tile = Tile(round(across), round(down), depth)
        return WalkTo(tile) if tile in self.frame.scenery.cells else None

    def _foot_of(self, tile: Tile) -> Tile:
        """Where to stand for a click on scenery. For a wall, that is on the hero's side of it."""
        scenery, hero = self.frame.scenery, self.frame.hero.tile
        cell = scenery.cells[tile]
        if walkable(cell) or cell.terrain & _ENTRANCE:
            return tile
        depths = {tile.depth, min(tile.depth, hero.depth)}  # an upper wall rises from the street
        beside = (Tile(tile.x + dx, tile.y + dy, depth) for dx, dy in OFFSETS for depth in depths)
        floors = [
            each for each in beside if each in scenery.cells and walkable(scenery.cells[each])
        ]

        def remoteness(floor: Tile) -> tuple[bool, bool, float]:
            way = math.dist(floor[:2], hero[:2]) + 2 * math.dist(floor[:2], tile[:2])
            return floor not in scenery.sight, floor.depth != hero.depth, way

        return min(floors, key=remoteness, default=tile)

    def _entity_at(self, x: int, y: int, cover: Key) -> Placed | None:
        """The one whose pixel it is. Failing that, a click between two legs still counts."""
        # A server that lists no game takes only creatures as targets.
        layers = tuple(SubLayer) if self.frame.hud.game else (SubLayer.ACTOR,)
        surfaces, lefts, tops = self.crowd.bodies
        under = [
            at
            for at in np.flatnonzero((lefts <= x) & (tops <= y)).tolist()
            if x - lefts[at] < surfaces[at].width and y - tops[at] < surfaces[at].height
        ]
        near = [
            placed
            for placed in map(self.crowd.placed, reversed(under))
            if placed.key > cover
            and placed.actor.look.sub_layer in layers
            and not placed.actor.motion_flags & _PROJECTILE
            and placed.actor.identity != self.frame.hero.identity
            and placed.actor in self.frame.actors  # and is not a body that is fading away
        ]
        masks = self.sprites.masks
        exact = (each for each in near if _holds(masks[each.subject], each.body[1], x, y))
        return next(exact, near[0] if near else None)


def _holds(mask: Mask, corner: Pixel, x: int, y: int) -> bool:
    inside = x - corner[0], y - corner[1]
    return mask.get_rect().collidepoint(inside) and bool(mask.get_at(inside))
