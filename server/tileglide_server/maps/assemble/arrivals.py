"""Works out the tile on which a warp lands, and owns up to each guess on the way."""

from typing import NamedTuple

from tileglide_protocol.grid import Tile
from tileglide_server.maps.assemble.single_map import LoadedMap
from tileglide_server.maps.errors import quoted
from tileglide_server.maps.interpret.destinations import Destination
from tileglide_server.maps.interpret.open_ground import walkable_nearby
from tileglide_server.maps.interpret.places import place_key
from tileglide_server.maps.read.geometry import tile_at

_MOVED = "nobody can stand where it leads, so it lands on the nearest walkable tile"
_PIXELS = "its position is too large for tiles, so it is read as pixels"
_NO_POSITION = "it gives no position, so it lands on the other map's start"


class WarpLanding(NamedTuple):
    """Where a warp lands."""

    tile: Tile | None  # None if it cannot be followed
    guess: str = ""  # how the tile differs from what the warp says
    problem: str = ""  # why what it says cannot be done


def arrival_in(loaded: LoadedMap, destination: Destination) -> WarpLanding:
    """The landing in the map that a destination names."""
    file = quoted(loaded.path.name)
    if destination.position is not None:
        wanted = Tile(*destination.position, destination.depth)
    elif not destination.place:
        return _on_start(loaded, destination, "")
    elif (named := loaded.places.named.get(place_key(destination.place))) is None:
        problem = f"{file} has nothing called {quoted(destination.place)}"
        return _on_start(loaded, destination, problem)
    else:
        wanted = named
    if tile := walkable_nearby(loaded.land, wanted):
        return WarpLanding(tile, "" if tile == wanted else _MOVED)
    if destination.position and not loaded.context.bounds.holds(wanted.x, wanted.y):
        # As in The Mana World's older maps.
        wanted = Tile(*tile_at(loaded.context.grid.from_saved(wanted.x, wanted.y)), wanted.depth)
        if tile := walkable_nearby(loaded.land, wanted):
            return WarpLanding(tile, _PIXELS if tile == wanted else f"{_PIXELS}; {_MOVED}")
    return _on_start(loaded, destination, f"nobody can stand where it leads in {file}")


def _on_start(loaded: LoadedMap, destination: Destination, problem: str) -> WarpLanding:
    if not destination.map or loaded.start is None:
        return WarpLanding(
            None, problem=problem or f"nobody can stand in {quoted(loaded.path.name)}"
        )
    if problem:
        return WarpLanding(loaded.start, problem=f"{problem}, so it leads to that map's start")
    return WarpLanding(loaded.start, _NO_POSITION)
