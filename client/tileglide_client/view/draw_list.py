"""Many sprites as columns of numbers, so that a frame moves, culls and sorts them in one go."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pygame import Surface

from tileglide_client.view.art import Art
from tileglide_client.view.lens import Pixel

Blit = tuple[Surface, Pixel]
Integers = NDArray[np.int64]


class DrawList(NamedTuple):
    """Surfaces and their top left corners."""

    surfaces: NDArray[np.object_]
    lefts: Integers
    tops: Integers

    @classmethod
    def of(cls, arts: Sequence[Art], xs: Integers | int = 0, ys: Integers | int = 0) -> "DrawList":
        """Each art at its foot point."""
        surfaces, dxs, dys = zip(*arts, strict=True) if arts else ((), (), ())
        lefts, tops = np.fromiter(dxs, np.int64) + xs, np.fromiter(dys, np.int64) + ys
        return cls(np.fromiter(surfaces, np.object_), lefts, tops)

    def moved(self, across: Integers | int, down: Integers | int) -> "DrawList":
        """The same surfaces, further on."""
        return DrawList(self.surfaces, self.lefts + across, self.tops + down)

    def take(self, indices: Integers) -> "DrawList":
        """Some of the entries, in another order."""
        return DrawList(self.surfaces[indices], self.lefts[indices], self.tops[indices])

    def blit_at(self, index: int) -> Blit:
        """One entry."""
        return self.surfaces[index], (int(self.lefts[index]), int(self.tops[index]))

    def blits(self) -> Iterator[Blit]:
        """Every entry, for `Surface.fblits`."""
        corners = zip(self.lefts.tolist(), self.tops.tolist(), strict=True)
        return zip(self.surfaces.tolist(), corners, strict=True)


def merged(*lists: tuple[DrawList, Integers]) -> DrawList:
    """Some lists as one, by a number for each entry. Equal numbers keep their order."""
    columns = zip(*(each for each, _ in lists), strict=True)
    order = np.concatenate([numbers for _, numbers in lists]).argsort(kind="stable")
    return DrawList(*(np.concatenate(column)[order] for column in columns))
