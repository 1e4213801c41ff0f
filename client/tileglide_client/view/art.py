"""What a piece of art is, and the names by which one is found in a cache."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygame import Surface

from tileglide_client.view.cache import surface_bytes
from tileglide_protocol.manifest import ClipKind


class Cel(NamedTuple):
    """One cell of a figure's sheet."""

    figure: int  # or an outfit's number
    clip: ClipKind
    facing: int  # on screen, in eighths of a turn
    frame: int


class Stub(NamedTuple):
    """A near wall's sprite with its top cut off."""

    sprite: int
    height: int  # from 0 for the lowest cut up to FULL for none


# A tile's sprite number, a wall's stub, or a figure's cel.
Subject = int | Stub | Cel


def cel_number(
    figure: NDArray[np.int64],
    clip: NDArray[np.int64],
    facing: NDArray[np.int64],
    frame: NDArray[np.int64],
) -> NDArray[np.int64]:
    """Cels as single numbers, which are found in a cache in a third of the time."""
    return figure << 24 | clip << 16 | facing << 8 | frame


def cel_of(number: int) -> Cel:
    """The inverse of `cel_number`."""
    return Cel(number >> 24, ClipKind(number >> 16 & 0xFF), number >> 8 & 0xFF, number & 0xFF)


class Art(NamedTuple):
    """Pixels, and where they go relative to a foot point."""

    surface: Surface
    dx: int
    dy: int


def art_bytes(art: Art) -> int:
    """What a cache is charged for a piece of art."""
    return surface_bytes(art.surface)
