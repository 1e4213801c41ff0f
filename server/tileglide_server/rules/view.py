"""A view: a camera, a light and music. The world, each instance and each hero have one."""

import math
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Final, NamedTuple, TypeVar

from tileglide_protocol import view as wire
from tileglide_protocol.game_info import FULL_VOLUME
from tileglide_protocol.grid import Bounds, Tile
from tileglide_protocol.limits import MAX_VIEW_RADIUS
from tileglide_protocol.manifest import WHITE, Colour
from tileglide_server.rules import checks
from tileglide_server.rules.looks import Looks, body_of
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.stage import Stage
from tileglide_server.rules.tiles import Tiles, check_inside, map_at, region_of
from tileglide_server.world import Body, Region

_Value = TypeVar("_Value")
_USUAL_FADE_SECONDS, _LONGEST_FADE_SECONDS = 1, 60


class Camera(Enum):
    """The cameras that name no entity or place."""

    ON_HERO = "on the hero"
    WHOLE_MAP = "on the whole map"


class Music(Enum):
    """Music that is no sound."""

    SILENCE = "silence"


ON_HERO: Final = Camera.ON_HERO
WHOLE_MAP: Final = Camera.WHOLE_MAP
SILENCE: Final = Music.SILENCE


class View:
    """What players see and hear of the world. A value of None leaves the choice to a wider view."""

    __slots__ = ("_camera", "_changed", "_fade", "_light", "_music", "_stage")

    def __init__(self, stage: Stage, changed: Callable[[], object]) -> None:
        self._stage, self._changed = stage, changed
        self._camera: Camera | Looks | Tiles | None = None
        self._light: float | Colour | None = None
        self._music: Sound | Music | None = None
        self._fade: float | None = None

    @property
    def camera(self) -> Camera | Looks | Tiles | None:
        """`ON_HERO`, `WHOLE_MAP`, an entity to follow, a location, or a Tiled object's area."""
        return self._camera

    @camera.setter
    def camera(self, camera: Camera | Looks | Tiles | None) -> None:
        if not isinstance(camera, Camera | Looks | Tiles | None):
            raise TypeError(
                f"the camera is {camera!r}, not ON_HERO, WHOLE_MAP, an entity or a Location"
            )
        if isinstance(camera, Tiles):
            check_inside(region_of(camera), camera.tile)
            if problem := _why_too_wide(_bounds_of(camera.tiles), region_of(camera), camera.map):
                raise ValueError(problem)
        self._camera = camera
        self._changed()

    @property
    def light(self) -> float | Sequence[int] | None:
        """From 0 for black to 1 for day, or the light's red, green and blue from 0 to 255."""
        return self._light

    @light.setter
    def light(self, light: float | Sequence[int] | None) -> None:
        if isinstance(light, Sequence):
            self._light = checks.colour("the light", light)._replace(alpha=255)
        else:
            self._light = None if light is None else checks.number("the light", light, 0, 1)
        self._changed()

    @property
    def music(self) -> Sound | Music | None:
        """A sound that plays in a loop, or `SILENCE`."""
        return self._music

    @music.setter
    def music(self, music: Sound | Music | None) -> None:
        if not isinstance(music, Music | None):
            self._stage.catalogue.sound_number(music)
        self._music = music
        self._changed()

    @property
    def fade(self) -> float | None:
        """The seconds that each change of the view takes. If no view sets it, that is 1."""
        return self._fade

    @fade.setter
    def fade(self, seconds: float | None) -> None:
        if seconds is not None:
            if isinstance(seconds, checks.Ticks):
                seconds = seconds * self._stage.tick_duration_us / 1e6
            seconds = checks.number("the fade", seconds, 0, _LONGEST_FADE_SECONDS)
        self._fade = seconds
        self._changed()


class Aim(NamedTuple):
    """A camera as the client is told it, and the eye that decides what the client is sent."""

    camera: wire.Camera | None = None
    eye: Body | Tile | None = None


def aim_for(hero: Body, views: Sequence[View], warn: Callable[[str], object]) -> Aim:
    """The nearest view's camera. One on something that is gone or elsewhere is passed over."""
    region = hero.region
    for view in views:
        camera = view.camera
        if camera is ON_HERO:
            break
        if camera is WHOLE_MAP:
            here = map_at(region, hero.tile)
            if not (problem := _why_too_wide(here.bounds, region, here.name)):
                return _framing(here.bounds, hero.tile.depth)
            warn(problem)
        elif isinstance(camera, Looks):
            if (body := body_of(camera)) is hero:
                break
            if body.region is region and not (body.is_gone or body.invisible):
                return Aim(wire.Follow(body.entity_id), body)
        elif isinstance(camera, Tiles) and region_of(camera) is region:
            if len(camera.tiles) > 1:
                return _framing(_bounds_of(camera.tiles), camera.tile.depth)
            return Aim(wire.LookAt(camera.tile), camera.tile)
    return Aim()


def merged(views: Sequence[View], camera: wire.Camera | None, stage: Stage) -> wire.View:
    """One player's view, from the views that apply to it, nearest first."""
    light = _nearest([view.light for view in views])
    music = _nearest([view.music for view in views])
    fade = _nearest([view.fade for view in views])
    if isinstance(light, float | int):
        light = [round(light * 255)] * 3
    cue = stage.catalogue.cue(music) if isinstance(music, Sound) else None
    return wire.View(
        camera,
        Colour(*light) if light else WHITE,
        cue.sound if cue else None,
        cue.volume if cue else FULL_VOLUME,
        round(1000 * (_USUAL_FADE_SECONDS if fade is None else fade)),
    )


def _nearest(values: Sequence[_Value | None]) -> _Value | None:
    return next((value for value in values if value is not None), None)


def _framing(bounds: Bounds, depth: int) -> Aim:
    middle = Tile(bounds.x + bounds.width // 2, bounds.y + bounds.height // 2, depth)
    return Aim(wire.Frame(bounds, depth), middle)


def _bounds_of(tiles: Sequence[Tile]) -> Bounds:
    xs, ys = [tile.x for tile in tiles], [tile.y for tile in tiles]
    return Bounds(min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1)


def _why_too_wide(bounds: Bounds, region: Region, name: str) -> str:
    """A player is sent only the tiles within the map's `view_radius` of the camera."""
    needed = math.ceil((max(bounds.width, bounds.height) - 1) / 2)
    if needed <= region.ground.plan.view_radius:
        return ""
    problem = f"a camera cannot show {bounds.width} × {bounds.height} tiles of {name} at once"
    if needed > MAX_VIEW_RADIUS:
        return f"{problem}: the most is {2 * MAX_VIEW_RADIUS + 1} each way"
    return f"{problem}: give the map the property view_radius = {needed}"
