"""The user's corrections to the reader's guesses."""

from dataclasses import dataclass

from tileglide_protocol.grid import Tile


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


NO_OVERRIDES = MapOptions()
