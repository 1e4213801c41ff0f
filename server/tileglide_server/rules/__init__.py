"""All that a game is written with. docs/rules.md is the reference.

    class Heist(Rules):
        map = "bank.tmj"
        hero = Figure.sheet("thief.png", RPG_MAKER)

        @placed("coin")
        def coin(self, spot: Placement) -> None:
            self.world.spawn(Figure.sheet("coin.png"), spot).on_touch(self.pick_up)

        def pick_up(self, coin: Entity, hero: Hero) -> None:
            coin.remove()
            hero.inventory["Gold"] += 1

The names listed here are public. The modules behind them may change.
"""

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import ClearReason, Status
from tileglide_server.maps import MapOptions
from tileglide_server.rules.base import Rules
from tileglide_server.rules.checks import Ticks
from tileglide_server.rules.entity import Entity
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.hero import UNLIMITED, Hero
from tileglide_server.rules.hooks import action, placed, release
from tileglide_server.rules.hud import Bar
from tileglide_server.rules.location import Location, Placement
from tileglide_server.rules.mistakes import GameError, GoneError
from tileglide_server.rules.saved import LoginRefusedError
from tileglide_server.rules.sheets import LPC, LPC_WALK, RPG_MAKER, STILL, Frames, SheetLayout
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.timers import Timer
from tileglide_server.rules.world import World
from tileglide_server.world.plan import MapObject, TilesetTile

__all__ = [
    "LPC",
    "LPC_WALK",
    "RPG_MAKER",
    "STILL",
    "UNLIMITED",
    "Bar",
    "ClearReason",
    "ClipKind",
    "Direction",
    "Entity",
    "Figure",
    "Frames",
    "GameError",
    "GoneError",
    "Hero",
    "Location",
    "LoginRefusedError",
    "MapObject",
    "MapOptions",
    "Placement",
    "Rules",
    "SheetLayout",
    "Sound",
    "Status",
    "Ticks",
    "Tile",
    "TilesetTile",
    "Timer",
    "World",
    "action",
    "placed",
    "release",
]
