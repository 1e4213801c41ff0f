"""Rollback with input prediction, for any game. Nothing here knows of tiles, sockets or pygame.

Read `rollback` for the idea, `track` for what is remembered, and `decay` for softer guesses.
"""

from tileglide_client.prediction.decay import InputDecay
from tileglide_client.prediction.rollback import (
    OutsideHistoryError,
    RollbackError,
    RollbackSynchronizer,
)
from tileglide_client.prediction.track import RollbackNode

__all__ = [
    "InputDecay",
    "OutsideHistoryError",
    "RollbackError",
    "RollbackNode",
    "RollbackSynchronizer",
]
