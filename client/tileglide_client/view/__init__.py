"""Draws a `Frame` on any pygame surface, with or without a display, and plays its sounds.

`painter` draws the world: the cached `ground_sheet`, then one queue of `standing` scenery and
`figures` in the sequence that `order` defines. `annotations`, `effect_marks` and `interface` go on
top. docs/drawing.md explains the order and the caches.
"""

from tileglide_client.view.overlay import Overlay, Playback
from tileglide_client.view.speaker import Speaker
from tileglide_client.view.view import View

__all__ = ["Overlay", "Playback", "Speaker", "View"]
