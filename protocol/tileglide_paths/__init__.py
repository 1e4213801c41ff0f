"""Pathfinding on the step rule. It is no part of the wire, but both ends need it.

The server walks a hero to a click with it, and a predicting client guesses the same way.
"""

from tileglide_paths.clicks import CLICK_BUDGET, beside_solid, path_to_click
from tileglide_paths.search import Path, Search, find_path

__all__ = ["CLICK_BUDGET", "Path", "Search", "beside_solid", "find_path", "path_to_click"]
