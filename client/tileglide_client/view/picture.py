"""What was drawn where on one frame, and so what a click on it means."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from pygame import Mask, Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.camera import Camera
from tileglide_client.view.draw_list import DrawList
from tileglide_client.view.landscape import Landscape
from tileglide_client.view.lens import Lens, Pixel
from tileglide_client.view.order import Key, Phase
from tileglide_client.view.pieces import TilePiece
from tileglide_client.view.placed import Placed, PlacedActors
from tileglide_client.view.shades import FULL
from tileglide_client.view.sprites import Sprites
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.look import SubLayer, Tag
from tileglide_protocol.records import Motion

_PROJECTILE, _PUSHABLE = int(Motion.PROJECTILE), int(Tag.PUSHABLE)
# A click on overhead art looks for its base through this many more tiles of overhead art.
_TALLEST_TOP = 2


@dataclass(frozen=True, slots=True)
class Picture:
    """It holds only until the painter's next frame."""

    frame: Frame
    camera: Camera
    lens: Lens
    sprites: Sprites
    landscape: Landscape
    scenery: DrawList  # an entry for each standing piece
    crowd: PlacedActors
    smoothly: bool  # whether more frames follow soon, which can share any heavy work
    shown_through: set[int] = field(default_factory=set)  # silhouettes, by place in the crowd

    @property
    def actors(self) -> list[Placed]:
        """Back to front. It is slow for a crowd."""
        return [self.crowd.placed(at) for at in range(len(self.crowd.actors))]

    def hero_box(self) -> Rect | None:
        """The part of the window that no card may cover: the hero and its label."""
        hero, lens = self.frame.hero, self.lens
        if self.frame.hero_state.is_watching:
            return None
        stature = self.frame.manifest.figures[hero.look.figure].stature_px * lens.figure_zoom
        box = Rect(0, 0, round(max(stature, lens.tile_width)), round(stature + 12 * lens.mark_px))
        x, y = self.camera.foot_of(hero)
        return box.move_to(midbottom=(x, y + 6 * lens.mark_px))

    def covering(self, area: Rect, key: Key = ()) -> Iterator[tuple[TilePiece, Mask, Pixel]]:
        """The solid scenery in some of the window that is drawn after a key, front first."""
        standing, showing = self.landscape.standing, self.frame.animated_sprites
        first = bisect_left(standing.keys, key)
        touching = area.move(self.camera.window.topleft).collidelistall(standing.boxes[first:])
        for at in (first + later for later in reversed(touching)):
            if (piece := standing.pieces[at]).opacity > FULL // 2:
                mask = self.sprites.masks[piece.subject(showing)]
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
            return WalkTo(self._base_of(front))
        depth, window = self.landscape.vicinity.order.lowest, self.camera.window
        across, down = self.lens.unproject(window.x + x + 0.5, window.y + y + 0.5, depth)
        tile = Tile(round(across), round(down), depth)
        return WalkTo(tile) if tile in self.frame.scenery.cells else None

    def _base_of(self, piece: TilePiece) -> Tile:
        """The tile that a piece of scenery stands on. The server walks beside it, and uses it."""
        tile, depth = piece.tile, self.frame.hero.tile.depth
        if self._is_solid(tile):
            below = tile._replace(depth=min(tile.depth, depth))  # an upper wall rises from a street
            return below if self._is_solid(below) else tile
        if piece.phase is Phase.OVERHEAD and not self.lens.isometric:
            # A top-down map draws the top of a statue or a tree on the tiles behind its base.
            overhead = {
                each.tile for each in self.landscape.standing.pieces if each.phase is Phase.OVERHEAD
            }
            for y in range(tile.y + 1, tile.y + 2 + _TALLEST_TOP):
                left, base, right = (tile._replace(x=tile.x + dx, y=y) for dx in (-1, 0, 1))
                if self._is_solid(base):
                    return tile if self._is_solid(left) and self._is_solid(right) else base
                if base not in overhead:
                    break
        return tile

    def _is_solid(self, tile: Tile) -> bool:
        cell = self.frame.scenery.cells.get(tile)
        return cell is not None and bool(cell.terrain & Terrain.BLOCKED)

    def _entity_at(self, x: int, y: int, cover: Key) -> Placed | None:
        """The entity whose pixel it is. Failing that, a click between two legs still counts."""
        surfaces, lefts, tops = self.crowd.bodies
        under = [
            at
            for at in np.flatnonzero((lefts <= x) & (tops <= y)).tolist()
            if x - lefts[at] < surfaces[at].width and y - tops[at] < surfaces[at].height
        ]
        near = [
            placed
            for at in reversed(under)
            if ((placed := self.crowd.placed(at)).key > cover or at in self.shown_through)
            and not placed.actor.motion_flags & _PROJECTILE
            and (placed.actor.look.sub_layer is not SubLayer.FLYING or placed.actor.look.tags)
            and placed.actor.identity != self.frame.hero.identity
            and placed.actor in self.frame.actors  # and is not a body that is fading away
        ]
        masks = self.sprites.masks
        exact = (each for each in near if _holds(masks[each.subject], each.body[1], x, y))
        # A near miss of a crate means the floor beside it, since a push may be hard to undo.
        roughly = (
            each for each in near if each.key > cover and not each.actor.look.tags & _PUSHABLE
        )
        return next(exact, None) or next(roughly, None)


def _holds(mask: Mask, corner: Pixel, x: int, y: int) -> bool:
    inside = x - corner[0], y - corner[1]
    return mask.get_rect().collidepoint(inside) and bool(mask.get_at(inside))
