"""Every sort of thing that can stand on a tile, as a table."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import SubLayer
from tileglide_protocol.steps import MAX_STEP_DURATION, MIN_STEP_DURATION, SUBTICKS

# Disclosure gives each part of an entity one bit of four.
MAX_SIZE = 2
_MOST = 0xFFFF
_RANGES: dict[str, tuple[Any, float, float]] = {
    "speed": (int | float, 1 / 16, 4),
    "health": (int, 1, _MOST),
    "damage": (int, 0, _MOST),
    "size": (int, 1, MAX_SIZE),
    "roam": (int, 0, _MOST),
    "rest_ticks": (int, 0, _MOST),
}


class Side(Enum):
    """Who fights whom. Nobody is hurt by their own side."""

    FRIENDLY = auto()  # players too
    HOSTILE = auto()
    WILD = auto()  # anybody can hurt it, and nobody seeks it out


@dataclass(frozen=True, slots=True)
class Missile:
    """What a ranged attack fires."""

    figure: str
    clip: ClipKind  # that the shooter plays
    steps_per_tick: int
    reach: int  # in tiles
    damage: int
    slows_for: int = 0  # ticks
    leaves: str | None = None  # the item that it becomes if it hits nobody


# Three arrows, three blows or two charged bolts fell a raider. A hero outlasts about twenty hits.
ARROW = Missile("arrow", ClipKind.THROW, 2, reach=10, damage=12, leaves="spent_arrow")
BLUNT_ARROW = Missile("arrow", ClipKind.THROW, steps_per_tick=2, reach=10, damage=6)
BOLT = Missile("bolt", ClipKind.CAST, steps_per_tick=1, reach=12, damage=8)
FROST = Missile("frost", ClipKind.CAST, steps_per_tick=1, reach=8, damage=4, slows_for=24)


@dataclass(frozen=True, slots=True)
class Kind:
    """A sort of creature. One with `damage` or a `missile` attacks the other side."""

    name: str
    figure: str = ""
    """The bundled figure that it looks like. By default, the one with its name."""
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
    sub_layer: SubLayer = SubLayer.ACTOR

    def __post_init__(self) -> None:
        if not isinstance(self.side, Side):
            raise ValueError(f"the side of {self.name!r} is {self.side!r}, not a Side")
        for field, (sort, low, high) in _RANGES.items():
            if not (isinstance(value := getattr(self, field), sort) and low <= value <= high):
                number = "a whole number" if sort is int else "a number"
                raise ValueError(
                    f"the {field} of {self.name!r} is {value!r}, not {number} from {low} to {high}"
                )


def step_duration(speed: float) -> int:
    """The duration of a step, in subticks, that comes nearest to a speed in tiles a tick."""
    slowest = SUBTICKS / MAX_STEP_DURATION
    return max(round(SUBTICKS / max(speed, slowest)), MIN_STEP_DURATION)


# Players take these in turn, to be told apart.
HEROES = tuple(
    Kind(figure, side=Side.FRIENDLY, health=100, damage=14)
    for figure in ("hero", "hero_red", "hero_green", "hero_gold")
)
SPENT_ARROW = Kind("spent_arrow", sub_layer=SubLayer.ITEM)
POTION = Kind("potion", sub_layer=SubLayer.ITEM)
# Stands in for a kind that a map names and that this table lacks.
STAND_IN = Kind("slime", speed=0.2, health=20, damage=3)

KINDS = (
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
    Kind("giant", speed=0.25, health=200, damage=18, size=2),
    Kind("ghost", speed=0.35, health=25, damage=7, vanishes=True),
    SPENT_ARROW,
    POTION,
)
