"""Guesses how each tile sorts against actors, when the map does not say.

Only a tile's size is known, never its pixels, and many tilesets keep flat ground in tall cells.
So a layer that is the map's floor stays under the actors, except for tiles that stand out from it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain
from tileglide_protocol.manifest import Stance
from tileglide_server.tiled.art import Box
from tileglide_server.tiled.document import Cells, TileRef, Tileset
from tileglide_server.tiled.roles import Role, stated_stance
from tileglide_server.tiled.site import Site

# Art that rises less than this share of a tile above its cell is only a ragged edge.
_RAGGED_SHARE = 0.25
# A layer is floor if it adds this share of its tiles where there were none.
_NEW_GROUND_SHARE = 0.5


def choose_stances(
    site: Site,
    role: Role,
    cells: Cells,
    boxes: Sequence[Box],
    terrain: NDArray[np.uint8],
    painted: NDArray[np.bool_],
) -> list[tuple[Stance, bool]]:
    """For each tile of a layer's palette, its stance, and whether the map states it."""
    tiles = [tile for tile in cells.palette if tile]
    if role.stance is None:
        guesses = _by_shape(site, cells, tiles, boxes, terrain, painted)
    else:
        guesses = [role.stance] * len(tiles)
    stated = [stated_stance(tile.details.properties) for tile in tiles]
    return [
        (guess, role.stance_is_stated) if own is None else (own, True)
        for guess, own in zip(guesses, stated, strict=True)
    ]


def _by_shape(
    site: Site,
    cells: Cells,
    tiles: list[TileRef],
    boxes: Sequence[Box],
    terrain: NDArray[np.uint8],
    painted: NDArray[np.bool_],
) -> list[Stance]:
    def count(where: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.bincount(cells.indices[where], minlength=len(cells.palette))[1:]

    present = cells.indices != 0
    uses = count(present)
    slack = site.grid.height * _RAGGED_SHARE
    rises = np.array([-box.y - site.grid.height / 2 for box in boxes])
    upright = rises > slack
    if np.count_nonzero(present & ~painted) >= _NEW_GROUND_SHARE * uses.sum():
        # A block that hangs below the floor must stay behind the ground in front of it.
        hangs = np.array([box.y + box.height - site.grid.height / 2 > slack for box in boxes])
        always_blocked = count(present & (terrain & int(Terrain.BLOCKED) != 0)) == uses
        upright &= ~hangs & (always_blocked | (rises > rises[uses.argmax()] + slack))
    # An author who marks some tiles of a tileset means the rest to lie flat.
    marked = {each for each in {tile.tileset for tile in tiles} if _states_stances(each)}
    return [
        Stance.UPRIGHT if stands and tile.tileset not in marked else Stance.GROUND
        for tile, stands in zip(tiles, upright, strict=True)
    ]


def _states_stances(tileset: Tileset) -> bool:
    return any(stated_stance(each.properties) is not None for each in tileset.tiles.values())
