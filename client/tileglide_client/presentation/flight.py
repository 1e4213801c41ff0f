"""Draws a projectile along the straight line that its steps approximate.

An aimed shot moves on integer tiles, so it mixes straight and diagonal steps. Drawn as they are,
they zigzag. Each MAP refits the line to the tiles so far, and its steps are drawn toward that line.
What an earlier MAP settled never changes, so the projectile does not jump. A flight in one of the
eight directions is its own line, and is drawn exactly on its tiles.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tileglide_client.motion import Pose
from tileglide_protocol.grid import DIRECTIONS, Direction, Tile

# A tile of a rasterised line is never further than this from the line.
_MOST_OFFSET = 0.5
# A tile further than this from where the line was heading starts a new one: the shot has turned.
_TURN_OFFSET = 1.5
# More than are ever committed and not yet drawn.
_STEPS_KEPT = 128

_Offset = tuple[float, float]


class _Correction(NamedTuple):
    at_origin: _Offset
    at_destination: _Offset
    facing: Direction


class FlightLine:
    """One projectile's line, by least squares through its first tile."""

    def __init__(self, start: Tile) -> None:
        self._tile = start
        self._offset: _Offset = (0, 0)
        self._corrections: dict[tuple[int, int, int, int], _Correction] = {}
        self._start_line()

    def extend(self, tiles: Sequence[Tile]) -> None:
        """Takes in the tiles that one MAP steps to."""
        run: list[Tile] = []
        for tile in tiles:
            if self._turns(run[-1] if run else self._tile, tile):
                self._settle(run)
                self._start_line()
                run = []
            run.append(tile)
            self._steps += 1
            self._sum_x += self._steps * (tile.x - self._start.x)
            self._sum_y += self._steps * (tile.y - self._start.y)
            self._sum_squares += self._steps**2
        self._settle(run)

    def straighten(self, pose: Pose) -> tuple[float, float, Direction | None]:
        """The x, y and facing to draw."""
        a, b, share = pose.origin, pose.destination, pose.progress
        if (correction := self._corrections.get((a.x, a.y, b.x, b.y))) is None:
            return pose.x, pose.y, None
        (x0, y0), (x1, y1), facing = correction
        return pose.x + x0 + (x1 - x0) * share, pose.y + y0 + (y1 - y0) * share, facing

    def _start_line(self) -> None:
        self._start = self._tile
        self._steps = self._sum_x = self._sum_y = self._sum_squares = 0

    def _on_line(self, steps: int) -> _Offset:
        x, y = (steps * total / self._sum_squares for total in (self._sum_x, self._sum_y))
        return self._start.x + x, self._start.y + y

    def _turns(self, here: Tile, there: Tile) -> bool:
        if not self._steps:
            return False
        forward = (there.x - here.x) * self._sum_x + (there.y - here.y) * self._sum_y
        return forward <= 0 or math.dist(there[:2], self._on_line(self._steps + 1)) > _TURN_OFFSET

    def _settle(self, run: list[Tile]) -> None:
        """Fixes a run of steps: straight from where the last ended, to the line as it is now."""
        if not run:
            return
        x, y = self._tile.x + self._offset[0], self._tile.y + self._offset[1]
        end_x, end_y = self._on_line(self._steps)
        facing = DIRECTIONS[round(math.atan2(self._sum_y, self._sum_x) / math.tau * 8) % 8]
        for count, tile in enumerate(run, 1):
            offset = (
                _limited(x + (end_x - x) * count / len(run) - tile.x),
                _limited(y + (end_y - y) * count / len(run) - tile.y),
            )
            step = self._tile.x, self._tile.y, tile.x, tile.y
            self._corrections[step] = _Correction(self._offset, offset, facing)
            self._tile, self._offset = tile, offset
        while len(self._corrections) > _STEPS_KEPT:
            del self._corrections[next(iter(self._corrections))]


def _limited(offset: float) -> float:
    return min(max(offset, -_MOST_OFFSET), _MOST_OFFSET)
