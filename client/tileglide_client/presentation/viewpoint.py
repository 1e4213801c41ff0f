"""The camera, the light and the music at the render time, with their fades worked out.

Each of the three fades by itself, so a cut of the camera does not hurry a slow nightfall. A change
in mid-fade blends from the mixture that it finds, so nothing jumps.
"""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Generic, TypeVar

from tileglide_client.presentation.frame import Actor, Music, ShownView
from tileglide_protocol.game_info import FULL_VOLUME, GameInfo
from tileglide_protocol.manifest import Colour
from tileglide_protocol.view import Camera, Frame, LookAt, View

# With more changes than this under way or waiting, the oldest is finished early.
_MOST_CHANGES = 64

_Value = TypeVar("_Value")
_Point = Sequence[float]


class _Fader(Generic[_Value]):
    """One value, and the changes to it that are under way or waiting."""

    def __init__(self) -> None:
        self._changes: deque[tuple[_Value, int, float]] = deque(maxlen=_MOST_CHANGES)

    def change(self, value: _Value, start: int, ticks: float) -> None:
        if not self._changes or self._changes[-1][0] != value:
            self._changes.append((value, start, ticks))

    def mixture(self, tick: float) -> list[tuple[_Value, float]]:
        """The values in the mixture, newest first, with weights that add up to 1."""
        parts: list[tuple[_Value, float]] = []
        left = 1.0
        for at in reversed(range(len(self._changes))):
            value, start, ticks = self._changes[at]
            if at == 0 or tick >= start + ticks:
                for _ in range(at):
                    self._changes.popleft()
                return [*parts, (value, left)]
            if tick > start:
                share = (tick - start) / ticks
                weight = left * share * share * (3 - 2 * share)  # It starts and ends gently.
                parts.append((value, weight))
                left -= weight
        return parts


class Viewpoint:
    """Takes each change of the view with its tick, and gives the view of each frame."""

    def __init__(self) -> None:
        self._music: _Fader[Music | None] = _Fader()
        self.cut()

    def cut(self) -> None:
        """Forgets the last map's camera and light. Its music fades into the next."""
        self._camera: _Fader[Camera | None] = _Fader()
        self._light: _Fader[Colour] = _Fader()
        self._points: dict[Camera | None, _Point] = {}  # of the last frame's cameras
        self._centre: _Point | None = None

    def change(self, view: View, game: GameInfo, tick: int, tick_us: int) -> None:
        """Takes the view that holds from a tick on."""
        ticks, music = view.fade_ms * 1000 / tick_us, None
        if view.music is not None and view.volume:
            music = Music(game.sounds[view.music], view.volume / FULL_VOLUME)
        self._camera.change(view.camera, tick, ticks)
        self._light.change(view.light, tick, ticks)
        self._music.change(music, tick, ticks)

    def sample(self, tick: float, hero: Actor, actors: Sequence[Actor]) -> ShownView:
        """The view on a frame."""
        cameras = self._camera.mixture(tick)
        self._points = {camera: self._point_of(camera, hero, actors) for camera, _ in cameras}
        self._centre = x, y, z = _blend((self._points[each], weight) for each, weight in cameras)
        sizes = [(each.bounds[2:], weight) for each, weight in cameras if isinstance(each, Frame)]
        framing = sum(weight for _, weight in sizes)
        width, height = (side / framing for side in _blend(sizes)) if framing else (0, 0)
        light = Colour(*(int(each + 0.5) for each in _blend(self._light.mixture(tick))))
        volumes: dict[bytes, float] = {}
        for music, weight in self._music.mixture(tick):
            if music:
                volumes[music.file] = volumes.get(music.file, 0) + music.volume * weight
        playing = tuple(map(Music._make, volumes.items()))
        return ShownView(x, y, z, framing, width, height, light, playing)

    def _point_of(self, camera: Camera | None, hero: Actor, actors: Sequence[Actor]) -> _Point:
        if camera is None:
            return hero.x, hero.y, hero.z
        if isinstance(camera, LookAt):
            return camera.tile
        if isinstance(camera, Frame):
            x, y, width, height = camera.bounds
            return x + (width - 1) / 2, y + (height - 1) / 2, camera.depth
        for actor in actors:
            if actor.identity.entity_id == camera.entity_id:
                middle = (actor.look.size - 1) / 2
                return actor.x + middle, actor.y + middle, actor.z
        # While the entity is not drawn, its camera stays where it was.
        return self._points.get(camera) or self._centre or (hero.x, hero.y, hero.z)


def _blend(parts: Iterable[tuple[_Point, float]]) -> list[float]:
    weighted = ([each * weight for each in values] for values, weight in parts)
    return [sum(column) for column in zip(*weighted, strict=True)]
