"""The bytes of places and of tile content. All integers are big-endian."""

from itertools import pairwise

import construct as c

from tileglide_protocol import limits
from tileglide_protocol.grid import STOREY, Bounds, Tile
from tileglide_protocol.messages import Area, Layer, Patch
from tileglide_protocol.wire.fields import I8, I16, U8, U16, Listed, Shaped, checked, within

DEPTH = within(I8, limits.MIN_DEPTH, limits.MAX_DEPTH)
HEIGHT = within(U8, 0, STOREY - 1)
TILE = Shaped(Tile, x=I16, y=I16, depth=DEPTH)

_REGION_SIDE = within(U16, 1, limits.MAX_REGION_SIDE)
BOUNDS = Shaped(Bounds, x=I16, y=I16, width=_REGION_SIDE, height=_REGION_SIDE)


def _stray_bits(area: Area) -> str | None:
    padding = -(area.width * area.height) % 8
    stray = int.from_bytes(area.bits[-1:]) % (1 << padding)
    return "bits are set past the last tile" if stray else None


def _unordered(layers: tuple[Layer, ...]) -> str | None:
    ascending = all(a.number < b.number for a, b in pairwise(layers))
    return None if ascending else "layers are not in ascending order"


def _too_high(heights: bytes) -> str | None:
    return f"a height is not 0 to {STOREY - 1}" if max(heights, default=0) >= STOREY else None


_AREA_SIDE = within(U8, 1, 2 * limits.MAX_VIEW_RADIUS + 1)
AREA = checked(
    Shaped(
        Area,
        depth=DEPTH,
        x=I16,
        y=I16,
        width=_AREA_SIDE,
        height=_AREA_SIDE,
        bits=c.Bytes(lambda area: (area.width * area.height + 7) // 8),
    ),
    _stray_bits,
)

_PLANE = c.Bytes(lambda patch: patch.area.population)
_LAYER = Shaped(
    Layer,
    number=within(U8, 0, limits.MAX_LAYERS - 1),
    sprites=c.Bytes(lambda layer: 2 * layer._._.area.population),
)
PATCH = Shaped(
    Patch,
    area=AREA,
    terrain=_PLANE,
    heights=checked(_PLANE, _too_high),
    light=_PLANE,
    layers=checked(Listed(within(U8, 0, limits.MAX_LAYERS), _LAYER), _unordered),
)
