"""Draws a `Frame` on any pygame surface, with or without a display.

`painter` draws the world: the cached `ground`, then one queue of `standing` scenery and `figures`
in the sequence that `order` defines. `annotations` and `interface` go on top. docs/drawing.md
explains the order and the caches.
"""

from tileglide_client.view.overlay import Overlay
from tileglide_client.view.view import View

__all__ = ["Overlay", "View"]
