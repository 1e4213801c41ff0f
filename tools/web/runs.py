"""Plays a run in the Python client: arrivals and frame times in, what is drawn out.

protocol/fixtures/runs/README.md describes the format, and runs.js is the browser client's twin.
"""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from pygame import Surface

from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import Overlay, View
from tileglide_client.view.pieces import TilePiece

Run = dict[str, Any]
Seen = dict[str, Any]

# Holds every scene whole.
_WINDOW = (640, 480)
# Frames this many times further apart leave no fade unfinished.
_UNHURRIED = 1000


def frame_times(run: Run) -> list[int]:
    """The instant of each frame."""
    return [first + n * every for first, every, count in run["frames"] for n in range(count)]


def frames(run: Run, game: Game) -> Iterator[Frame]:
    """Each frame that has a map. A message is read before the first frame at or after it."""
    game.connect()
    arrivals = deque(run["arrivals"])
    for now_us in frame_times(run):
        while arrivals and arrivals[0][0] <= now_us:
            arrived_us, message = arrivals.popleft()
            game.receive(bytes.fromhex(message), arrived_us)
        if frame := game.frame(now_us):
            yield frame


def motion(run: Run) -> Iterator[Seen]:
    """The render time and every position, on each frame."""
    for frame in frames(run, Game(GameOptions())):
        places = {
            str(actor.identity.entity_id): [round(each, 4) for each in (actor.x, actor.y, actor.z)]
            for actor in sorted(frame.actors, key=lambda actor: actor.identity)
        }
        yield {"at_us": frame.now_us, "render_time": round(frame.time.tick, 4), "positions": places}


def order(run: Run) -> Iterator[Seen]:
    """The ground and the queue, back to front, on each frame."""
    game, view, surface = Game(GameOptions()), View(Assets(), zoom=1), Surface(_WINDOW)
    overlay = Overlay(game.controls.menu, game.diagnostics, bare=True)
    for frame in frames(run, game):
        view.draw(surface, replace(frame, now_us=frame.now_us * _UNHURRIED), overlay, force=True)
        assert view.picture is not None, "there are no images to wait for"
        landscape = view.picture.landscape
        ground = landscape.vicinity.ground.within(view.picture.camera.window)
        queue = [(piece.key, _name(piece)) for piece in landscape.standing.pieces if piece.opacity]
        queue += [(each.key, f"#{each.actor.identity.entity_id}") for each in view.picture.actors]
        yield {
            "at_us": frame.now_us,
            "ground": " ".join(map(_name, ground)),
            "queue": " ".join(name for _, name in sorted(queue)),
        }


def text_of(run: Run) -> str:
    """JSON with one arrival or frame a line."""

    def written(value: object) -> str:
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join(json.dumps(each, separators=(",", ":")) for each in value) + "\n]"

    return "{\n" + ",\n".join(f'"{key}": {written(value)}' for key, value in run.items()) + "\n}\n"


def _name(piece: TilePiece) -> str:
    layer = next(layer for layer, sprite in piece.cell.sprites if sprite == piece.sprite)
    return f"{piece.tile.x},{piece.tile.y},{piece.tile.depth}/{layer}"
