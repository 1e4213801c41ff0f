"""Guesses how each tile sorts against actors, when the map does not say.

Only a tile's size is known, never its pixels, and many tilesets keep flat ground in tall cells.
So a layer that is the map's floor stays under the actors, except for tiles that stand out from it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain
from tileglide_protocol.manifest import Stance
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.roles import LayerRole, stated_stance
from tileglide_server.maps.interpret.sprites import Box
from tileglide_server.maps.read.document import Cells, TiledObject, TileRef, Tileset

# Art that rises less than this share of a tile above its cell is only a ragged edge.
_RAGGED_SHARE = 0.25
# A layer is floor if it adds this share of its tiles where there were none.
_NEW_GROUND_SHARE = 0.5
_BY_SHAPE = {Stance.GROUND: "its tiles lie flat", Stance.UPRIGHT: "its tiles are tall"}
_TRODDEN = "flat tiles that do not block are walked over"


class StanceChoice(NamedTuple):
    """How one tile or object sorts."""

    stance: Stance
    is_stated: bool  # by the map or an option, so never adjusted
    because: str


def choose_stances(
    context: MapContext,
    role: LayerRole,
    cells: Cells,
    boxes: Sequence[Box],
    terrain: NDArray[np.uint8],
    painted: NDArray[np.bool_],
) -> list[StanceChoice]:
    """For each tile of a layer's palette, its stance and the reason."""
    tiles = role.layer.tiles
    open_ground = terrain & int(Terrain.BLOCKED) == 0
    if role.stance is None:
        guesses = _by_shape(context, cells, tiles, boxes, open_ground, painted)
    elif role.lets_flat_tiles_lie:
        # A flat tile that stood up would hide the legs of whoever walks onto it from behind.
        guesses = [
            Stance.GROUND if trodden and _fits_its_cell(context, box) else Stance.UPRIGHT
            for box, trodden in zip(boxes, _uses(cells, open_ground), strict=True)
        ]
    else:
        guesses = [role.stance] * len(tiles)
    stated = [stated_stance(tile.details.properties) for tile in tiles]
    return [
        StanceChoice(guess, role.stance_is_stated, _reason(role, guess))
        if own is None
        else StanceChoice(own, True, "a tile's property says so")
        for guess, own in zip(guesses, stated, strict=True)
    ]


def choose_object_stance(
    role: LayerRole, thing: TiledObject, under_the_tiles: bool
) -> StanceChoice:
    """The stance of a tile object."""
    if (own := stated_stance(thing.properties)) is not None:
        return StanceChoice(own, True, "an object's property says so")
    if under_the_tiles and not role.stance_is_stated:
        return StanceChoice(Stance.GROUND, False, "it lies below every tile layer")
    if role.stance is None:
        return StanceChoice(Stance.UPRIGHT, False, "it holds tile objects")
    return StanceChoice(role.stance, role.stance_is_stated, role.stance_because)


def _reason(role: LayerRole, guess: Stance) -> str:
    if role.stance is None:
        return _BY_SHAPE[guess]
    return role.stance_because if guess is role.stance else _TRODDEN


def _uses(cells: Cells, where: NDArray[np.bool_]) -> NDArray[np.intp]:
    """How often each tile of a layer occurs in a part of the map."""
    return np.bincount(cells.indices[where], minlength=len(cells.palette))[1:]


def _fits_its_cell(context: MapContext, box: Box) -> bool:
    return box.width <= context.grid.width and box.height <= context.grid.height


def _by_shape(
    context: MapContext,
    cells: Cells,
    tiles: list[TileRef],
    boxes: Sequence[Box],
    open_ground: NDArray[np.bool_],
    painted: NDArray[np.bool_],
) -> list[Stance]:
    present = cells.indices != 0
    uses = _uses(cells, present)
    slack = context.grid.height * _RAGGED_SHARE
    rises = np.array([-box.y - context.grid.height / 2 for box in boxes])
    upright = rises > slack
    if np.count_nonzero(present & ~painted) >= _NEW_GROUND_SHARE * uses.sum():
        # A block that hangs below the floor must stay behind the ground in front of it.
        hangs = np.array([box.y + box.height - context.grid.height / 2 > slack for box in boxes])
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
