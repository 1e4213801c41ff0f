"""Why a server ends a connection. docs/hosting.md says what becomes of the hero."""

from enum import IntEnum
from typing import NamedTuple


class CloseCode(IntEnum):
    """The code of a `Farewell`, which is also the WebSocket close code that follows it."""

    GOING_AWAY = 1001  # the server is stopping
    BAD_MESSAGE = 1002
    TEXT_MESSAGE = 1003
    POLICY = 1008  # the client sent too much, or did not log in
    TOO_BIG = 1009
    RELOADING = 1012  # the game's files have changed, and it starts again at once
    FULL = 1013
    LAGGING = 4000
    REPLACED = 4001  # another connection has taken this hero, and the two must not fight over it
    MOVED = 4002  # the hero was handed over to another process
    NAME_TAKEN = 4003  # another key owns the name
    BAD_RECOVERY_CODE = 4004
    KICKED = 4005  # or banned
    REFUSED = 4006  # for any other lasting reason, such as the game's own check
    NOT_NOW = 4007  # the store cannot be reached, and the hero is safe


class Farewell(NamedTuple):
    """Server to client, last. A client acts on the code, and shows the reason to its player."""

    code: CloseCode
    reason: str
