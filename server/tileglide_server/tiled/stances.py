"""Guesses how each tile sorts against actors, when the map does not say.

Only a tile's size is known, never its pixels, and many tilesets keep flat ground in tall cells.
So a layer that is the map's floor stays under the actors, except for tiles that stand out from it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain
from tileglide_protocol.manifest import Stance
from tileglide_server.tiled import conventions as known
from tileglide_server.tiled.art import Box
from tileglide_server.tiled.document import Cells, TileRef, Tileset
from tileglide_server.tiled.roles import Role, has_word, stated_stance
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
    tiles = role.layer.tiles
    open_ground = terrain & int(Terrain.BLOCKED) == 0
    sorted_by_its_game = role.stance_is_stated or has_word(role.layer, known.SORTED_WORDS)
    if role.stance is None:
        guesses = _by_shape(site, cells, tiles, boxes, open_ground, painted)
    elif role.stance is Stance.UPRIGHT and not sorted_by_its_game:
        # A flat tile that stood up would hide the legs of whoever walks onto it from behind.
        guesses = [
            Stance.GROUND if trodden and _fits_its_cell(site, box) else Stance.UPRIGHT
            for box, trodden in zip(boxes, _uses(cells, open_ground), strict=True)
        ]
    else:
        guesses = [role.stance] * len(tiles)
    stated = [stated_stance(tile.details.properties) for tile in tiles]
    return [
        (guess, role.stance_is_stated) if own is None else (own, True)
        for guess, own in zip(guesses, stated, strict=True)
    ]


def _uses(cells: Cells, where: NDArray[np.bool_]) -> NDArray[np.intp]:
    """How often each tile of a layer occurs in a part of the map."""
    return np.bincount(cells.indices[where], minlength=len(cells.palette))[1:]


def _fits_its_cell(site: Site, box: Box) -> bool:
    return box.width <= site.grid.width and box.height <= site.grid.height


def _by_shape(
    site: Site,
    cells: Cells,
    tiles: list[TileRef],
    boxes: Sequence[Box],
    open_ground: NDArray[np.bool_],
    painted: NDArray[np.bool_],
) -> list[Stance]:
    present = cells.indices != 0
    uses = _uses(cells, present)
    slack = site.grid.height * _RAGGED_SHARE
    rises = np.array([-box.y - site.grid.height / 2 for box in boxes])
    upright = rises > slack
    if np.count_nonzero(present & ~painted) >= _NEW_GROUND_SHARE * uses.sum():
        # A block that hangs below the floor must stay behind the ground in front of it.
        hangs = np.array([box.y + box.height - site.grid.height / 2 > slack for box in boxes])
        always_blocked = _uses(cells, open_ground) == 0
        upright &= ~hangs & (always_blocked | (rises > rises[uses.argmax()] + slack))
    # An author who marks some tiles of a tileset means the rest to lie flat.
    marked = {each for each in {tile.tileset for tile in tiles} if _states_stances(each)}
    return [
        Stance.UPRIGHT if stands and tile.tileset not in marked else Stance.GROUND
        for tile, stands in zip(tiles, upright, strict=True)
    ]


def _states_stances(tileset: Tileset) -> bool:
    return any(stated_stance(each.properties) is not None for each in tileset.tiles.values())
