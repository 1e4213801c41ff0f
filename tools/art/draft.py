"""A map being laid out, and its export as Tiled JSON."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from art import nature
from art.ground import VARIANTS, Soil, ground
from art.noise import billow, speckle
from art.pieces import DIAMOND, STOREY_PX, Piece, Properties
from art.shadows import cast_shadows
from art.tilesets import Tilesets, tiled_properties

Place = tuple[int, int]
Document = dict[str, Any]

# Each layer's stance, in the order of drawing.
LAYERS = {
    "cliffs": "ground",
    "ground": "ground",
    "flowers": "ground",
    "shadows": "ground",
    "things": "upright",
    "on top": "upright",
}
# Turf repeats after this many tiles, which is more than a window shows and lets a large map
# compress to almost nothing.
TURF_PERIOD = 30


def area(left: int, top: int, right: int, bottom: int) -> list[Place]:
    """The tiles of a rectangle, edges included."""
    return [(x, y) for y in range(top, bottom + 1) for x in range(left, right + 1)]


class Mark(NamedTuple):
    """An object: on one tile, or with a route through several."""

    type: str
    name: str
    places: Sequence[Place]
    depth: int
    properties: Properties

    def document(self, number: int, top: int) -> Document:
        """Tiled measures both axes of an isometric map in tile heights."""
        (x, y), unit = self.places[0], DIAMOND.height
        route = [{"x": (i - x) * unit, "y": (j - y) * unit} for i, j in self.places]
        return {
            "id": number,
            "type": self.type,
            "name": self.name,
            "x": x * unit + unit // 2,
            "y": (y - top) * unit + unit // 2,
            "visible": True,
            **({"polygon" if route[2:] else "polyline": route} if route[1:] else {"point": True}),
            **({"properties": tiled_properties(self.properties)} if self.properties else {}),
        }


class Draft:
    """Soil at the corners of tiles, pieces in layers, and objects."""

    def __init__(self, width: int, height: int, soil: Soil = Soil.GRASS) -> None:
        self.width, self.height = width, height
        self.places = area(0, 0, width - 1, height - 1)
        self.soil = np.full((height + 1, width + 1), soil)
        self.layers: dict[tuple[int, str], dict[Place, Piece]] = defaultdict(dict)
        self.things = self.layers[0, "things"]
        self.indoors: set[Place] = set()
        self._marks: list[Mark] = []
        # Where each corner lies, in a space in which tile centres are whole numbers.
        self._y, self._x = np.indices(self.soil.shape) - 0.5

    def mottle(self, soil: Soil, above: float = 0.58) -> None:
        """Scatter patches of a soil over the whole map."""
        self.soil[billow(self._x / 3, self._y / 3, 11, TURF_PERIOD // 3) > above] = soil

    def spread(self, soil: Soil, radius: float, *line: tuple[float, float]) -> None:
        """Lay a soil around a point, or along a line through several."""
        for (x, y), (end_x, end_y) in pairwise((line[0], *line)):
            dx, dy, across, down = end_x - x, end_y - y, self._x - x, self._y - y
            t = np.clip((across * dx + down * dy) / (dx * dx + dy * dy or 1), 0, 1)
            self.soil[np.hypot(across - t * dx, down - t * dy) <= radius] = soil

    def corners(self, x: int, y: int) -> tuple[int, ...]:
        """The soils at a tile's corners."""
        return tuple(self.soil[y : y + 2, x : x + 2].ravel().tolist())

    def is_turf(self, x: int, y: int) -> bool:
        """Whether a tile is grass with nothing on it."""
        taken = (x, y) in self.things or (x, y) in self.indoors
        return not taken and set(self.corners(x, y)) <= {Soil.GRASS, Soil.LUSH}

    def put(self, piece: Piece, *places: Place, depth: int = 0, layer: str = "things") -> None:
        """Set a piece on tiles, in place of what their layer held."""
        self.layers[depth, layer].update(dict.fromkeys(places, piece))

    def pave(self, soil: Soil, places: Sequence[Place], depth: int = 0) -> None:
        """Lay a floor with straight edges."""
        for x, y in places:
            self.put(ground((soil,) * 4, x, y), (x, y), depth=depth, layer="ground")

    def mark(
        self, type_: str, *places: Place, name: str = "", depth: int = 0, **properties: str | float
    ) -> None:
        """Add an object."""
        self._marks.append(Mark(type_, name, places, depth, properties))

    def finish(self, *, cliffs: bool = True, shadows: bool = True) -> None:
        """Turn the soil into tiles, and add shadows and the cliffs of the near edges."""
        ys, xs = np.indices((self.height, self.width)) % TURF_PERIOD
        variants = (speckle(xs, ys) * VARIANTS).astype(int).tolist()
        floor = self.layers[0, "ground"]
        for x, y in self.places:
            if (x, y) not in floor:
                floor[x, y] = ground(self.corners(x, y), x, y, variants[y][x])
        if cliffs:
            edges = [(x, y) for x, y in self.places if x == self.width - 1 or y == self.height - 1]
            self.put(nature.cliff(), *edges, layer="cliffs")
        if shadows and self.things:
            cast = cast_shadows(self._casters(), self.width, self.height)
            hidden = {p for p, piece in self.things.items() if piece.properties.get("opaque")}
            for place in sorted((cast.keys() & floor.keys()) - self.indoors - hidden):
                self.put(cast[place], place, layer="shadows")

    def _casters(self) -> Iterator[tuple[int, int, int, Piece]]:
        for (depth, layer), pieces in self.layers.items():
            if layer == "things":
                yield from ((x, y, depth, piece) for (x, y), piece in pieces.items())

    def _layers_at(self, depth: int, tilesets: Tilesets, rows: range) -> Iterator[Document]:
        for name, stance in LAYERS.items():
            gids = np.zeros((len(rows), self.width), dtype="<u4")
            for (x, y), piece in self.layers[depth, name].items():
                if y in rows:
                    gids[y - rows.start, x] = tilesets.gid(piece)
            if gids.any():
                yield {
                    "type": "tilelayer",
                    "name": name,
                    "width": self.width,
                    "height": len(rows),
                    "properties": tiled_properties({"stance": stance}),
                    "encoding": "base64",
                    "compression": "zlib",
                    "data": base64.b64encode(zlib.compress(gids.tobytes(), 9)).decode(),
                }
        objects = [
            mark.document(number, rows.start)
            for number, mark in enumerate(self._marks, 1)
            if mark.depth == depth and mark.places[0][1] in rows
        ]
        if objects:
            yield {"type": "objectgroup", "name": "objects", "objects": objects}

    def export(
        self,
        tilesets: Tilesets,
        background: str,
        rows: range | None = None,
        **properties: str | int,
    ) -> Document:
        """The .tmj file of the whole draft, or of some of its rows."""
        rows = rows or range(self.height)
        groups = [
            {
                "type": "group",
                "name": f"depth {depth}",
                "offsety": -depth * STOREY_PX,
                "properties": tiled_properties({"depth": depth}),
                "layers": layers,
            }
            for depth in sorted({depth for depth, _ in self.layers})
            if (layers := list(self._layers_at(depth, tilesets, rows)))
        ]
        every: list[Any] = groups.copy()
        for number, layer in enumerate(every, 1):
            layer.update(id=number, x=0, y=0, opacity=1, visible=True)
            every += layer.get("layers", [])
        sheets = sorted(tilesets.sheets, key=lambda sheet: sheet.first_gid)
        return {
            "type": "map",
            "version": "1.10",
            "orientation": "isometric",
            "renderorder": "right-down",
            "infinite": False,
            "width": self.width,
            "height": len(rows),
            "tilewidth": DIAMOND.width,
            "tileheight": DIAMOND.height,
            "backgroundcolor": background,
            "nextlayerid": len(every) + 1,
            "nextobjectid": len(self._marks) + 1,
            "properties": tiled_properties({"storey_px": STOREY_PX, **properties}),
            "tilesets": [{"firstgid": s.first_gid, "source": f"{s.name}.tsj"} for s in sheets],
            "layers": groups,
        }
