"""Snapshot interpolation for tile games. It needs only the standard library.

A server says where things are a few times a second, and its snapshots come unevenly. So draw a
moment slightly in the past, for which the snapshots on both sides are here, and blend the two.

Read it in this order:

- `timeline`: which instant of the server's past to draw; `jitter` says how far back that must be.
- `glide`: one step stretched over time; `snaps` says when a move must not be one.
- `history`: one entity's queue of glides; `registry` keeps them by identity.
- `glider`: all of it behind two calls.
"""

from tileglide_client.motion.glide import Pose, Transform
from tileglide_client.motion.glider import Glider
from tileglide_client.motion.registry import LastStep, Registry
from tileglide_client.motion.snaps import SnapReason
from tileglide_client.motion.timeline import RenderTime, StaleTickError, Timeline

__all__ = [
    "Glider",
    "LastStep",
    "Pose",
    "Registry",
    "RenderTime",
    "SnapReason",
    "StaleTickError",
    "Timeline",
    "Transform",
]
