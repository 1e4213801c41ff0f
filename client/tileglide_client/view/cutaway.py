"""Which roofs and upper floors give way, so that a hero indoors can be seen."""

from typing import NamedTuple

from tileglide_client.presentation.frame import Actor
from tileglide_client.view.vicinity import Column, Vicinity
from tileglide_protocol.grid import OFFSETS, Tile


class Cutaway(NamedTuple):
    """Everything above a depth, in some columns of tiles."""

    depth: int = 0
    columns: frozenset[Column] = frozenset()

    def hides(self, x: int, y: int, depth: int) -> bool:
        """Whether a tile is taken away."""
        return depth > self.depth and (x, y) in self.columns


def nearest_tile(actor: Actor) -> Tile:
    """The end of its step that an actor is closer to."""
    a, b = actor.origin, actor.destination
    to_origin = abs(actor.x - a.x) + abs(actor.y - a.y)
    end = a if to_origin < abs(actor.x - b.x) + abs(actor.y - b.y) else b
    return Tile(end.x, end.y, end.depth)


def cutaway(vicinity: Vicinity, hero: Tile, *, on_stairs: bool) -> Cutaway:
    """The whole of the building over the hero, and no other. Stairs rise under a hole in it."""
    above = range(hero.depth + 1, vicinity.depths.stop)
    waiting = [(hero.x, hero.y)]
    if on_stairs:
        waiting += [(hero.x + dx, hero.y + dy) for dx, dy in OFFSETS]
    tried, columns = set(waiting), set()
    while waiting:
        x, y = column = waiting.pop()
        if any(vicinity.has_art(x, y, depth) for depth in above):
            columns.add(column)
            beside = {(x + dx, y + dy) for dx, dy in OFFSETS} - tried
            tried |= beside
            waiting += beside
    return Cutaway(hero.depth, frozenset(columns)) if columns else Cutaway()
