"""How bright each tile is. It is worked out once: lamps do not move, and doors count as shut."""

import numpy as np
import tcod
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain
from tileglide_server.world.plan import Lamp, RegionPlan

_FULL = 255


def line_of_sight(opaque: NDArray[np.bool_], row: int, column: int) -> NDArray[np.bool_]:
    """The tiles that can be seen from one, walls included. If A sees B, then B sees A."""
    algorithm = tcod.constants.FOV_SYMMETRIC_SHADOWCAST
    return tcod.map.compute_fov(~opaque, (row, column), algorithm=algorithm)


def bake_light(plan: RegionPlan) -> NDArray[np.uint8]:
    """Each map's ambient light plus its lamps', indexed like `plan.terrain`."""
    left, top, _, _ = plan.manifest.bounds
    light = np.full(plan.terrain.shape, _FULL, np.uint8)
    for each in plan.maps:
        x, y, width, height = each.bounds
        light[:, y - top : y - top + height, x - left : x - left + width] = each.ambient_light
    for lamp in plan.lamps:
        level = lamp.tile.depth - plan.lowest_depth
        _shine(lamp, lamp.tile.y - top, lamp.tile.x - left, plan.terrain[level], light[level])
    return light


def _shine(
    lamp: Lamp, row: int, column: int, terrain: NDArray[np.uint8], light: NDArray[np.uint8]
) -> None:
    top, left = max(row - lamp.radius, 0), max(column - lamp.radius, 0)
    window = np.s_[top : row + lamp.radius + 1, left : column + lamp.radius + 1]
    if light[window].min() == _FULL:
        return
    lit = line_of_sight(terrain[window] & Terrain.OPAQUE != 0, row - top, column - left)
    rows, columns = np.indices(lit.shape)
    distance = np.hypot(rows + top - row, columns + left - column)
    glow = lamp.level * np.clip(1 - distance / max(lamp.radius, 1), 0, 1) * lit
    light[window] = np.minimum(light[window] + glow, _FULL)
