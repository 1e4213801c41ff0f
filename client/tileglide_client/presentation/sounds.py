"""Which sounds start on a frame, how loud and from which side.

A cue plays when the render time reaches its tick. A footstep plays when a step is first drawn.
Drawing never goes back in time, so a rollback repeats neither.
"""

import heapq
import math
from collections import deque
from operator import attrgetter

from tileglide_client.presentation.frame import Actor, HeardSound
from tileglide_protocol.game_info import FULL_VOLUME, GameInfo, SoundCue
from tileglide_protocol.grid import Projection, Tile

# A sound fades to nothing over this many tiles: a little beyond the edge of the window.
_CUE_RANGE, _FOOTSTEP_RANGE = 20, 8
_FOOTSTEP_VOLUME = 0.4
# A floor between the hero and a sound counts as this many tiles.
_STOREY_TILES = 4
# A sound this many tiles to one side is panned as far as any, which is never fully to one ear.
_PAN_RANGE, _MOST_PAN = 10, 0.8
# After a stall, what should have been heard longer ago than this is left out.
_STALE_US = 500_000
# Only the loudest of a crowd are heard.
_MOST_A_FRAME = 6
_MOST_WAITING = 256


class Sounds:
    """The sounds of one region that are due."""

    def __init__(self, projection: Projection) -> None:
        self._isometric = projection is Projection.ISOMETRIC
        self._cues: deque[tuple[bytes, SoundCue, float]] = deque(maxlen=_MOST_WAITING)

    def cue(self, game: GameInfo, cue: SoundCue, tick: int, tick_us: int) -> None:
        """Adds a cue whose tick the render time has reached."""
        self._cues.append((game.sounds[cue.sound], cue, tick + _STALE_US / tick_us))

    def take(
        self, tick: float, hero: Actor, game: GameInfo, steppers: list[Actor]
    ) -> tuple[HeardSound, ...]:
        """Removes and returns the cues, with the footsteps of those who have just begun a step."""
        if not (self._cues or (steppers and game.footsteps)):
            return ()
        heard = [
            self._heard(file, cue.volume / FULL_VOLUME, cue.tile, hero, _CUE_RANGE)
            for file, cue, stale_at in self._cues
            if tick < stale_at
        ]
        self._cues.clear()
        files = {figure: game.sounds[sound] for figure, sound in game.footsteps}
        heard += [
            self._heard(file, _FOOTSTEP_VOLUME, (each.x, each.y, each.z), hero, _FOOTSTEP_RANGE)
            for each in steppers
            if (file := files.get(each.look.figure))
        ]
        # Copies of one file that start together would add up to a blast.
        loudest = {sound.file: sound for sound in sorted(heard, key=_VOLUME) if sound.volume}
        return tuple(heapq.nlargest(_MOST_A_FRAME, loudest.values(), key=_VOLUME))

    def _heard(
        self,
        file: bytes,
        volume: float,
        source: Tile | tuple[float, float, float] | None,
        hero: Actor,
        reach: int,
    ) -> HeardSound:
        if source is None:
            return HeardSound(file, volume, 0)
        dx, dy, up = source[0] - hero.x, source[1] - hero.y, source[2] - hero.z
        nearness = max(1 - math.hypot(dx, dy, up * _STOREY_TILES) / reach, 0)
        across = (dx - dy) / math.sqrt(2) if self._isometric else dx
        return HeardSound(
            file, volume * nearness**2, _MOST_PAN * min(max(across / _PAN_RANGE, -1), 1)
        )


_VOLUME = attrgetter("volume")
