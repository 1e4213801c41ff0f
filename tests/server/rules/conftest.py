"""`play(Game, "@.c#")` runs some rules on a drawn map. Any other letter is an object's class."""

import json
import wave

import pytest
from PIL import Image

from tileglide_protocol.wire import encode
from tileglide_server.rules import Sound
from tileglide_server.testing import Playtest

FLOOR, WALL, PLANK = 1, 2, 3


def write_map(path, drawing, objects=()):
    rows = drawing.split()
    marks = [(x, y, mark) for y, row in enumerate(rows) for x, mark in enumerate(row)]
    drawn = [
        {"type": "start" if mark == "@" else mark, "name": mark, "x": 16 * x, "y": 16 * y}
        for x, y, mark in marks
        if mark not in ".#"
    ]
    everything = [
        {"id": n, "width": 16, "height": 16, **it} for n, it in enumerate([*drawn, *objects], 1)
    ]
    size = {"width": len(rows[0]), "height": len(rows)}
    solid = [{"name": name, "type": "bool", "value": True} for name in ("collides", "opaque")]
    Image.new("RGB", (48, 16), "grey").save(path.with_name("tiles.png"))
    tileset = {
        **{"firstgid": 1, "name": "tiles", "image": "tiles.png", "tilewidth": 16, "tileheight": 16},
        **{"imagewidth": 48, "imageheight": 16, "columns": 3, "tilecount": 3},
        "tiles": [{"id": WALL - 1, "properties": solid}, {"id": PLANK - 1, "type": "plank"}],
    }
    data = [WALL if mark == "#" else FLOOR for *_, mark in marks]
    layers = [
        {"type": "tilelayer", "name": "ground", "data": data, **size},
        {"type": "objectgroup", "name": "things", "objects": everything},
    ]
    document = {"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16, **size}
    path.write_text(json.dumps({**document, "tilesets": [tileset], "layers": layers}))
    return path


@pytest.fixture
def on_map(tmp_path):
    """Gives some rules a map."""

    def on_map(rules, drawing="@....", objects=()):
        path = write_map(tmp_path / "map.tmj", drawing, objects)
        return type(rules.__name__, (rules,), {"map": path})

    return on_map


@pytest.fixture
def play(on_map):
    """Returns the table and its first player."""

    def play(rules, drawing="@....", objects=(), **options):
        table = Playtest(on_map(rules, drawing, objects), **options)
        return table, table.join("ann")

    return play


@pytest.fixture
def draw_map():
    return write_map


@pytest.fixture
def bell(tmp_path):
    with wave.open(str(tmp_path / "bell.wav"), "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(bytes(80))
    return Sound(tmp_path / "bell.wav")


@pytest.fixture
def send():
    """Gives the server any message from a player, as a late or a changed client might."""

    def send(player, message):
        run = player._run
        run.server.receive(player._client.session, encode(message), run.now_us)

    return send
