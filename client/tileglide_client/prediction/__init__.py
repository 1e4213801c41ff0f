"""Rollback with input prediction, for any game. It knows nothing of tiles, sockets or pygame.

Read `rollback` for the idea, `track` for what is remembered, `decay` for softer guesses, and
`smoothing` for corrections that do not jump.
`hero`, `planner`, `follower` and `actions` predict tileglide's own hero, and are not public.
"""

from tileglide_client.prediction.decay import InputDecay
from tileglide_client.prediction.rollback import (
    OutsideHistoryError,
    RollbackError,
    RollbackSynchronizer,
)
from tileglide_client.prediction.smoothing import CorrectionSmoother
from tileglide_client.prediction.track import RollbackNode

__all__ = [
    "CorrectionSmoother",
    "InputDecay",
    "OutsideHistoryError",
    "RollbackError",
    "RollbackNode",
    "RollbackSynchronizer",
]
