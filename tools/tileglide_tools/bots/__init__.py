"""A crowd of real clients, to fill a world or to load a server."""

from tileglide_tools.bots.crowd import Crowd, Tally
from tileglide_tools.bots.stroll import Stroll

__all__ = ["Crowd", "Stroll", "Tally"]
