"""TEMPORARY: import these from `tileglide_server.world`."""

from tileglide_server.world.gait import step_duration
from tileglide_server.world.news import Leg, News
from tileglide_server.world.region import Body, per_cent
from tileglide_server.world.shape import MAX_SIZE

__all__ = ["MAX_SIZE", "Body", "Leg", "News", "per_cent", "step_duration"]
