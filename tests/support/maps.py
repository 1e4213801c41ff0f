"""Builds small Tiled files. Parts are records of Tiled's JSON, which `save` can write as XML too.

A tile layer is drawn as text: a digit is a tile ID, "." is empty, and a space ends a row.
"""

import io
import json
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from PIL import Image

from tileglide_protocol.grid import Terrain

TILE_PX = 16
FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
_PROPERTY_TYPES = {bool: "bool", int: "int", float: "float", str: "string"}
_LAYER_TAGS = {"tilelayer": "layer"}
_IMAGE_KEYS = {
    "image": "source",
    "imagewidth": "width",
    "imageheight": "height",
    "transparentcolor": "trans",
}
_DATA_KEYS = ("encoding", "compression", "data", "chunks")


def image_bytes(width=64, height=32, kind="PNG", colour="green", **settings):
    file = io.BytesIO()
    Image.new("RGB", (width, height), colour).save(file, kind, **settings)
    return file.getvalue()


def props(**values):
    return [{"name": k, "type": _PROPERTY_TYPES[type(v)], "value": v} for k, v in values.items()]


def tile(tile_id, **values):
    return {"id": tile_id, "properties": props(**values)}


def tileset(*tiles, **fields):
    """Two rows of four tiles, from the image that `write_map` supplies."""
    sheet = {"image": "sheet.png", "imagewidth": 64, "imageheight": 32}
    size = {"tilewidth": TILE_PX, "tileheight": TILE_PX}
    return {"firstgid": 1, "name": "sheet", **sheet, **size, "tiles": list(tiles), **fields}


def layer(name, rows, **fields):
    if isinstance(rows, str):
        rows = [[int(cell) for cell in row.replace(".", "0")] for row in rows.split()]
    size = {"width": len(rows[0]), "height": len(rows)}
    data = [cell for row in rows for cell in row]
    return {"type": "tilelayer", "name": name, **size, "data": data, **fields}


def floor(width=4, height=3):
    return layer("Ground", [[1] * width] * height)


def objects(name, *things, **fields):
    numbered = [{"id": number, **each} for number, each in enumerate(things, 1)]
    return {"type": "objectgroup", "name": name, "objects": numbered, **fields}


def group(name, *layers, **fields):
    return {"type": "group", "name": name, "layers": list(layers), **fields}


def thing(x, y, width=1, height=1, **fields):
    """An object, measured in tiles."""
    box = {"x": x, "y": y, "width": width, "height": height}
    return {key: tiles * TILE_PX for key, tiles in box.items()} | fields


def corners(*points):
    return [{"x": x * TILE_PX, "y": y * TILE_PX} for x, y in points]


def write_map(path, *layers, **fields):
    """A map as large as its first layer, with `sheet.png` beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not (sheet := path.parent / "sheet.png").exists():
        sheet.write_bytes(image_bytes())
    first = layers[0] if layers else {}
    record = {
        "type": "map",
        "orientation": "orthogonal",
        "width": first.get("width", 4),
        "height": first.get("height", 3),
        "tilewidth": TILE_PX,
        "tileheight": TILE_PX,
        "tilesets": [tileset()],
        "layers": list(layers),
    }
    return save(path, record | fields)


def save(path, record):
    """Writes a map, a tileset or a template, as XML if the suffix ends in x."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.endswith("x"):
        root = _element(record["type"], record | {"type": None})
        text = '<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, "unicode")
        text = text.replace("><", ">\n<")
    else:
        text = json.dumps(record, indent=1, ensure_ascii=False)
    path.write_bytes(text.encode(errors="backslashreplace"))
    return path


def _element(tag, record):
    record = {key: value for key, value in record.items() if value is not None}
    element = Element(tag)
    if image := {new: record.pop(old) for old, new in _IMAGE_KEYS.items() if old in record}:
        element.append(_element("image", image))
    if data := {key: record.pop(key) for key in _DATA_KEYS if key in record}:
        element.append(_data("data", {"encoding": "csv"} | data))
    for key, value in record.items():
        if isinstance(value, list):
            _add_list(element, key, value)
        elif isinstance(value, dict):
            element.append(_element(key, value))
        elif key in ("ellipse", "capsule", "point"):
            SubElement(element, key)
        elif isinstance(value, bool):
            element.set(key, str(value).lower() if tag == "property" else str(int(value)))
        else:
            element.set(key, str(value))
    return element


def _add_list(parent, key, records):
    if key in ("polygon", "polyline"):
        SubElement(parent, key, points=" ".join(f"{each['x']},{each['y']}" for each in records))
    elif key == "layers":
        for each in records:
            tag = _LAYER_TAGS.get(each["type"], each["type"])
            parent.append(_element(tag, each | {"type": None}))
    elif key in ("properties", "animation"):
        tag = "property" if key == "properties" else "frame"
        SubElement(parent, key).extend(_element(tag, each) for each in records)
    else:
        parent.extend(_element(key.removesuffix("s"), each) for each in records)


def _data(tag, record):
    data, chunks = record.pop("data", ""), record.pop("chunks", [])
    element = Element(tag, {key: str(value) for key, value in record.items()})
    element.text = data if isinstance(data, str) else ",".join(map(str, data))
    element.extend(_data("chunk", dict(chunk)) for chunk in chunks)
    return element


def ground_plan(world, depth=0):
    """The first region's terrain, as text: "#" blocks, "." is floor, and "_" is neither."""
    region = world.regions[0]
    bits = region.terrain[depth - region.lowest_depth]
    floors = np.where(bits & Terrain.FLOOR, ".", "_")
    return " ".join(map("".join, np.where(bits & Terrain.BLOCKED, "#", floors)))


def sprites_at(world, x, y, depth=0):
    """The sprites on a tile of the first region, lowest first."""
    region = world.regions[0]
    bounds, layers = region.manifest.bounds, region.layers[depth - region.lowest_depth]
    numbers = (layers[number][y - bounds.y, x - bounds.x] for number in sorted(layers))
    return [region.manifest.sprites[number - 1] for number in numbers if number]


def essence(world):
    """All that a game takes from a plan, in a form that compares."""
    regions = [
        (
            (each.manifest, each.lamps, each.doors, each.warps, each.spawns),
            (each.terrain.tolist(), each.heights.tolist()),
            [{number: grid.tolist() for number, grid in depth.items()} for depth in each.layers],
        )
        for each in world.regions
    ]
    return regions, world.start, world.images, world.markers, world.warnings
