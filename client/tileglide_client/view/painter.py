"""Draws the world: the ground, then one queue of scenery and actors, back to front."""

from bisect import bisect_left
from operator import itemgetter
from time import perf_counter_ns
from typing import NamedTuple

from pygame import Surface

from tileglide_client.presentation.frame import EffectKind, Frame
from tileglide_client.view.camera import Camera
from tileglide_client.view.figures import FigurePlacer, Placed
from tileglide_client.view.ghost import ghost_opacity
from tileglide_client.view.images import Images
from tileglide_client.view.landscape import Landscape
from tileglide_client.view.lens import Lens, Size
from tileglide_client.view.picture import Picture
from tileglide_client.view.sprites import Sprites
from tileglide_client.view.standing import Blit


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
        self._landscape: Landscape | None = None
        self._window: Size = (0, 0)

    @property
    def fading(self) -> bool:
        """Whether the same frame would look different a moment later."""
        return self._landscape is not None and not self._landscape.settled

    def paint(self, surface: Surface, frame: Frame, *, smoothly: bool) -> Picture:
        """Covers a surface. Unless `smoothly`, fog and roofs change at once."""
        started_ns = perf_counter_ns()
        self.sprites.begin_frame()
        if self._landscape is None or surface.size != self._window:
            self._landscape = Landscape(frame, surface.size, self.lens, self.sprites)
            self._window = surface.size
        landscape, camera = self._landscape, Camera(self.lens, surface.size, frame)
        landscape.follow(frame, camera.window, smoothly=smoothly)
        scenery = landscape.standing.blits(camera.shift, frame.animated_sprites)
        actors = self._figures.place(frame, camera, landscape.vicinity, landscape.cutaway)

        placed_ns = perf_counter_ns()
        actors.sort(key=itemgetter(0))
        queue = self._merge(frame, landscape, scenery, actors)
        self.timings = Timings(
            (placed_ns - started_ns) / 1e3, (perf_counter_ns() - placed_ns) / 1e3
        )

        picture = Picture(frame, camera, self.lens, self.sprites, landscape, scenery, actors)
        landscape.ground.draw(surface, camera.shift, landscape.progress)
        surface.fblits(queue)
        hero_id = frame.hero.identity
        hero = next((each for each in actors if each.actor.identity == hero_id), None)
        if hero and (opacity := ghost_opacity(hero, picture)):
            surface.blit(*self._figures.ghost(hero, opacity))
        return picture

    def _merge(
        self, frame: Frame, landscape: Landscape, scenery: list[Blit], actors: list[Placed]
    ) -> list[Blit]:
        keys, lowest = landscape.standing.keys, landscape.vicinity.order.lowest
        target_id, glowing = frame.hero_state.target_id, self._figures.glowing
        wind_ups = {
            e.actor.identity: e.progress for e in frame.effects if e.kind is EffectKind.WIND_UP
        }
        # Shadows on the ground go first, so that none falls on a wall or on other feet.
        on_the_ground: list[Blit] = []
        queue: list[Blit] = []
        done, count = 0, len(keys)
        for placed in actors:
            key, actor = placed.key, placed.actor
            if done < count and keys[done] < key:
                behind = bisect_left(keys, key, done)
                queue += scenery[done:behind]
                done = behind
            (queue if actor.z > lowest else on_the_ground).append(placed.shadow)
            if (
                actor.identity[0] == target_id
                or actor.look.figure in glowing
                or actor.identity in wind_ups
            ):
                queue += self._figures.backing(placed, target_id, wind_ups.get(actor.identity))
            queue.append(placed.body)
        return on_the_ground + queue + scenery[done:]
