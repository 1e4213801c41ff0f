"""What was drawn where on one frame, and so what a click on it means."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from pygame import Mask, Rect

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.camera import Camera
from tileglide_client.view.figures import Placed
from tileglide_client.view.landscape import Landscape
from tileglide_client.view.lens import Lens, Pixel
from tileglide_client.view.order import Key, Phase
from tileglide_client.view.pieces import Piece
from tileglide_client.view.shades import FULL
from tileglide_client.view.sprites import Sprites
from tileglide_client.view.standing import Blit
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.grid import Terrain, Tile
from tileglide_protocol.records import Motion, SubLayer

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
    scenery: list[Blit]  # one for each standing piece
    actors: list[Placed]  # back to front

    def covering(self, area: Rect, key: Key = ()) -> Iterator[tuple[Piece, Mask, Pixel]]:
        """The solid scenery in some of the window that is drawn after a key, front first."""
        standing, showing = self.landscape.standing, self.frame.animated_sprites
        first = bisect_left(standing.keys, key)
        for at in reversed(area.move(self.camera.window.topleft).collidelistall(standing.boxes)):
            if at >= first and (piece := standing.pieces[at]).opacity > FULL // 2:
                mask = self.sprites.masks[showing.get(piece.sprite, piece.sprite)]
                yield piece, mask, self.scenery[at][1]

    def pick(self, x: int, y: int) -> WalkTo | Target | None:
        """The creature at a pixel of the window, or else the place."""
        if not Rect((0, 0), self.camera.window.size).collidepoint(x, y):
            return None
        around = self.covering(Rect(x, y, 1, 1))
        pieces = [piece for piece, mask, corner in around if _holds(mask, corner, x, y)]
        if placed := self._creature_at(x, y, pieces[0].key if pieces else ()):
            return Target(*placed.actor.identity, placed.actor.tile)
        # Nobody walks to a tree's crown or a roof, so a click there means the floor behind it.
        for piece in pieces:
            if piece.phase is Phase.FLOOR or piece.cell.terrain & _ENTRANCE:
                return WalkTo(piece.tile)
        depth, window = self.landscape.vicinity.order.lowest, self.camera.window
        across, down = self.lens.unproject(window.x + x + 0.5, window.y + y + 0.5, depth)
        tile = Tile(round(across), round(down), depth)
        if tile in self.frame.scenery.cells:
            return WalkTo(tile)
        return WalkTo(pieces[0].tile) if pieces else None

    def _creature_at(self, x: int, y: int, cover: Key) -> Placed | None:
        """The one whose pixel it is. Failing that, a click between two legs still counts."""
        near = [
            placed
            for placed in reversed(self.actors)
            if placed.body[0].get_rect(topleft=placed.body[1]).collidepoint(x, y)
            and placed.key > cover
            and placed.actor.look.sub_layer is SubLayer.ACTOR
            and not placed.actor.motion_flags & _PROJECTILE
            and placed.actor.identity != self.frame.hero.identity
        ]
        masks = self.sprites.masks
        exact = (each for each in near if _holds(masks[each.subject], each.body[1], x, y))
        return next(exact, near[0] if near else None)


def _holds(mask: Mask, corner: Pixel, x: int, y: int) -> bool:
    inside = x - corner[0], y - corner[1]
    return mask.get_rect().collidepoint(inside) and bool(mask.get_at(inside))
