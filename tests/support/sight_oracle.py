"""What a hero may see, worked out ray by ray from the plan. It shares no code with the server."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, floor

from tileglide_protocol.grid import Terrain, Tile

_HALF = Fraction(1, 2)


@cache
def _rays(dx, dy, *, to_any_part):
    """For each ray to an offset, the offsets that it crosses on each row: two if it grazes both."""
    if abs(dx) < abs(dy):
        flipped = _rays(dy, dx, to_any_part=to_any_part)
        return [[[(x, y) for y, x in row] for row in ray] for ray in flipped]
    reach, sign = abs(dx), 1 if dx > 0 else -1
    slopes = {Fraction(dy, reach or 1)}
    if to_any_part and reach:
        edges = ((n + _HALF) / i for i in range(1, reach + 1) for n in range(-i - 1, i + 1))
        slopes |= {slope for slope in edges if abs(slope * reach - dy) <= _HALF}
    return [
        [
            [(sign * i, n) for n in {floor(i * slope + _HALF), ceil(i * slope - _HALF)}]
            for i in range(1, reach)
        ]
        for slope in slopes
    ]


class Oracle:
    """A ray that grazes a wall may count either way, so there is a `may` and a `must`."""

    def __init__(self, plan, eye, heroes):
        self._plan, self._eye = plan, eye
        self.open_doors = {
            door
            for door, hero in product(plan.doors, heroes)
            if door.depth == hero.depth and door.distance(hero) <= 1
        }

    def may_see(self, tile):
        """Whether the tile, and whoever is on it, may be disclosed."""
        next_stair = tile.distance(self._eye) <= 1 and abs(tile.depth - self._eye.depth) <= 1
        return (next_stair and self._is_stair_or_beside_one(tile)) or self._sees(tile, all)

    def must_see(self, tile):
        return self._sees(tile, any)

    def may_see_shell(self, tile):
        """Whether it is a roof, or a wall near the open air, and the hero is outdoors."""
        if self._covered(self._eye) or tile.distance(self._eye) > self._plan.view_radius:
            return False
        if not self._covered(tile):
            return tile.depth > self._eye.depth
        around = product(range(tile.x - 2, tile.x + 3), range(tile.y - 2, tile.y + 3))
        outer = any(not self._covered(Tile(x, y, tile.depth)) for x, y in around)
        return outer and bool(self.terrain(tile) & (Terrain.OPAQUE | Terrain.BLOCKED))

    def terrain(self, tile):
        """With doors shut."""
        at = self._index(tile)
        return int(self._plan.terrain[at]) if at else 0

    def _sees(self, tile, grazing):
        x, y, depth = eye = self._eye
        if tile.distance(eye) > self._plan.view_radius or tile.depth > depth:
            return False
        above = (tile._replace(depth=d) for d in range(tile.depth + 1, depth + 1))
        if not self._exists(tile) or any(map(self._exists, above)):
            return False
        is_wall = self._opaque(tile._replace(depth=depth))
        rays = _rays(tile.x - x, tile.y - y, to_any_part=is_wall and grazing is all)
        return not all(
            any(grazing(self._opaque(Tile(x + dx, y + dy, depth)) for dx, dy in row) for row in ray)
            for ray in rays
        )

    def _is_stair_or_beside_one(self, tile):
        return bool((self.terrain(tile) | self.terrain(self._eye)) & Terrain.SLOPE)

    def _opaque(self, tile):
        return bool(self.terrain(tile) & int(Terrain.OPAQUE)) and tile not in self.open_doors

    def _covered(self, tile):
        depths = range(tile.depth + 1, self._plan.lowest_depth + len(self._plan.terrain))
        return any(self._exists(tile._replace(depth=depth)) for depth in depths)

    def _exists(self, tile):
        at = self._index(tile)
        return bool(at) and bool(self.terrain(tile) or self._plan.layers[at[0]][0][at[1:]])

    def _index(self, tile):
        at = tile.depth - self._plan.lowest_depth, tile.y, tile.x
        inside = all(0 <= n < size for n, size in zip(at, self._plan.terrain.shape, strict=True))
        return at if inside else None
