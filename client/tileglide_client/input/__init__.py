"""Input that is exact to the tick at any frame rate. It needs no pygame.

Reading the keyboard once a tick loses any tap that falls between two readings. Here every event
keeps the time at which it happened, and each tick takes the events up to its own time:

- `buffer`: takes events from any thread, and gives them back in order of time;
- `latch`: folds a tick's events into what is held, and every edge on the way;
- `clock`: says when ticks fall, so that each command reaches the server just in time;
- `controls`: this client's use of those, with `keys` for the bindings, `focus`, `menu` and
  `panels` for the keys that are not the hero's, and `script` and `script_player`.
"""

from tileglide_client.input.buffer import InputBuffer
from tileglide_client.input.events import Button, Click, InputEvent, PointerMove, ReleaseAll
from tileglide_client.input.latch import Latch, TickInput
from tileglide_client.input.script import ScriptError

__all__ = [
    "Button",
    "Click",
    "InputBuffer",
    "InputEvent",
    "Latch",
    "PointerMove",
    "ReleaseAll",
    "ScriptError",
    "TickInput",
]
