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
from tileglide_client.input import Button, Click
from tileglide_client.input.focus import SCRIPTED
from tileglide_client.presentation.frame import Actor, Frame
from tileglide_client.view import Overlay, View
from tileglide_client.view.pieces import TilePiece
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.json_form import from_json, to_json
from tileglide_protocol.look import DEFAULT_LOOK, Traits
from tileglide_protocol.messages import Report
from tileglide_protocol.panels import Panel
from tileglide_protocol.steps import SUBTICKS
from tileglide_protocol.wire import decode_client

Run = dict[str, Any]
Seen = dict[str, Any]

# Holds every scene whole.
_WINDOW = (640, 480)
# Frames this many times further apart leave no fade unfinished.
_UNHURRIED = 1000


def frame_times(run: Run) -> list[int]:
    """The instant of each frame."""
    return [first + n * every for first, every, count in run["frames"] for n in range(count)]


def apply_input(game: Game, entry: list[Any]) -> None:
    """Gives a game one of a run's inputs."""
    match entry:
        case [at_us, "hold", key, flags]:
            game.post(Button(at_us, f"{SCRIPTED}{key}", bool(flags), flags))
        case [at_us, "click", click]:
            game.post(Click(at_us, from_json(click, WalkTo | Target, "click")))
        case [_, "predict", is_on]:
            game.controls.menu.predict = is_on


def frames(run: Run, game: Game) -> Iterator[Frame]:
    """Each frame that has a map. Messages and inputs come before the first frame that is due."""
    game.connect()
    arrivals, inputs = deque(run["arrivals"]), deque(run.get("inputs", ()))
    for now_us in frame_times(run):
        while arrivals and arrivals[0][0] <= now_us:
            arrived_us, message = arrivals.popleft()
            game.receive(bytes.fromhex(message), arrived_us)
        while inputs and inputs[0][0] <= now_us:
            apply_input(game, inputs.popleft())
        if frame := game.frame(now_us):
            yield frame


def motion(run: Run) -> Iterator[Seen]:
    """The render time and every position, on each frame."""
    return map(_motion, frames(run, Game(GameOptions())))


def prediction(run: Run) -> Iterator[Seen]:
    """The motion of each frame, with the hero's clip and the commands that it sends."""
    game = Game(GameOptions())
    for frame in frames(run, game):
        hero, sent = frame.hero, map(decode_client, game.outgoing(frame.now_us))
        commands = [each.command for each in sent if isinstance(each, Report) and each.command]
        yield _motion(frame) | {
            "hero": [hero.clip.name.lower(), hero.frame, hero.facing.name.lower()],
            "corrections": game.diagnostics.corrections,
            "commands": [[*each[:4], each.render_time / SUBTICKS] for each in commands],
        }


def shown(run: Run) -> Iterator[Seen]:
    """The panels, the view, the looks and the effects, on each frame."""
    for frame in frames(run, Game(GameOptions())):
        *numbers, light, music = frame.view
        yield {
            "at_us": frame.now_us,
            "panels": [to_json(panel, Panel) for panel in frame.panels],
            "camera": [round(each, 4) for each in numbers],
            "light": list(light),
            "music": {each.file.hex(): round(each.volume, 4) for each in music},
            "looks": {str(each.identity.entity_id): _look(each) for each in frame.actors},
            "effects": [[each.actor.identity.entity_id, each.kind] for each in frame.effects],
        }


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


def _motion(frame: Frame) -> Seen:
    places = {
        str(actor.identity.entity_id): [round(each, 4) for each in (actor.x, actor.y, actor.z)]
        for actor in sorted(frame.actors, key=lambda actor: actor.identity)
    }
    return {"at_us": frame.now_us, "render_time": round(frame.time.tick, 4), "positions": places}


def _look(actor: Actor) -> Seen:
    traits = to_json(actor.look.traits_since(DEFAULT_LOOK), Traits)
    return {"clip": actor.clip.name.lower(), "frame": actor.frame, **traits}
