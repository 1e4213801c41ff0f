"""How to draw a region: the manifest that comes with each new map.

It holds rectangles and hashes. The images themselves travel apart, by hash.
"""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from typing import NamedTuple

from tileglide_protocol.grid import Bounds, Projection

# The hash of an image that the server could not read. Clients draw placeholders for it.
MISSING_IMAGE = bytes(32)


class Colour(NamedTuple):
    """Red, green, blue and alpha, from 0 to 255."""

    red: int
    green: int
    blue: int
    alpha: int = 255


WHITE = Colour(255, 255, 255)
CLEAR = Colour(0, 0, 0, 0)


class Rect(NamedTuple):
    """Pixels."""

    x: int
    y: int
    width: int
    height: int


class Stance(IntEnum):
    """How a tile's sprite sorts against the actors at its depth."""

    GROUND = 0  # under them
    UPRIGHT = 1  # among them, by its tile's foot point
    OVERHEAD = 2  # over them


class Flip(IntFlag):
    """Applied as Tiled does: the diagonal (swap x and y) first."""

    HORIZONTAL = 1
    VERTICAL = 2
    DIAGONAL = 4


class ClipKind(IntEnum):
    """What a figure can be seen doing. A figure that lacks a clip shows `IDLE`."""

    IDLE = 0
    WALK = 1
    STRIKE = 2
    THROW = 3
    CAST = 4
    FALLEN = 5


@dataclass(frozen=True, slots=True)
class Image:
    """An image file, named by the SHA-256 of its bytes."""

    sha256: bytes
    colour_key: Colour = CLEAR  # pixels of this colour are transparent, unless its alpha is 0


class AnimationFrame(NamedTuple):
    """One frame of an animated tile."""

    sprite: int
    duration_ms: int


@dataclass(frozen=True, slots=True)
class Sprite:
    """The art of one tile layer. Sprite number n is `Manifest.sprites[n - 1]`; 0 is none."""

    image: int
    source: Rect
    # Where the flipped art goes, relative to the centre of the tile's floor at height 0.
    # A size other than the source's scales it.
    target: Rect
    stance: Stance = Stance.GROUND
    flip: int = 0
    tint: Colour = WHITE  # multiplied in; its alpha is the opacity
    frames: tuple[AnimationFrame, ...] = ()  # if any, these sprites are drawn in its place


@dataclass(frozen=True, slots=True)
class Clip:
    """A grid of equal cells: frames run rightward from `first`, and facings downward.

    With eight facings, row 0 faces screen right and each next row turns clockwise.
    """

    kind: ClipKind
    first: Rect
    frames: int
    facings: int


@dataclass(frozen=True, slots=True)
class FigureArt:
    """The art of one kind of entity."""

    name: str
    image: int
    foot_x: int  # the pixel of a cell that stands on the entity's foot point
    foot_y: int
    stature_px: int  # from the foot to the top of the head, where labels go
    frames_per_tile: int  # of the walk clip, which follows distance
    glow: Colour  # CLEAR for none
    clips: tuple[Clip, ...]


@dataclass(frozen=True, slots=True)
class Manifest:
    """What a client needs to draw a region, a set of connected maps."""

    projection: Projection
    tile_width: int
    tile_height: int
    storey_px: int  # how far up the screen one depth lies
    figure_scale: int  # figures are enlarged by this, to suit the size of the tiles
    background: Colour
    bounds: Bounds
    images: tuple[Image, ...]
    sprites: tuple[Sprite, ...]
    figures: tuple[FigureArt, ...]
