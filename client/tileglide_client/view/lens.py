"""From tiles to pixels: the projection at one zoom.

*World pixels* are screen pixels, counted from the centre of tile (0, 0). Scenery has whole ones,
and the camera shifts them all by the same whole number, so no seam can open.
"""

from collections.abc import Callable
from math import floor, gcd, log
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from pygame import Rect

from tileglide_protocol.grid import Projection
from tileglide_protocol.manifest import Manifest

Pixel = tuple[int, int]
Size = tuple[int, int]
_Number = TypeVar("_Number", float, NDArray[np.float32])
_Coordinate = TypeVar("_Coordinate", float, NDArray[np.float64])

# Whole numbers keep pixels crisp. Their inverses are for very large tiles.
_ZOOMS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 5, 6, 8)
# In this window an isometric tile is enlarged to at least the first width, and an orthogonal one
# to as near the second as can be. A server's sight is sized to match.
_USUAL_WINDOW = (1280, 720)
_ISOMETRIC_TILE_PX, _ORTHOGONAL_TILE_PX = 48, 40
# Shrinking loses detail, so it is chosen only for tiles that stay this wide.
_LEAST_SHRUNK_TILE_PX = 64
# Zooming out stops here, which bounds the number of tiles in a window.
_LEAST_TILE_PX = 24
# A room that is shown whole is no larger than sight, so its tiles may be smaller.
_LEAST_FRAMED_TILE_PX = 8
_FINEST_ZOOM_STEPS = 16
# A room may be drawn at this share of the largest size that fits, for the sake of even pixels.
_WORTH_EVEN_PIXELS = 0.85


class Lens:
    """The projection of one region at one zoom."""

    def __init__(self, manifest: Manifest, zoom: float) -> None:
        self.zoom = zoom
        self.isometric = manifest.projection is Projection.ISOMETRIC
        self.tile_width = manifest.tile_width * zoom
        self.tile_height = manifest.tile_height * zoom
        self.storey = manifest.storey_px * zoom
        self.figure_zoom = manifest.figure_scale * zoom
        self.mark_px = min(max(round(self.figure_zoom), 1), 4)
        """The size of a label's pixels: that of a figure's, within what stays readable."""

    def project(
        self, x: _Coordinate, y: _Coordinate, z: _Coordinate | float = 0
    ) -> tuple[_Coordinate, _Coordinate]:
        """A point in world pixels."""
        if self.isometric:
            return (x - y) * self.tile_width / 2, (x + y) * self.tile_height / 2 - z * self.storey
        return x * self.tile_width, y * self.tile_height - z * self.storey

    def pixel(self, x: float, y: float, z: float = 0) -> Pixel:
        """The world pixel that holds a point."""
        across, down = self.project(x, y, z)
        return floor(across), floor(down)

    def unproject(self, across: _Number, down: _Number, z: float = 0) -> tuple[_Number, _Number]:
        """The point at a height that lies under a world pixel."""
        u, v = across / self.tile_width, (down + z * self.storey) / self.tile_height
        return (v + u, v - u) if self.isometric else (u, v)

    def tiles_under(self, area: Rect) -> Rect:
        """The least rectangle of tiles whose floors, at height 0, cover some world pixels."""
        corners = area.topleft, area.topright, area.bottomleft, area.bottomright
        xs, ys = zip(*(self.unproject(float(x), float(y)) for x, y in corners), strict=True)
        left, top = round(min(xs)), round(min(ys))
        return Rect(left, top, round(max(xs)) - left + 1, round(max(ys)) - top + 1)

    def outline(self, side: float = 1) -> list[tuple[float, float]]:
        """The corners of a square of tiles, in pixels from its centre."""
        half = side / 2
        return [self.project(x * half, y * half) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def choose_zoom(manifest: Manifest, window: Size, wanted: float | None, steps: int) -> float:
    """The zoom that is some steps from the wanted one, or from one that suits the window."""
    zooms = _zooms(manifest)
    start = _suited(manifest, window) if wanted is None else wanted
    nearest = min(range(len(zooms)), key=lambda index: abs(zooms[index] - start))
    return zooms[min(max(nearest + steps, 0), len(zooms) - 1)]


def zoom_to_fit(manifest: Manifest, fits: Callable[[Lens], bool]) -> float:
    """A zoom at which a room fits. A whole one keeps pixels even, and is worth a little waste."""
    # At each multiple of this, every tile starts on a whole pixel.
    common = gcd(manifest.tile_width, manifest.tile_height, _FINEST_ZOOM_STEPS * 2)
    step = min(2 / common, 1)
    zooms = [step * times for times in range(1, floor(_ZOOMS[-1] / step + 0.5) + 1)]
    zooms = [each for each in zooms if each * manifest.tile_width >= _LEAST_FRAMED_TILE_PX] or [1]
    fitting = [each for each in zooms if fits(Lens(manifest, each))] or zooms[:1]
    for evenness in (1, 0.5):
        even = max((each for each in fitting if each % evenness == 0), default=0)
        if even >= _WORTH_EVEN_PIXELS * fitting[-1]:
            return even
    return fitting[-1]


def _zooms(manifest: Manifest) -> list[float]:
    """The player's zooms: those at which every tile still starts on a whole pixel."""
    halves = manifest.tile_width / 2, manifest.tile_height / 2
    return [
        zoom
        for zoom in _ZOOMS
        if zoom >= 1
        or (halves[0] * 2 * zoom >= _LEAST_TILE_PX and all(half * zoom % 1 == 0 for half in halves))
    ]


def _suited(manifest: Manifest, window: Size) -> float:
    fits = window[0] / _USUAL_WINDOW[0], window[1] / _USUAL_WINDOW[1]
    if (
        manifest.projection is Projection.ORTHOGONAL
        and manifest.tile_width <= _LEAST_SHRUNK_TILE_PX
    ):
        # Sight is a square here, whose straight edge must stay beyond the window's longer side.
        suited = _ORTHOGONAL_TILE_PX * max(fits) / manifest.tile_width
        return min((zoom for zoom in _ZOOMS if zoom >= 1), key=lambda zoom: abs(log(zoom / suited)))
    tile_px = _ISOMETRIC_TILE_PX * min(fits)
    for zoom in _zooms(manifest):
        least = tile_px if zoom >= 1 else max(tile_px, _LEAST_SHRUNK_TILE_PX)
        if manifest.tile_width * zoom >= least:
            return zoom
    return _ZOOMS[-1]
