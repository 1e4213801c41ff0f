"""The engine: tiles, entities, steps and time. It knows no game, connection or clock.

No module imports one that is named after it here:

- `plan`: a world before anything moves. `calendar`: what is due on later ticks.
- `ground`, `light`, `shape` and `lines`: tiles in play, and what lies between them.
- `gait`, `trail`, `news` and `path_budget`: an entity's speed, its past, its tick and its searches.
- `region`: entities, and who is where.
- `routes`, `movers` and `flight`: entities that move by themselves.
- `lag`, `clicks` and `seen`: what a player was shown when it acted.
- `crossings` and `contacts`: what a hero touches. `screen`: what is shown beside the world.
- `command_queue`, `action_keys`, `walk` and `errands`: the parts of a hero's turn, in `player`.
- `engine`: the order of a tick.

The rest of the server uses the names listed here, and `plan`.
"""

from tileglide_server.world import flight, movers
from tileglide_server.world.engine import Engine, Events, backlog_ticks
from tileglide_server.world.gait import Gait, step_duration
from tileglide_server.world.ground import NOWHERE, Footing, Ground
from tileglide_server.world.news import Leg, News
from tileglide_server.world.player import Player
from tileglide_server.world.region import Body, PlacedCue, Region, Triggers
from tileglide_server.world.shape import MAX_SIZE

__all__ = [
    "MAX_SIZE",
    "NOWHERE",
    "Body",
    "Engine",
    "Events",
    "Footing",
    "Gait",
    "Ground",
    "Leg",
    "News",
    "PlacedCue",
    "Player",
    "Region",
    "Triggers",
    "backlog_ticks",
    "flight",
    "movers",
    "step_duration",
]
