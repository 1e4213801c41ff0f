"""The arrays that are worked out once from a region's plan, and that all its copies share."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tileglide_protocol.grid import Terrain
from tileglide_server.interest.arrays import Mask
from tileglide_server.world.ground import Ground
from tileglide_server.world.light import bake_light
from tileglide_server.world.plan import RegionPlan


class Scenery:
    """Nothing writes to it. It holds no reference to its plan, so it ends when the plan does."""

    def __init__(self, plan: RegionPlan, margin: int) -> None:
        # For patches: flat, in the order of the plan's arrays.
        self.terrain, self.heights = plan.terrain.ravel(), plan.heights.ravel()
        self.light = bake_light(plan).ravel()
        self.edges = None if plan.edges is None else plan.edges.ravel()
        self.layers = [{n: layers[n].ravel() for n in sorted(layers)} for layers in plan.layers]
        """For each level, from the lowest depth up."""

        # For sight: indexed [row, column, level] with a margin, as addresses run.
        exists = plan.terrain != 0
        for level, layers in enumerate(plan.layers):
            for sprites in layers.values():
                exists[level] |= sprites != 0
        self.exists = _with_margin(exists, margin)
        self.opaque = _with_margin(plan.terrain & int(Terrain.OPAQUE) != 0, margin)
        self.shells = _Shells(plan, self.exists, margin) if len(plan.terrain) > 1 else None


class _Shells:
    """What shows of buildings from outdoors. A region of one level has none."""

    def __init__(self, plan: RegionPlan, exists: Mask, margin: int) -> None:
        self.covered = np.zeros_like(exists)
        for level in range(len(plan.terrain) - 1):
            self.covered[..., level] = exists[..., level + 1 :].any(axis=2)
        self.roofs = exists & ~self.covered
        # A wall with a window in it blocks, but is not opaque.
        walls = _with_margin(plan.terrain & int(Terrain.OPAQUE | Terrain.BLOCKED) != 0, margin)
        open_air = _grown(~self.covered) & ~walls  # with the ground under eaves
        self.outer_walls = self.covered & walls & _grown(open_air)


_BY_PLAN: WeakKeyDictionary[RegionPlan, Scenery] = WeakKeyDictionary()


def scenery_of(ground: Ground) -> Scenery:
    """The scenery of a region's plan."""
    if (scenery := _BY_PLAN.get(ground.plan)) is None:
        scenery = _BY_PLAN[ground.plan] = Scenery(ground.plan, ground.margin)
    return scenery


def _with_margin(by_level: NDArray[Any], margin: int) -> Mask:
    """A plan's array, [level, row, column], as [row, column, level] with a margin."""
    levels, height, width = by_level.shape
    padded = np.zeros((height + 2 * margin, width + 2 * margin, levels), np.bool_)
    padded[margin:-margin, margin:-margin] = by_level.transpose(1, 2, 0)
    return padded


def _grown(mask: Mask) -> Mask:
    """With the eight neighbours of each tile. The margin keeps edges from wrapping."""
    for axis in (0, 1):
        mask = mask | np.roll(mask, 1, axis) | np.roll(mask, -1, axis)
    return mask
