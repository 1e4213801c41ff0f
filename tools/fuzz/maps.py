"""Fuzz the Tiled map reader. It needs `pip install atheris`, and is not in CI.

    python tools/fuzz/maps.py -max_total_time=120 -timeout=10 [FOLDER OF SAMPLES]

Any bytes must give either one printable line of error, or a world that starts on open floor and
serves nothing but images. Random bytes rarely parse, so each input is also read as a list of edits
to a sound map.
"""

import copy
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import atheris

from tileglide_protocol.grid import Terrain

with atheris.instrument_imports(include=["tileglide_server"]):
    from tileglide_server.maps import MapError, inspect_map, load_world
    from tileglide_server.maps.interpret import conventions
    from tileglide_server.maps.read.images import measure

SHEET = Path(str(files("tileglide_server") / "content" / "ground.png"))
BOX = {"x": 8, "y": 8, "width": 16, "height": 16}
CORNERS = [{"x": 0, "y": 0}, {"x": 30, "y": -5}, {"x": 9, "y": 5}]


def properties(**values: object) -> list[dict[str, object]]:
    return [{"name": name, "value": value} for name, value in values.items()]


def tile_layer(name: str, *data: int) -> dict[str, object]:
    return {"type": "tilelayer", "name": name, "width": 3, "height": 2, "data": list(data)}


TILES = [
    {"id": 1, "properties": properties(door=2, light=3, slope=True, height=8)},
    {"id": 2, "animation": [{"tileid": 1, "duration": 90}], "objectgroup": {"objects": [BOX]}},
    {"id": 3, "image": "sheet.png", **BOX},
]
OBJECTS = [
    {**BOX, "gid": 3, "name": "start"},
    {**BOX, "gid": 4, "rotation": 90},
    {**BOX, "type": "warp", "properties": properties(dest_map="other", dest_x=1, dest_y=1)},
    {**BOX, "type": "monster", "polygon": CORNERS, "properties": properties(kind="wolf")},
]
UPSTAIRS = {"type": "group", "layers": [tile_layer("Over", 0, 3, 0, 0, 0, 1)]}
SOUND_MAP = {
    "orientation": "orthogonal",
    **{"width": 3, "height": 2, "tilewidth": 16, "tileheight": 8},
    "properties": properties(storey_px=16, seam_east="other", seam_east_offset=1),
    "tilesets": [{"tilewidth": 32, "tileheight": 16, "image": "sheet.png", "tiles": TILES}],
    "layers": [
        tile_layer("Ground", 1, 1, 1, 1, 1, 1),
        tile_layer("Walls", 0, 2, 3, 4, 0, 0),
        {"type": "objectgroup", "name": "Objects", "objects": OBJECTS},
        UPSTAIRS | {"properties": properties(depth=1)},
    ],
}
KEYS = (
    "x y width height rotation gid template ellipse point polyline offsetx offsety opacity visible "
    "tintcolor repeatx repeaty image imagewidth imageheight margin spacing columns tilecount "
    "firstgid source infinite chunks encoding compression objectalignment tilerendersize fillmode "
    "tileoffset properties"
)
WORDS = "isometric imagelayer base64 zlib zstd grid preserve-aspect-fit sheet.png map.tmj 1,1"
VALUES = [
    *(None, True, False, "", "\0", "\ud800", "²", [], {}, CORNERS, [BOX], BOX),
    *(-(2**33), -1, 0, 1e-300, 0.5, 1, 2, 7, 45, 1024, 70_000, 2**29 + 3, 2**32 - 1, 2**33),
    *WORDS.split(),
]
NAMES = [name for table in vars(conventions).values() if type(table) is tuple for name in table]
NAMES = [name for name in NAMES if type(name) is str]


def slots(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from slots(value[key])


def edited(content: bytes) -> bytes:
    choices = atheris.FuzzedDataProvider(content[:64])
    record = json.loads(json.dumps(SOUND_MAP))
    while choices.remaining_bytes():
        parent, key = choices.PickValueInList(list(slots(record)))
        if isinstance(parent, dict) and choices.ConsumeBool():
            key = choices.PickValueInList(KEYS.split())
        values = NAMES if key in ("name", "type") and choices.ConsumeBool() else VALUES
        parent[key] = copy.deepcopy(choices.PickValueInList(values))
    return json.dumps(record).encode()


def check(path: Path, content: bytes) -> None:
    path.write_bytes(content)
    try:
        report = inspect_map(path)
        assert "".join(
            (report.name, *report.found, *report.ignored, *report.warnings)
        ).isprintable()
        world = load_world(path)
    except MapError as error:
        assert all(each.isprintable() for each in str(error).split()) and "\n" not in str(error)
        return
    region, (x, y, depth) = world.regions[0], world.start.tile
    left, top, _, _ = region.manifest.bounds
    bits = region.terrain[depth - region.lowest_depth, y - top, x - left]
    assert bits & (Terrain.FLOOR | Terrain.BLOCKED) == Terrain.FLOOR
    assert all(map(measure, world.images.values()))


def fuzz(folder: Path) -> None:
    shutil.copy(SHEET, folder / "sheet.png")
    (folder / "other.tmj").write_text(json.dumps(SOUND_MAP | {"properties": []}))

    def check_raw_and_edited(content: bytes) -> None:
        measure(content)
        check(folder / "map.tmj", content)
        check(folder / "map.tmj", edited(content))

    atheris.Setup(sys.argv, check_raw_and_edited)
    atheris.Fuzz()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fuzz(Path(scratch))
