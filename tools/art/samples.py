"""The maps and sheets of the template and the crate puzzle."""

from typing import Any

from art import flat
from art.draft import Document
from art.palette import Pixels, Ramp

_VAULT = """
###################
#..........#......#
#.@....c...#.c..c.#
#..........#......#
#...n...####......#
#..........D...c..#
#.c.....####......#
#..........#......#
#.....c..k.#.c..c.#
#..........#......#
###################
"""
_WAREHOUSE = """
###############
#.......#.....#
#.@..x..#.....#
#.......#..x..#
#..p..p.G.....#
#.......#.....#
#.s..x..#.....#
#...p...#.....#
###############
"""
# For each mark, its object's class and the tile that is drawn over the floor there.
_MARKS = {
    "#": ("", "wall"),
    "@": ("start", ""),
    "c": ("coin", ""),
    "k": ("key", ""),
    "n": ("keeper", ""),
    "D": ("vault door", "door"),
    "x": ("crate", ""),
    "p": ("plate", "plate"),
    "s": ("switch", "switch"),
    "G": ("gate", "bars"),
}
_GIDS = {name: gid for gid, name in enumerate(flat.TILES, 1)}


def template_files() -> dict[str, Document | Pixels]:
    """What `tileglide new` copies, apart from its Python."""
    return {
        "map.tmj": _map(_VAULT),
        "tiles.png": flat.tiles(),
        "hero.png": flat.walker(Ramp.BLUE, Ramp.WOOD),
        "keeper.png": flat.walker(Ramp.VIOLET, Ramp.STEEL),
        "coin.png": flat.coin(),
        "key.png": flat.key(),
    }


def crates_files() -> dict[str, Document | Pixels]:
    """The same for the crate puzzle."""
    return {
        "warehouse.tmj": _map(_WAREHOUSE),
        "tiles.png": flat.tiles(),
        "blue.png": flat.walker(Ramp.BLUE, Ramp.WOOD),
        "red.png": flat.walker(Ramp.RED, Ramp.STRAW),
        "crate.png": flat.crate(),
    }


def _map(drawing: str) -> Document:
    rows = drawing.split()
    size = {"width": len(rows[0]), "height": len(rows)}
    marks = [
        (x, y, _MARKS.get(mark, ("", "")))
        for y, row in enumerate(rows)
        for x, mark in enumerate(row)
    ]
    planes = {
        "floor": [_GIDS["floor"]] * len(marks),
        "markings": [_GIDS[tile] if tile in ("plate", "switch") else 0 for *_, (_, tile) in marks],
        "walls": [
            _GIDS[tile] if tile in ("wall", "door", "bars") else 0 for *_, (_, tile) in marks
        ],
    }
    shown = {"x": 0, "y": 0, "opacity": 1, "visible": True}
    layers: list[dict[str, Any]] = [
        {"name": name, "type": "tilelayer", **shown, **size, "data": data}
        for name, data in planes.items()
    ]
    placed = [(x, y, kind) for x, y, (kind, _) in marks if kind]
    objects = [
        {"id": number, "name": "", "type": kind, "x": x * flat.TILE, "y": y * flat.TILE}
        | {"width": flat.TILE, "height": flat.TILE, "rotation": 0, "visible": True}
        for number, (x, y, kind) in enumerate(placed, 1)
    ]
    layers.append({"name": "things", "type": "objectgroup", **shown, "objects": objects})
    cell = {"tilewidth": flat.TILE, "tileheight": flat.TILE}
    return {
        "type": "map",
        "version": "1.10",
        "orientation": "orthogonal",
        "renderorder": "right-down",
        "infinite": False,
        **size,
        **cell,
        "backgroundcolor": "#14121e",
        "nextlayerid": len(layers) + 1,
        "nextobjectid": len(objects) + 1,
        "tilesets": [_tileset() | cell],
        "layers": [{"id": number, **layer} for number, layer in enumerate(layers, 1)],
    }


def _tileset() -> dict[str, Any]:
    count = len(flat.TILES)
    solid = {"properties": [{"name": "collides", "type": "bool", "value": True}]}
    return {
        "firstgid": 1,
        "name": "tiles",
        "image": "tiles.png",
        "imagewidth": count * flat.TILE,
        "imageheight": flat.TILE,
        "columns": count,
        "tilecount": count,
        "margin": 0,
        "spacing": 0,
        "tiles": [
            {"id": gid - 1, "type": name, **(solid if name == "wall" else {})}
            for name, gid in _GIDS.items()
        ],
    }
