"""Where others stand for an attacker: as a hero's player saw them, or else as they are."""

import math
from collections.abc import Iterator

from tileglide_server.rules import Direction, Entity, Hero, Tile


class Aim:
    """One attacker's view, for one attack."""

    def __init__(self, attacker: Entity, *, as_seen: bool) -> None:
        self._attacker = attacker
        self._hero = attacker if as_seen and isinstance(attacker, Hero) else None
        self._here = self._tile_of(attacker) or attacker.tile

    def in_reach(self) -> list[Entity]:
        """The entities that the attacker touches."""
        if self._hero:
            return self._hero.seen_in_reach()
        return list(filter(self._attacker.touches, self._attacker.nearby(self._attacker.size)))

    def in_arc(self, direction: Direction) -> list[Entity]:
        """Those that a blow would meet: ahead first, then to either side, then underfoot."""
        arc = self.arc(direction)
        places = {each: self._tile_of(each) or each.tile for each in self.in_reach()}
        covered = {each: set(_square(tile, each.size)) for each, tile in places.items()}
        return list({each: None for tile in arc for each in covered if tile in covered[each]})

    def arc(self, direction: Direction) -> list[Tile]:
        """The tiles that a blow sweeps, in that same order."""
        parts = list(_square(self._here, self._attacker.size))
        swept = (Direction((direction + turn) % 8) for turn in (0, -1, 1))
        return [*(part.neighbour(way) for way in swept for part in parts), *parts]

    def distance(self, other: Entity) -> float:
        """Steps to another entity over open ground. Infinite if it was not shown."""
        offset = self._offset_to(other)
        return math.inf if offset is None else max(map(abs, offset))

    def direction_to(self, other: Entity) -> Direction:
        """The direction that points most nearly at another entity."""
        dx, dy = self._offset_to(other) or (0, 0)
        eighths = round(math.atan2(dy, dx) / math.tau * 8)
        return Direction(eighths % 8) if dx or dy else self._attacker.facing

    def _tile_of(self, entity: Entity) -> Tile | None:
        if self._hero:
            seen = self._hero.seen_at(entity)
            return seen.tile if seen else None
        return None if math.isinf(self._attacker.distance(entity)) else entity.tile

    def _offset_to(self, other: Entity) -> tuple[int, int] | None:
        """From the attacker's nearest part to another entity's."""
        if (there := self._tile_of(other)) is None:
            return None
        own, others = self._attacker.size - 1, other.size - 1
        dx, dy = there.x - self._here.x, there.y - self._here.y
        return max(dx - own, 0) + min(dx + others, 0), max(dy - own, 0) + min(dy + others, 0)


def _square(head: Tile, size: int) -> Iterator[Tile]:
    return (Tile(head.x + dx, head.y + dy, head.depth) for dy in range(size) for dx in range(size))
