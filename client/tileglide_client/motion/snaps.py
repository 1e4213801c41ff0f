"""When not to glide. A glide claims that the entity passed through every point on its way."""

from enum import StrEnum

from tileglide_client.motion.glide import Transform


class SnapReason(StrEnum):
    """Why something moved from one frame to the next with nothing in between."""

    TELEPORT = "teleport"  # the server said so; distance cannot tell a short warp from a step
    NEW_MAP = "new_map"
    DISCONNECT = "disconnect"  # the last that is known shows at once
    VISIBILITY = "visibility"  # it was hidden for a while, or the right to see it was revoked
    INCOMPATIBLE_DEPTH = "incompatible_depth"  # no stairs or ramp explain the change
    NON_ADJACENT = "non_adjacent"
    STALE_HISTORY = "stale_history"  # the news came after its whole glide should have been drawn
    BUFFER_OVERRUN = "buffer_overrun"  # too much was waiting to be drawn


def why_snap(
    here: Transform, there: Transform, *, teleported: bool, sloped: bool, reach: float
) -> SnapReason | None:
    """Why a move cannot be a glide, or None if it can."""
    if here.map != there.map:
        return SnapReason.NEW_MAP
    if teleported:
        return SnapReason.TELEPORT
    if max(abs(there.x - here.x), abs(there.y - here.y)) > reach:
        return SnapReason.NON_ADJACENT
    if (here.depth, here.height) != (there.depth, there.height) and not sloped:
        return SnapReason.INCOMPATIBLE_DEPTH
    return None
