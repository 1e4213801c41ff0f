"""Finds the entities that glide through a hero.

Tiles alone cannot tell: two walkers can swap tiles, cross on diagonals, or pass within one tick.
So a moving entity touches a hero when the two are drawn less than half a tile apart.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.region import Body, Region

# The fastest pair closes by 5 tiles a tick, so samples this far apart miss no meeting.
_SAMPLE = SUBTICKS // 8
# Heroes are sorted into squares of 16 tiles, so that an entity is tried only against those near it.
_SQUARE_BITS = 4


def are_drawn_together(hero: Body, other: Body, time: int) -> bool:
    """Whether two entities are less than half a tile apart at a render time."""
    own, others = hero.glide_at(time), other.glide_at(time)
    (x, y), (left, top), size = own.position, others.position, other.size
    is_over = -0.5 < x - left < size - 0.5 and -0.5 < y - top < size - 0.5
    return is_over and own.tile.depth == others.tile.depth


def crossings(region: Region, tick: int) -> Iterator[tuple[Body, Body]]:
    """Each hero, with each entity that has an `enter` trigger and has glided into it this tick."""
    began, now = (tick - 1) * SUBTICKS, tick * SUBTICKS
    gliding = [body for body in region.gliding_triggers if body.glide_end > began]
    region.gliding_triggers = dict.fromkeys(gliding)
    gliding = [body for body in gliding if body.triggers and body.triggers.enter]
    squares = defaultdict[tuple[int, int], list[Body]](list)
    for hero in region.heroes if gliding else ():
        squares[hero.tile.x >> _SQUARE_BITS, hero.tile.y >> _SQUARE_BITS].append(hero)

    for body in gliding if squares else ():
        # Each of the two may have been on its way from one more tile than it has stepped.
        (x, y, _), far = body.tile, body.steps_this_tick + body.size + 3
        columns = range(x - far >> _SQUARE_BITS, (x + far >> _SQUARE_BITS) + 1)
        rows = range(y - far >> _SQUARE_BITS, (y + far >> _SQUARE_BITS) + 1)
        for hero in [each for square in product(columns, rows) for each in squares.get(square, ())]:
            is_near = body.gap_to(hero.tile) <= body.steps_this_tick + hero.steps_this_tick + 2
            if not is_near or hero is body or (hero.touched and body in hero.touched):
                continue
            first = max(began + _SAMPLE, hero.shown_since, body.shown_since)
            times = range(first, now + 1, _SAMPLE)
            if any(are_drawn_together(hero, body, time) for time in times):
                yield hero, body
