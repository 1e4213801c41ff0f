"""A hero's attacks. Like its steps, they are timed in command numbers, which no link can bunch."""

from collections import Counter
from dataclasses import replace

from tileglide_protocol.commands import Command, InputFlag
from tileglide_protocol.grid import Direction
from tileglide_protocol.messages import UNLIMITED_ARROWS
from tileglide_protocol.records import Status
from tileglide_server.world.combat import strike
from tileglide_server.world.entity import Entity
from tileglide_server.world.kinds import ARROW, BOLT
from tileglide_server.world.projectiles import fire
from tileglide_server.world.region import Region

THROW_REPEAT_TICKS = 4
FIRST_ARROWS, MOST_ARROWS = 40, 99
# A second of charging makes a bolt four times as strong.
_FULL_CHARGE, _DAMAGE_PER_CHARGE = 8, 3

ATTACKS = int(InputFlag.THROW | InputFlag.CAST | InputFlag.ACTION)


class Arms:
    """A bow, a spell and a blade."""

    def __init__(self, hero: Entity, *, unlimited_arrows: bool) -> None:
        self.arrows = UNLIMITED_ARROWS if unlimited_arrows else FIRST_ARROWS
        self.used: Counter[InputFlag] = Counter()
        self._hero = hero
        self._last_throw = -THROW_REPEAT_TICKS
        self._charge = 0

    def obey(self, command: Command, region: Region, direction: Direction) -> str | None:
        """Makes the attacks that a command asks for. Returns a notice if one is not possible."""
        if command.pressed & InputFlag.ACTION:
            strike(region, self._hero, direction)
            self.used[InputFlag.ACTION] += 1
        self._cast(command, region, direction)

        repeats = command.number - self._last_throw >= THROW_REPEAT_TICKS
        if (command.pressed | command.held * repeats) & InputFlag.THROW:
            self._last_throw = command.number
            if not self.arrows:
                return "No arrows left. Pick up those that missed."
            if not fire(region, self._hero, direction, ARROW, litters=True):
                return "Too much is in the air to shoot."
            self.gain_arrows(-1)
            self.used[InputFlag.THROW] += 1
        return None

    def gain_arrows(self, count: int) -> None:
        """Adds to the quiver, unless it is unlimited."""
        if self.arrows != UNLIMITED_ARROWS:
            self.arrows = min(self.arrows + count, MOST_ARROWS)

    def rest(self) -> None:
        """Lets go of a spell without casting it, and forgets the numbers of past commands."""
        self._charge, self._last_throw = 0, -THROW_REPEAT_TICKS
        self._hero.set_status(Status.CHARGING, False)

    def _cast(self, command: Command, region: Region, direction: Direction) -> None:
        if command.released & InputFlag.CAST and (self._charge or command.pressed & InputFlag.CAST):
            bolt = replace(BOLT, damage=BOLT.damage + self._charge * _DAMAGE_PER_CHARGE)
            fire(region, self._hero, direction, bolt, litters=False)
            self.used[InputFlag.CAST] += 1
            self._charge = 0
        self._charge = min(self._charge + 1, _FULL_CHARGE) if command.held & InputFlag.CAST else 0
        self._hero.set_status(Status.CHARGING, self._charge > 0)
