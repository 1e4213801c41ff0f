"""Small worlds from ASCII drawings.

    plan = world("@..#g", view_radius=4)
    plan = world("@123_", "____.")                  # a drawing for each depth, from the lowest up
    plan = joined(region("@..", warps={Tile(2, 0): Spot(1, Tile(0, 0))}), region("..."))

Rows are separated by any white space. Maps are orthogonal by default, so `right` is +x.

    .  floor      #  wall      _  nothing     ~  water     +  door     M  mirror     ^  roof
    %  a wall that can be seen over        |  floor, with a wall on its east edge
    1 2 3  stairs, that many quarters of a storey up       =  a terrace, two quarters up
    @  the start       *  a lamp       a lower-case letter: one of `CREATURES`, or ! for a potion
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tileglide_protocol.grid import Bounds, Projection, Terrain, Tile
from tileglide_protocol.manifest import CLEAR, MISSING_IMAGE, Image, Manifest, Rect, Sprite
from tileglide_protocol.steps import MAX_RISE
from tileglide_server import GamePlan
from tileglide_server.maps.interpret.edges import barred_steps
from tileglide_server.world.plan import Door, Lamp, MapPlan, RegionPlan, Spawn, Spot, WorldPlan

FLOOR_SPRITE, WALL_SPRITE, SHUT_DOOR_SPRITE, OPEN_DOOR_SPRITE, ROOF_SPRITE = range(1, 6)
CREATURES = {
    "d": "dummy",
    "g": "goblin",
    "h": "hare",
    "i": "ghost",
    "k": "skeleton",
    "m": "shaman",
    "n": "snail",
    "r": "runner",
    "t": "giant",
    "u": "guard",
    "v": "villager",
    "w": "wolf",
    "!": "potion",
}

# Terrain, height and sprite.
_FLOOR = (Terrain.FLOOR, 0, FLOOR_SPRITE)
_CELLS = {
    **dict.fromkeys((*".@*|", *CREATURES), _FLOOR),
    **{str(n): (Terrain.FLOOR | Terrain.SLOPE, n * MAX_RISE, FLOOR_SPRITE) for n in (1, 2, 3)},
    "=": (Terrain.FLOOR, 2 * MAX_RISE, FLOOR_SPRITE),
    "#": (Terrain.FLOOR | Terrain.BLOCKED | Terrain.OPAQUE, 0, WALL_SPRITE),
    "%": (Terrain.FLOOR | Terrain.BLOCKED, 0, WALL_SPRITE),
    "~": (Terrain.FLOOR | Terrain.BLOCKED | Terrain.LOW, 0, FLOOR_SPRITE),
    "+": (Terrain.FLOOR | Terrain.DOOR | Terrain.OPAQUE, 0, SHUT_DOOR_SPRITE),
    "M": (Terrain.FLOOR | Terrain.BLOCKED | Terrain.MIRROR, 0, WALL_SPRITE),
    "^": (0, 0, ROOF_SPRITE),
    "_": (0, 0, 0),
}
_LAMP_RADIUS = 5
_EAST_SIDE_SHUT = 0x11  # to leaving, and to entering


class Drawn(NamedTuple):
    plan: RegionPlan
    start: Tile | None


def region(
    *drawings,
    lowest_depth=0,
    spawns=(),
    warps=None,
    view_radius=8,
    ambient_light=255,
    seam_x=None,
    projection=Projection.ORTHOGONAL,
):
    """With `seam_x`, the columns from there on are a second map, named "east"."""
    floors = [drawing.split() for drawing in drawings]
    height, width = max(map(len, floors)), max(len(row) for rows in floors for row in rows)
    planes = np.zeros((3, len(floors), height, width), np.uint16)
    marks = {}
    for level, rows in enumerate(floors):
        for y, row in enumerate(rows):
            for x, mark in enumerate(row):
                planes[:, level, y, x] = _CELLS[mark]
                marks[Tile(x, y, lowest_depth + level)] = mark
    for x, y, depth in warps or ():
        planes[0, depth - lowest_depth, y, x] |= int(Terrain.WARP)

    bounds, square = Bounds(0, 0, width, height), Rect(0, 0, 16, 16)
    sprites = (Sprite(0, square, square),) * ROOF_SPRITE
    maps = [MapPlan("west", bounds._replace(width=seam_x or width), ambient_light)]
    if seam_x:
        maps.append(MapPlan("east", Bounds(seam_x, 0, width - seam_x, height), ambient_light))
    drawn = (Spawn(CREATURES[mark], tile) for tile, mark in marks.items() if mark in CREATURES)
    plan = RegionPlan(
        Manifest(projection, 16, 16, 16, 1, CLEAR, bounds, (Image(MISSING_IMAGE),), sprites, ()),
        tuple(maps),
        lowest_depth,
        planes[0].astype(np.uint8),
        planes[1].astype(np.uint8),
        tuple({0: layer} for layer in planes[2]),
        lamps=tuple(Lamp(tile, _LAMP_RADIUS) for tile, mark in marks.items() if mark == "*"),
        doors={tile: Door(0, OPEN_DOOR_SPRITE) for tile, mark in marks.items() if mark == "+"},
        warps=warps or {},
        spawns=(*drawn, *spawns),
        view_radius=view_radius,
    )
    sides = np.zeros_like(plan.terrain)
    for x, y, depth in (tile for tile, mark in marks.items() if mark == "|"):
        sides[depth - lowest_depth, y, x] = _EAST_SIDE_SHUT
    plan = replace(plan, edges=barred_steps(sides) if sides.any() else None)
    return Drawn(plan, next((tile for tile, mark in marks.items() if mark == "@"), None))


def joined(*regions, unlimited_arrows=False):
    """A world that starts in the first of its regions."""
    plans = tuple(each.plan for each in regions)
    properties = {"unlimited_arrows": unlimited_arrows}
    return WorldPlan(plans, Spot(0, regions[0].start), {}, properties=properties)


def world(*drawings, unlimited_arrows=False, **options):
    """A world of one region, which takes the options."""
    return joined(region(*drawings, **options), unlimited_arrows=unlimited_arrows)


def game(rules, *drawings, **options):
    """Some rules, on a world of one region."""
    return GamePlan("game", rules, world(*drawings, **options), Path(), ())


def lawn(side):
    """The drawing of a square of open ground, with the start in its middle."""
    rows = ["." * side] * side
    rows[side // 2] = "." * (side // 2) + "@" + "." * (side - side // 2 - 1)
    return " ".join(rows)


def patrol(kind, *corners, name="", speed=None):
    """A spawn that starts on the first corner and walks round them all."""
    route = tuple(Tile(*corner) for corner in corners)
    return Spawn(kind, route[0], name, route, speed)
