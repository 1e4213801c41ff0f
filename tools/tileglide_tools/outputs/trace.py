"""`--trace`: one JSON line a frame, from the same values that the painter gets."""

import json
from typing import Any, TextIO

from tileglide_client.game import Observer
from tileglide_client.input import InputEvent
from tileglide_client.presentation.frame import Actor, Frame
from tileglide_protocol import ticks

_DECIMALS = 6
_NO_MAP_YET = {"tick": None, "drawn": False, "camera": None, "entities": (), "snaps": ()}


class Trace(Observer):
    """Writes whole lines, so that another program can follow the file."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._first_us: int | None = None

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        if self._first_us is None:
            self._first_us = now_us
        line = {"t_ms": (now_us - self._first_us) / 1000} | (
            _NO_MAP_YET if frame is None else _describe(frame)
        )
        self._file.write(json.dumps(line) + "\n")


def _describe(frame: Frame) -> dict[str, Any]:
    return {
        "tick": ticks.wrap(frame.tick),
        "drawn": frame.changed,
        "camera": [round(frame.view.x, _DECIMALS), round(frame.view.y, _DECIMALS)],
        "entities": [_entity(actor, frame) for actor in frame.actors],
        "snaps": [{"id": snap.entity_id, "reason": snap.reason} for snap in frame.snaps],
        "render_tick": round(frame.time.tick, _DECIMALS),
        "holding": frame.time.held > 0,
        "map": frame.place.name,
        "effects": [
            {"id": effect.actor.identity.entity_id, "kind": effect.kind, "damage": effect.damage}
            for effect in frame.effects
        ],
    }


def _entity(actor: Actor, frame: Frame) -> dict[str, Any]:
    figure = frame.manifest.figures[actor.look.figure].name
    return {
        "id": actor.identity.entity_id,
        "name": actor.look.name or figure,
        "hero": actor.identity == frame.hero.identity,
        "x": round(actor.x, _DECIMALS),
        "y": round(actor.y, _DECIMALS),
        "z": round(actor.z, _DECIMALS),
        "tile": actor.tile,
        "clip": actor.clip.name.lower(),
        "frame": actor.frame,
        "generation": actor.identity.generation,
        "figure": figure,
        "facing": actor.facing.name.lower(),
        "light": actor.light,
        "health": actor.look.health,
    }
