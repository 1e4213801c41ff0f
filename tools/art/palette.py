"""The one palette: a ramp of six shades for each material, from cool shadow to warm light.

Every picture is an array of palette indices until it is saved.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike, NDArray

Pixels = NDArray[np.uint8]

SHADES = 6
CLEAR, SHADOW, INK = 0, 1, 2
_FIXED = ((0, 0, 0, 0), (22, 26, 70, 92), (33, 22, 38, 255))


class Ramp(IntEnum):
    """A material."""

    GRASS = 0
    LEAF = 1
    PINE = 2
    AUTUMN = 3
    DIRT = 4
    COBBLE = 5
    STONE = 6
    ROCK = 7
    WATER = 8
    WOOD = 9
    TIMBER = 10
    PLASTER = 11
    CLAY = 12
    SLATE = 13
    STRAW = 14
    SKIN = 15
    BLUE = 16
    RED = 17
    GREEN = 18
    GOLD = 19
    VIOLET = 20
    STEEL = 21
    GOBLIN = 22
    ICE = 23
    FIRE = 24
    ROSE = 25
    BRICK = 26


_RAMPS = {
    Ramp.GRASS: "2c4a38 4e763a 688e3a 7ea03e 98b246 c0ca5c",
    Ramp.LEAF: "172e30 224834 336638 4f8a3a 7fae42 bcd262",
    Ramp.PINE: "12242e 193a3a 225244 326e4a 52904e 8ab45c",
    Ramp.AUTUMN: "42222e 73342e a8502e d47c30 eeaa3e fad870",
    Ramp.DIRT: "463034 6e4c3e 96704c b88e5a cca66a e2c488",
    Ramp.COBBLE: "453a44 74645e 94826f ab9980 c0ae90 d8c8a6",
    Ramp.STONE: "302a40 524a60 787080 a69a92 c8baa2 ecdebc",
    Ramp.ROCK: "1e1826 382c3e 54444e 766062 988074 bea48c",
    Ramp.WATER: "1c3458 24527a 2c7094 3c92a8 6cbcbc d0f0e0",
    Ramp.WOOD: "38222a 5c3830 825236 a87242 c69454 e2ba76",
    Ramp.TIMBER: "261a26 38242c 4e3030 6a4236 87583e a8764c",
    Ramp.PLASTER: "50404e 967e7c c0a898 e6d2ae f4e6c4 fffae6",
    Ramp.CLAY: "401e2e 6a2c34 933c36 b8543a d87646 f0a262",
    Ramp.SLATE: "1e2238 2c3654 3c4e70 506c8a 7090a4 a0b8bc",
    Ramp.STRAW: "4a302c 7a5232 a67838 cca046 e6c25e f8e492",
    Ramp.SKIN: "542c34 9a5648 d08a64 f0b284 fccc9c ffe6c0",
    Ramp.BLUE: "1a1e48 243680 2c56b4 3c7cdc 64a8f0 a8d8fa",
    Ramp.RED: "3c162e 701e36 a62a38 d8443c f07452 fcb080",
    Ramp.GREEN: "122e34 16503e 1c7a4c 2ca45c 62cc70 b4eca0",
    Ramp.GOLD: "50302a 905626 cc8626 f0b430 fcd850 fff4a8",
    Ramp.VIOLET: "261842 422470 6436a0 8c52cc b884ec e8c8fc",
    Ramp.STEEL: "24263c 444c68 6c7a94 9cacbc ccd8dc fafcf8",
    Ramp.GOBLIN: "1e3428 3c6030 68942e 98c238 c0dc54 e8f494",
    Ramp.ICE: "22346c 3464ac 48a0dc 7cd4f0 b8f0f8 f4fffc",
    Ramp.FIRE: "701e28 c03826 f06c24 fca430 ffd858 fffac8",
    Ramp.ROSE: "4c2040 88365c c05478 e8829c f8b0b8 ffe0dc",
    Ramp.BRICK: "452e3a 70484a 94665a b47e66 c89674 dcb48c",
}

COLOURS = np.array(
    [*_FIXED, *((*bytes.fromhex(code), 255) for ramp in Ramp for code in _RAMPS[ramp].split())],
    dtype=np.uint8,
)


def shade(ramp: ArrayLike, level: ArrayLike) -> Pixels:
    """The palette index of the nearest shade of a ramp, where level 3 is its plain colour."""
    step = np.clip(np.floor(np.asarray(level) + 0.5), 0, SHADES - 1)
    return np.asarray(len(_FIXED) + np.asarray(ramp) * SHADES + step, dtype=np.uint8)


def ramp_of(pixels: Pixels) -> NDArray[np.int64]:
    """The ramp of each pixel, or -1 for one of the fixed colours."""
    return (pixels.astype(np.int64) - len(_FIXED)) // SHADES
