"""Rollback with input prediction, for any game. It knows nothing of tiles, sockets or pygame.

Read `rollback` for the idea, `track` for what is remembered, and `decay` for softer guesses.
`hero` and `follower` are this game's use of it, and are not public.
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
