"""A piece is the art and the Tiled properties of one tile, before it has a place in a tileset."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from art.palette import Pixels
from art.raycast import MAP_LENS, Exposure, Viewport
from art.solids import Model

Properties = Mapping[str, bool | int | float | str]

STOREY_PX = 32
DIAMOND = Viewport(32, 16, 16, 8)
CANVAS = Viewport(64, 104, 32, 76)
ANIMATION_FRAMES = 4


@dataclass(frozen=True, eq=False)
class Piece:
    """One tile."""

    frames: Pixels  # indexed [frame, y, x]
    frame: Viewport = CANVAS
    properties: Properties = field(default_factory=dict)
    caster: Model = field(default_factory=list)  # throws its shadow
    opened: "Piece | None" = None  # what a door shows while open
    frame_ms: int = 125


def _picture(model: Model, outline: bool) -> Pixels:
    exposure = Exposure(model, MAP_LENS, CANVAS)
    exposure.add_sun_shadows()
    return exposure.develop(outline=outline)


def block(model: Model, **properties: bool | int) -> Piece:
    """A piece that joins its neighbours, and so has no outline."""
    return Piece(_picture(model, outline=False)[None], CANVAS, properties, model)


def prop(model: Model, **properties: bool | int) -> Piece:
    """An outlined piece, which collides unless told otherwise."""
    frames = _picture(model, outline=True)[None]
    return Piece(frames, CANVAS, {"collides": True, **properties}, model)


@cache
def raised(piece: Piece, by_px: int) -> Piece:
    """A piece to stand on a terrace, since a client lifts actors but not tiles."""
    return replace(piece, frames=np.roll(piece.frames, -by_px, axis=1), caster=[])


def animated(model_at: Callable[[float], Model], **properties: bool | int) -> Piece:
    """A `prop` that loops, from its model at each phase between 0 and 1."""
    models = [model_at(i / ANIMATION_FRAMES) for i in range(ANIMATION_FRAMES)]
    frames = np.array([_picture(model, outline=True) for model in models])
    return Piece(frames, CANVAS, {"collides": True, **properties}, models[0])
