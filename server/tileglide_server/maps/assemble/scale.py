"""Suits the size of the figures, and how far players see, to the size of a map's tiles."""

import math

from tileglide_protocol.limits import MAX_FIGURE_SCALE, MAX_VIEW_RADIUS
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.read.geometry import Grid
from tileglide_server.world.plan import DEFAULT_VIEW_RADIUS

# The grid that the game is tuned for.
_HOME_GRID = Grid(isometric=True, width=32, height=16)
# The tile widths that the figures suit at their own size.
_ISOMETRIC_TILE_PX = 32
_ORTHOGONAL_TILE_PX = 20
# A client's first window, and the width to which it zooms a tile there.
_WINDOW_PX = (1280, 720)
_SHOWN_ISOMETRIC_PX = 48
_SHOWN_ORTHOGONAL_PX = 40
# Beyond the window's edge, for the camera's glide and for art that overhangs its tile.
_SPARE_TILES = 2


def figure_scale(context: MapContext) -> int:
    """The whole number by which figures are enlarged."""
    suited = _ISOMETRIC_TILE_PX if context.grid.isometric else _ORTHOGONAL_TILE_PX
    scale = context.options.figure_scale or context.document.properties.integer("figure_scale")
    return min(max(scale or round(context.grid.width / suited), 1), MAX_FIGURE_SCALE)


def view_radius(context: MapContext) -> int:
    """Unless it is stated, enough to fill the window."""
    radius = context.options.view_radius or context.document.properties.integer("view_radius")
    return min(max(radius or _filling_radius(context.grid), 1), MAX_VIEW_RADIUS)


def _filling_radius(grid: Grid) -> int:
    if grid == _HOME_GRID:
        return DEFAULT_VIEW_RADIUS
    if grid.isometric:
        zoom = math.ceil(_SHOWN_ISOMETRIC_PX / grid.width)
    else:
        zoom = min(range(1, 9), key=lambda n: abs(math.log(n * grid.width / _SHOWN_ORTHOGONAL_PX)))
    corner = grid.from_screen(_WINDOW_PX[0] / 2 / zoom, _WINDOW_PX[1] / 2 / zoom)
    return max(math.ceil(max(corner)) + _SPARE_TILES, DEFAULT_VIEW_RADIUS)
