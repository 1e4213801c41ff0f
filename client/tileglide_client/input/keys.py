"""The keys that the game knows, and the controls that they stand for."""

from tileglide_client.input.events import Button
from tileglide_protocol.commands import InputFlag

# Names are pygame's, with a hyphen for each space. The window gives gamepads the `pad-` ones.
_KEYS_BY_FLAG = {
    InputFlag.UP: ("up", "w", "pad-up", "stick-up"),
    InputFlag.DOWN: ("down", "s", "pad-down", "stick-down"),
    InputFlag.LEFT: ("left", "a", "pad-left", "stick-left"),
    InputFlag.RIGHT: ("right", "d", "pad-right", "stick-right"),
    InputFlag.RUN: ("left-shift", "right-shift", "pad-shoulder"),
    InputFlag.THROW: ("f", "pad-x"),
    InputFlag.CAST: ("c", "pad-y"),
    InputFlag.ACTION: ("space", "pad-a"),
}
BINDINGS = {name: int(flag) for flag, names in _KEYS_BY_FLAG.items() for name in names}


def key_event(time_us: int, name: str, down: bool) -> Button:
    """The event for a named key."""
    return Button(time_us, name, down, BINDINGS.get(name, 0))
