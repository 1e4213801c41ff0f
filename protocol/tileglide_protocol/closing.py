"""Why a server ends a connection. docs/hosting.md says what becomes of the hero."""

from enum import IntEnum


class CloseCode(IntEnum):
    """As a WebSocket close code."""

    GOING_AWAY = 1001
    BAD_MESSAGE = 1002
    TEXT_MESSAGE = 1003
    POLICY = 1008  # too fast, or too slow to say hello
    TOO_BIG = 1009
    FULL = 1013
    LAGGING = 4000
    REPLACED = 4001  # another connection has resumed this hero, and the two must not fight over it
    MOVED = 4002  # the hero was handed over to another process
