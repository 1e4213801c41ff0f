"""TEMPORARY: import this from `tileglide_server.world`."""

from tileglide_server.world.region import Triggers

__all__ = ["Triggers"]
