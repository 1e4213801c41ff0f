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

The names listed here are public. The modules behind them may change. From the top down:

    runtime, loading          what the server calls: it reads a game and runs it on the engine
    base, hooks               `Rules`, and the decorators that mark its methods
    world, panels, handles    what a game holds: `World`, `Panel`, `Entity`, `Hero`, `Instance`...
    players, looks, tiles     the bases of those handles, with `walking`
    instances                 copies of regions, opened from `instance_maps` and `grids`
    screens                   what each player is shown, put together from three `boards`
    boards                    the `hud`, `view` and panels of the world, an instance or a hero
    forms                     a panel as the engine keeps it, such as the `bag` and `dialogues`
    stage, calls, timers      calls into the game, with `background` and `transactions`
    figures, sounds           art, which `catalogue` numbers for the wire
"""

from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.manifest import ClipKind
from tileglide_protocol.records import ClearReason
from tileglide_server.maps import MapOptions
from tileglide_server.rules.base import Rules
from tileglide_server.rules.checks import Ticks
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.handles import Entity, Hero, Instance, Location, Placement
from tileglide_server.rules.hooks import action, command, placed, release
from tileglide_server.rules.hud import Bar
from tileglide_server.rules.mistakes import GameError
from tileglide_server.rules.outside import LoginRefusedError
from tileglide_server.rules.panels import Field, Invite, Panel, Place, Row, Style, Text
from tileglide_server.rules.screens import UNLIMITED
from tileglide_server.rules.sheets import (
    LPC,
    LPC_WALK,
    RPG_MAKER,
    RPG_MAKER_2000,
    RPG_MAKER_XP,
    STILL,
    Frames,
    SheetLayout,
)
from tileglide_server.rules.sounds import Sound
from tileglide_server.rules.status import Status
from tileglide_server.rules.timers import Timer
from tileglide_server.rules.view import ON_HERO, SILENCE, WHOLE_MAP, View
from tileglide_server.rules.world import World
from tileglide_server.saved import GoneError, RaceError
from tileglide_server.world.plan import MapObject, TilesetTile

__all__ = [
    "LPC",
    "LPC_WALK",
    "ON_HERO",
    "RPG_MAKER",
    "RPG_MAKER_2000",
    "RPG_MAKER_XP",
    "SILENCE",
    "STILL",
    "UNLIMITED",
    "WHOLE_MAP",
    "Bar",
    "ClearReason",
    "ClipKind",
    "Direction",
    "Entity",
    "Field",
    "Figure",
    "Frames",
    "GameError",
    "GoneError",
    "Hero",
    "Instance",
    "Invite",
    "Location",
    "LoginRefusedError",
    "MapObject",
    "MapOptions",
    "Panel",
    "Place",
    "Placement",
    "RaceError",
    "Row",
    "Rules",
    "SheetLayout",
    "Sound",
    "Status",
    "Style",
    "Text",
    "Ticks",
    "Tile",
    "TilesetTile",
    "Timer",
    "View",
    "World",
    "action",
    "command",
    "placed",
    "release",
]
