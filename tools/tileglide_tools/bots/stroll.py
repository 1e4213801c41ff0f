"""What a walking bot does with its keys."""

from random import Random

from tileglide_protocol.commands import InputFlag
from tileglide_protocol.grid import Tile

HEADINGS = [
    across | down
    for across in (InputFlag.LEFT, InputFlag(0), InputFlag.RIGHT)
    for down in (InputFlag.UP, InputFlag(0), InputFlag.DOWN)
    if across | down
]
# In ticks. A bot is seen to go somewhere, and is on the move most of the time.
_LEG_TICKS, _REST_TICKS = (6, 24), (2, 10)
_REST_CHANCE, _RUN_CHANCE, _SHOT_CHANCE = 0.25, 0.2, 0.2
# Longer than a step and a round trip, so a bot that has not moved for this long is at a wall.
_BLOCKED_TICKS = 5


class Stroll:
    """Walks a way, turns, rests, and now and then shoots. A seed decides it."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)
        self._held = InputFlag(0)
        self._ticks_left = 0
        self._tile: Tile | None = None
        self._still_ticks = 0

    def keys(self, tile: Tile) -> InputFlag:
        """The flags to hold on a tick, given where the hero is."""
        self._still_ticks = self._still_ticks + 1 if tile == self._tile else 0
        self._tile = tile
        self._ticks_left -= 1
        if self._ticks_left > 0 and not (self._held and self._still_ticks >= _BLOCKED_TICKS):
            return self._held
        random, self._still_ticks = self._random, 0
        if random.random() < _REST_CHANCE:
            self._held, self._ticks_left = InputFlag(0), random.randint(*_REST_TICKS)
        else:
            self._held, self._ticks_left = random.choice(HEADINGS), random.randint(*_LEG_TICKS)
            if random.random() < _RUN_CHANCE:
                self._held |= InputFlag.RUN
        return self._held | InputFlag.THROW if random.random() < _SHOT_CHANCE else self._held
