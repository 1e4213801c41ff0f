"""The tiles as of the render time, which trails the replica's."""

import math
from collections import deque
from collections.abc import Mapping

from tileglide_protocol.grid import Cell, Tile
from tileglide_protocol.manifest import Manifest, Sprite

# A painter that is more revisions behind than this starts afresh.
_REVISIONS_KEPT = 64
# A change of more tiles than this is not remembered, and makes every painter start afresh.
_LARGEST_CHANGE = 8192


class Scenery:
    """Every tile seen so far. Those that are not in `sight` are remembered, under fog."""

    def __init__(self, manifest: Manifest) -> None:
        self.cells: dict[Tile, Cell] = {}
        self.sight: frozenset[Tile] = frozenset()
        self.depths: set[int] = set()
        """The depths of all the tiles that have been known or in sight."""
        self.revision = 0
        self._sprites = manifest.sprites
        self._animated = {n for n, sprite in enumerate(manifest.sprites, 1) if sprite.frames}
        self._animated_on: dict[Tile, set[int]] = {}  # for the tiles in sight that have any
        self._animated_in_sight: set[int] = set()
        self._showing: dict[int, int] = {}
        self._showing_from_ms, self._showing_until_ms = 0, -math.inf
        self._changes: deque[frozenset[Tile]] = deque(maxlen=_REVISIONS_KEPT)

    def apply(self, cells: Mapping[Tile, Cell], sight: frozenset[Tile] | None) -> None:
        """Takes in one commit's changes."""
        sight = self.sight if sight is None else sight
        changed = (self.sight ^ sight).union(cells)
        self._changes.append(changed)
        if len(changed) > _LARGEST_CHANGE:
            self._changes.clear()
        self.cells.update(cells)
        self.depths.update(tile.depth for tile in changed)
        self.sight = sight
        self.revision += 1
        if self._animated:
            self._find_animations(changed)

    def cell_at(self, x: int, y: int, depth: int) -> Cell | None:
        """A plain tuple finds the same entry as a `Tile`, and is much quicker to make."""
        return self.cells.get((x, y, depth))  # type: ignore[call-overload, no-any-return]

    def changed_since(self, revision: int) -> set[Tile] | None:
        """The tiles whose content or fog changed after a revision. None if that is too long ago."""
        behind = self.revision - revision
        if behind > len(self._changes):
            return None
        return set().union(*(self._changes[-back] for back in range(1, behind + 1)))

    def animated_sprites(self, now_us: int) -> dict[int, int]:
        """For each animated sprite in sight, the one to draw. Tiled times these in milliseconds."""
        now_ms = now_us // 1000
        if not self._showing_from_ms <= now_ms < self._showing_until_ms:
            due = {n: _showing(self._sprites[n - 1], now_ms) for n in self._animated_in_sight}
            self._showing = {n: sprite for n, (sprite, _) in due.items()}
            self._showing_from_ms = now_ms
            self._showing_until_ms = min((until for _, until in due.values()), default=math.inf)
        return self._showing

    def _find_animations(self, changed: frozenset[Tile]) -> None:
        for tile in changed:
            self._animated_on.pop(tile, None)
        for tile in changed & self.sight:
            for _, number in self.cells[tile].sprites if tile in self.cells else ():
                if number in self._animated:
                    self._animated_on.setdefault(tile, set()).add(number)
        self._animated_in_sight = set().union(*self._animated_on.values())
        self._showing_until_ms = -math.inf


def _showing(sprite: Sprite, now_ms: int) -> tuple[int, int]:
    """The sprite of an animation that is due, and when the next one is."""
    into_ms = now_ms % sum(frame.duration_ms for frame in sprite.frames)
    for frame in sprite.frames:
        into_ms -= frame.duration_ms
        if into_ms < 0:
            break
    return frame.sprite, now_ms - into_ms
