"""The user's corrections to the reader's guesses."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tileglide_protocol.grid import Tile
from tileglide_server.world.plan import MapObject, TilesetTile


@dataclass(frozen=True, slots=True)
class MapOptions:
    """Overrides for `load_world`. What is left at its default is guessed.

    Layers are given by their name or a group's, in any letter case. A name that the first map
    lacks is an error, while a linked map that lacks it keeps the reader's guess.
    """

    collision_layers: tuple[str, ...] = ()  # the only collision layers; never drawn
    solid_layers: tuple[str, ...] = ()  # drawn, and every tile of them blocks
    walkable_layers: tuple[str, ...] = ()  # the only masks of walkable tiles; the rest blocks
    collision_property: str | None = None  # the tile property that means `collides`
    no_collision: bool = False  # nothing blocks, whatever the map marks
    start: Tile | str | None = None  # a tile, or the name of an object or a tile layer
    ground_layers: tuple[str, ...] = ()
    upright_layers: tuple[str, ...] = ()
    overhead_layers: tuple[str, ...] = ()
    hidden_layers: tuple[str, ...] = ()
    shown_layers: tuple[str, ...] = ()  # drawn, even if hidden in Tiled or named like a mask
    follow_links: bool = True  # load the maps that seams and warps lead to
    figure_scale: int | None = None
    view_radius: int | None = None
    # Whether the shapes from Tiled's collision editor block. By default, unless a tile layer does.
    tile_shapes: bool | None = None
    # Classes of object that a game's rules handle. They get no built-in meaning and are not drawn.
    claimed: frozenset[str] = frozenset()
    # These rewrite a game's own notation into the documented one. They return a copy with another
    # kind, name or properties, or None to change nothing.
    notation: Callable[[MapObject], MapObject | None] | None = None
    tile_notation: Callable[[TilesetTile], TilesetTile | None] | None = None
    # Makes a sprite of each tile with a class or a `name`, even if no cell uses it.
    named_sprites: bool = False
    more_maps: tuple[Path, ...] = ()  # that no seam or warp leads to; each starts a region


NO_OVERRIDES = MapOptions()
