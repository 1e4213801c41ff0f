"""Crowded little worlds with some of everything, and restless players, from a `Random`."""

from tests.support.worlds import CREATURES, joined, patrol, region
from tileglide_protocol.grid import Tile
from tileglide_server.world.plan import Spot

SIDE = 14
_GROUND = "." * 50 + "#" * 8 + "~+M*"
_MOVES = ("", "up", "down", "left", "right", "up left", "up right", "down left", "down right")
_DEEDS = ("", "", "run", "run", "throw", "cast", "action", "run throw")


def random_world(random):
    """Two regions, each with a loft up some stairs, a seam, and warps within and between them."""
    return joined(_region(random, other=1), _region(random, other=0))


def random_flags(random):
    return f"{random.choice(_MOVES)} {random.choice(_DEEDS)}".strip()


def random_place(random):
    return random.randrange(SIDE), random.randrange(SIDE), random.choice((0, 0, 1))


def _region(random, other):
    ground = [random.choices(_GROUND, k=SIDE) for _ in range(SIDE)]
    loft = [["_"] * SIDE for _ in range(SIDE)]
    for y in range(3, 8):
        loft[y][9:12] = random.choices("......#", k=3)
    for mark in random.choices(list(CREATURES), k=random.randrange(12)):
        ground[random.randrange(SIDE - 1)][random.randrange(SIDE - 1)] = mark
    ground[5][3:9], ground[6][3:9], ground[7][3:9] = "..@123", "...123", "......"
    loft[5][9] = loft[6][9] = "."

    def corners():
        return [(random.randrange(SIDE - 1), random.randrange(SIDE - 1)) for _ in range(3)]

    return region(
        *(" ".join(map("".join, rows)) for rows in (ground, loft)),
        spawns=[
            patrol("hare", *corners(), speed=random.choice((0.1, 0.85, 1.5, 4))),
            patrol("giant", *corners(), speed=random.choice((0.25, 1, 2))),
        ],
        warps={Tile(3, 5): Spot(other, Tile(5, 6)), Tile(7, 7): Spot(1 - other, Tile(4, 7))},
        view_radius=random.randint(2, 6),
        ambient_light=random.choice((40, 255)),
        seam_x=6,
    )
