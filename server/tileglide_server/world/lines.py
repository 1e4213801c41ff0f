"""Straight lines of tiles, for sight between two entities and for aimed shots."""

from tileglide_protocol.grid import Terrain, Tile
from tileglide_server.world.ground import Ground

_OPAQUE = int(Terrain.OPAQUE)


def clear_line(ground: Ground, start: Tile, end: Tile) -> list[Tile] | None:
    """The tiles after `start` up to `end`, at the depth of `start`, or None if a wall hides it.

    It agrees with the symmetric shadowcasting that decides what players see: a line that passes
    exactly between two tiles may take either side.
    """
    dx, dy, steps = end.x - start.x, end.y - start.y, start.distance(end)
    line = []
    for step in range(1, steps + 1):
        choices = (
            Tile(start.x + x, start.y + y, start.depth)
            for x in _nearest(dx * step, steps)
            for y in _nearest(dy * step, steps)
        )
        clear = (each for each in choices if not ground.terrain_now(each) & _OPAQUE)
        if (tile := next(choices if step == steps else clear, None)) is None:
            return None
        line.append(tile)
    return line


def _nearest(numerator: int, denominator: int) -> tuple[int, ...]:
    """The integer nearest to a fraction, or both if it lies midway."""
    nearest, remainder = divmod(2 * numerator + denominator, 2 * denominator)
    return (nearest,) if remainder else (nearest, nearest - 1)
