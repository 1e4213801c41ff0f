"""Draws the world: the ground, then one queue of scenery and actors, back to front."""

from time import perf_counter_ns
from typing import NamedTuple

import numpy as np
from pygame import Rect, Surface

from tileglide_client.presentation.frame import Frame
from tileglide_client.view.camera import Camera
from tileglide_client.view.draw_list import DrawList, Integers, merged
from tileglide_client.view.figures import FigurePlacer
from tileglide_client.view.images import Images
from tileglide_client.view.landscape import Landscape
from tileglide_client.view.lens import Lens, Size
from tileglide_client.view.lighting import Lighting
from tileglide_client.view.order import rank
from tileglide_client.view.picture import Picture
from tileglide_client.view.placed import PlacedActors
from tileglide_client.view.silhouettes import Silhouettes
from tileglide_client.view.sprites import Sprites

# More than a frame has actors.
_TURNS_A_RANK = 2**16
_FIRST_TURN = -(2**62)


class Timings(NamedTuple):
    """What one frame spent before its first pixel."""

    traversal_us: float = 0  # following the scenery, and placing it and the actors
    sort_us: float = 0  # merging the actors into the queue


class Painter:
    """For one region, at one zoom, with the images that had arrived when it was made."""

    def __init__(self, frame: Frame, images: Images, zoom: float) -> None:
        self.lens = Lens(frame.manifest, zoom)
        self.sprites = Sprites(frame.manifest, images, self.lens)
        self.timings = Timings()
        self._figures = FigurePlacer(frame.manifest, self.lens, self.sprites)
        self._silhouettes, self._lighting = Silhouettes(self.sprites), Lighting(self.lens)
        self._landscape: Landscape | None = None
        self._window: Size = (0, 0)

    @property
    def fading(self) -> bool:
        """Whether the same frame would look different a moment later."""
        return self._landscape is not None and not self._landscape.settled

    def paint(self, surface: Surface, frame: Frame, stage: Rect, *, smoothly: bool) -> Picture:
        """Covers a surface. Unless `smoothly`, fog and roofs change at once."""
        started_ns = perf_counter_ns()
        self.sprites.begin_frame()
        if self._landscape is None or surface.size != self._window:
            self._landscape = Landscape(frame, surface.size, self.lens, self.sprites)
            self._window = surface.size
        landscape, camera = self._landscape, Camera(self.lens, surface.size, frame, stage)
        landscape.follow(frame, camera.window, smoothly=smoothly)
        scenery = landscape.standing_list().moved(*camera.shift)
        crowd = self._figures.place(frame, camera, landscape.vicinity.order, landscape.cutaway)

        placed_ns = perf_counter_ns()
        queue = self._merge(frame, scenery, landscape.standing.ranks, crowd)
        self.timings = Timings(
            (placed_ns - started_ns) / 1e3, (perf_counter_ns() - placed_ns) / 1e3
        )

        picture = Picture(
            frame, camera, self.lens, self.sprites, landscape, scenery, crowd, smoothly
        )
        landscape.ground.draw(surface, camera.shift, landscape.progress)
        surface.fblits(queue.blits())
        self._lighting.draw(surface, picture)
        self._silhouettes.draw(surface, picture)
        return picture

    def _merge(
        self, frame: Frame, scenery: DrawList, ranks: Integers, crowd: PlacedActors
    ) -> DrawList:
        """Each actor's shadow, backing and body go together, between two pieces of scenery."""
        turns = rank(*crowd.keys[:3]) * _TURNS_A_RANK + np.arange(len(crowd.actors))
        backings = self._figures.backings(frame, crowd, turns)
        # Shadows on the ground go first, so that none falls on a wall or on other feet.
        return merged(
            (scenery, ranks * _TURNS_A_RANK),
            (crowd.shadows, np.where(crowd.raised, turns, _FIRST_TURN)),
            *backings,
            (crowd.bodies, turns),
        )
