"""Every sort of creature and missile, as a table."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from tileglide_server.combat.sounds import SOUNDS
from tileglide_server.rules import ClipKind, Figure, Sound

_MOST = 0xFFFF
_Ranges = dict[str, tuple[Any, float, float]]
_KIND_RANGES: _Ranges = {
    "speed": (int | float, 1 / 16, 4),
    "health": (int, 1, _MOST),
    "damage": (int, 0, _MOST),
    "size": (int, 1, 2),
    "roam": (int, 0, _MOST),
    "rest_ticks": (int, 0, _MOST),
    "wind_up_ticks": (int, 0, _MOST),
}
_MISSILE_RANGES: _Ranges = {
    "speed": (int | float, 1 / 16, 4),
    "reach": (int, 1, 4096),
    "damage": (int, 0, _MOST),
    "slows_for": (int, 0, _MOST),
}


def _check(row: object, name: object, ranges: _Ranges, /, **types: Any) -> None:
    for field, (sort, low, high) in ranges.items():
        if not (isinstance(value := getattr(row, field), sort) and low <= value <= high):
            number = "a whole number" if sort is int else "a number"
            raise ValueError(
                f"the {field} of {name!r} is {value!r}, not {number} from {low} to {high}"
            )
    for field, (sort, words) in types.items():
        if not isinstance(value := getattr(row, field), sort):
            raise ValueError(f"the {field} of {name!r} is {value!r}, not {words}")


class Side(Enum):
    """Who fights whom. Nobody is hurt by their own side."""

    FRIENDLY = auto()  # players too
    HOSTILE = auto()
    WILD = auto()  # anybody can hurt it, and nobody seeks it out


@dataclass(frozen=True, slots=True)
class Missile:
    """What a ranged attack fires."""

    figure: Figure | str
    damage: int
    speed: float = 2
    """Tiles a tick."""
    reach: int = 10
    slows_for: int = 0
    """Ticks."""
    clip: ClipKind = ClipKind.THROW
    """What the shooter is seen to do."""
    sound: Sound | None = SOUNDS["shot"]

    def __post_init__(self) -> None:
        types = {"clip": (ClipKind, "a ClipKind"), "figure": (Figure | str, "a Figure or a name")}
        _check(self, self.figure, _MISSILE_RANGES, sound=(Sound | None, "a Sound"), **types)
        if isinstance(self.figure, str):
            Figure.stock(self.figure)


# Three arrows, three blows or two charged bolts fell a raider. A hero outlasts about twenty hits.
ARROW = Missile("arrow", damage=12)
BLUNT_ARROW = Missile("arrow", damage=6)
BOLT = Missile("bolt", damage=8, speed=1, reach=12, clip=ClipKind.CAST, sound=SOUNDS["spell"])
FROST = Missile(
    "frost", damage=4, speed=1, reach=8, slows_for=24, clip=ClipKind.CAST, sound=SOUNDS["spell"]
)


@dataclass(frozen=True, slots=True)
class Kind:
    """A sort of creature. One with `damage` or a `missile` attacks the other side."""

    name: str
    figure: Figure | str = ""
    """What it looks like. By default, the stock figure with its name."""
    side: Side = Side.HOSTILE
    speed: float = 0.5
    """Tiles a tick, from 1/16 to 4."""
    health: int = 30
    damage: int = 0
    """Of a blow at the next tile."""
    missile: Missile | None = None
    size: int = 1
    """It covers size × size tiles: 1 or 2."""
    roam: int = 3
    """How far from its home it wanders. At 0 it holds its post."""
    rest_ticks: int = 16
    """The longest that it stands between two strolls."""
    vanishes: bool = False
    """Whether it turns invisible now and then."""
    wind_up_ticks: int = 0
    """How long it is seen to gather itself before a blow, which is the time to step away."""
    uses_doors: bool = False
    """Whether the map's doors open for it."""

    def __post_init__(self) -> None:
        _check(
            self,
            self.name,
            _KIND_RANGES,
            name=(str, "a text"),
            side=(Side, "a Side"),
            figure=(Figure | str, "a Figure or a name"),
            missile=(Missile | None, "a Missile, such as ARROW"),
        )
        if isinstance(self.figure, str):
            Figure.stock(self.figure or self.name)
        is_unplayable = self.speed > 1 or self.size > 1 or self.missile or self.vanishes
        if self.name.casefold() == HERO_KIND and is_unplayable:
            raise ValueError("a hero's kind sets its health, damage, figure and a speed up to 1")


HERO_KIND = "hero"
# Stands in for a monster that a map names and that no table has.
STAND_IN = Kind("slime", speed=0.2, health=20, damage=3)

KINDS = (
    Kind(HERO_KIND, side=Side.FRIENDLY, health=100, damage=14),
    Kind("villager", side=Side.FRIENDLY, speed=0.3, rest_ticks=24),
    # Guards hold the gate but hit softly, which leaves the raiders for a player to fell.
    Kind("guard", side=Side.FRIENDLY, health=160, missile=BLUNT_ARROW, roam=0),
    Kind("runner", side=Side.FRIENDLY, speed=1, roam=4096, rest_ticks=0),
    Kind("snail", side=Side.WILD, speed=0.1, health=5, rest_ticks=4),
    Kind("hare", side=Side.WILD, speed=0.85, health=9, roam=5),
    Kind("dummy", health=500, roam=0),
    STAND_IN,
    Kind("goblin", speed=0.5, health=36, damage=5),
    Kind("wolf", speed=0.85, health=30, damage=6),
    Kind("skeleton", speed=0.4, health=36, missile=BLUNT_ARROW),
    Kind("shaman", speed=0.35, health=30, missile=FROST),
    Kind("giant", speed=0.25, health=200, damage=18, size=2, wind_up_ticks=5),
    Kind("ghost", speed=0.35, health=25, damage=7, vanishes=True),
)
