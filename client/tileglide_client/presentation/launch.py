"""Draws a predicted hero's own shot leaving its hand.

The server fires from where it has the hero, which is a round trip behind where a predicted hero is
drawn. So the shot sets out from the drawn hero, and closes in on its true flight as it goes. The
two meet by the first wall, or wherever the shot ends.
"""

from collections.abc import Mapping

from tileglide_client.motion import Transform
from tileglide_client.presentation.frame import Actor
from tileglide_protocol.grid import Cell, Direction, Tile
from tileglide_protocol.steps import is_wall

# The longest that a shot takes to join its true flight, in tiles. Any sooner, the shot of a running
# hero would be drawn no faster than the hero.
_JOIN_TILES = 12


class Launch:
    """How far one shot is drawn from its true flight. Distances are tiles that it has travelled."""

    def __init__(self, cells: Mapping[Tile, Cell], tile: Tile, facing: Direction) -> None:
        self.joins_at: float = 1
        while self.joins_at < _JOIN_TILES and _is_open(cells.get(tile := tile.neighbour(facing))):
            self.joins_at += 1
        self._offset: list[float] | None = None
        self._travelled = 0.0

    def shifted(self, shot: Actor, travelled: float, hero: Actor) -> Actor | None:
        """The shot as it is to be drawn, or None once it has joined its true flight."""
        if travelled >= self.joins_at:
            return None
        if self._offset is None:
            start = shot.origin
            self._offset = [hero.x - start.x, hero.y - start.y, hero.z - start.depth - start.height]
        left = (self.joins_at - travelled) / (self.joins_at - self._travelled)
        self._offset, self._travelled = [each * left for each in self._offset], travelled
        dx, dy, dz = self._offset

        def moved(tile: Transform) -> Transform:  # A painter orders figures by these tiles.
            return tile._replace(x=tile.x + round(dx), y=tile.y + round(dy))

        origin, destination = moved(shot.origin), moved(shot.destination)
        x, y, z = shot.x + dx, shot.y + dy, shot.z + dz
        return shot._replace(x=x, y=y, z=z, origin=origin, destination=destination)


def _is_open(cell: Cell | None) -> bool:
    return cell is not None and not is_wall(cell.terrain)
