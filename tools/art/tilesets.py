"""Gives pieces their tile numbers, in three Tiled tilesets of different cell sizes.

A piece goes into the smallest cell that holds it, since a client pays for every pixel of a cell.
Pieces that look and behave the same share a number.
"""

from typing import Any

import numpy as np

from art.palette import Pixels
from art.pieces import CANVAS, DIAMOND, Piece, Properties
from art.raycast import Viewport

SHEET_WIDTH = 1024
_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}


def tiled_properties(properties: Properties) -> list[dict[str, Any]]:
    """Properties in the form of Tiled's JSON."""
    return [
        {"name": name, "type": _TYPES[type(value)], "value": value}
        for name, value in sorted(properties.items())
    ]


class Sheet:
    """One tileset."""

    def __init__(self, name: str, cell: Viewport, first_gid: int) -> None:
        self.name, self.cell, self.first_gid = name, cell, first_gid
        self._pictures: list[Pixels] = []
        self._tiles: list[dict[str, Any]] = []
        self._ids: dict[tuple[bytes, str], int] = {}

    def _cropped(self, piece: Piece) -> Pixels:
        left = piece.frame.origin_x - self.cell.origin_x
        top = piece.frame.origin_y - self.cell.origin_y
        return piece.frames[:, top : top + self.cell.height, left : left + self.cell.width]

    def holds(self, piece: Piece) -> bool:
        """Whether a piece, and the door that it opens to, lose no pixel in this cell."""
        whole = np.count_nonzero(self._cropped(piece)) == np.count_nonzero(piece.frames)
        return bool(whole) and (piece.opened is None or self.holds(piece.opened))

    def add(self, piece: Piece) -> int:
        """A piece's id in this tileset."""
        frames, properties = self._cropped(piece), dict(piece.properties)
        if piece.opened:
            properties["door"] = self.add(piece.opened)
        key = (frames.tobytes(), repr(properties))
        if key not in self._ids:
            first = self._ids[key] = len(self._pictures)
            self._pictures.extend(frames)
            tile: dict[str, Any] = {}
            if properties:
                tile["properties"] = tiled_properties(properties)
            if len(frames) > 1:
                ids = range(first, len(self._pictures))
                tile["animation"] = [{"tileid": i, "duration": piece.frame_ms} for i in ids]
            if tile:
                self._tiles.append({"id": first, **tile})
        return self._ids[key]

    def image(self) -> Pixels:
        """Every picture, in rows."""
        width, height = self.cell[:2]
        columns = SHEET_WIDTH // width
        cells = np.pad(self._pictures, ((0, -len(self._pictures) % columns), (0, 0), (0, 0)))
        rows = cells.reshape(-1, columns, height, width)
        return rows.transpose(0, 2, 1, 3).reshape(-1, SHEET_WIDTH)

    def document(self) -> dict[str, Any]:
        """The .tsj file."""
        cell, image_height = self.cell, len(self.image())
        columns = SHEET_WIDTH // cell.width
        return {
            "type": "tileset",
            "version": "1.10",
            "name": self.name,
            "image": f"{self.name}.png",
            "imagewidth": SHEET_WIDTH,
            "imageheight": image_height,
            "tilewidth": cell.width,
            "tileheight": cell.height,
            "columns": columns,
            "tilecount": columns * image_height // cell.height,
            "margin": 0,
            "spacing": 0,
            # Tiled sets a picture's bottom left corner on that of the diamond's bounding box.
            "tileoffset": {
                "x": DIAMOND.origin_x - cell.origin_x,
                "y": cell.height - cell.origin_y - DIAMOND.origin_y,
            },
            "tiles": self._tiles,
        }


class Tilesets:
    """The sheets that all of the bundled maps share."""

    def __init__(self) -> None:
        # First numbers leave each sheet room to grow.
        self.sheets = (
            Sheet("ground", DIAMOND, 1001),
            Sheet("tiles", Viewport(32, 48, 16, 40), 1),
            Sheet("large", CANVAS, 501),
        )
        self._gids: dict[Piece, int] = {}

    def gid(self, piece: Piece) -> int:
        """The number by which a map refers to a piece."""
        if piece not in self._gids:
            sheet = next(sheet for sheet in self.sheets if sheet.holds(piece))
            self._gids[piece] = sheet.first_gid + sheet.add(piece)
        return self._gids[piece]
