"""The one object that a shell draws with."""

from functools import partial

from pygame import BLEND_RGB_MULT, SRCALPHA, Rect, Surface

from tileglide_client.assets import Assets
from tileglide_client.input.menu import Choice
from tileglide_client.presentation.frame import EffectKind, Frame
from tileglide_client.presentation.scenery import Scenery
from tileglide_client.view import theme
from tileglide_client.view.annotations import (
    Annotations,
    draw_destination,
    draw_hover,
    draw_server_tiles,
)
from tileglide_client.view.camera import is_framing, room_pixels
from tileglide_client.view.effect_marks import EffectMarks
from tileglide_client.view.images import Images
from tileglide_client.view.interface.interface import Interface
from tileglide_client.view.interface.stage import stage_of
from tileglide_client.view.lens import Lens, choose_zoom, zoom_to_fit
from tileglide_client.view.overlay import Overlay
from tileglide_client.view.painter import Painter, Timings
from tileglide_client.view.picture import Picture
from tileglide_client.view.standing import FADE_US
from tileglide_client.view.text.lettering import Lettering
from tileglide_protocol.commands import Target, WalkTo
from tileglide_protocol.manifest import MISSING_IMAGE, ClipKind

# Images usually come well within this, and then no placeholder flashes by.
_PATIENCE_US = 2_000_000
# Long enough to notice a message about art that is missing.
_TROUBLE_US = 8_000_000
# The world takes this cast while the hero is down.
_FALLEN_TINT = (150, 112, 150)


class View:
    """Draws frames, and says what lies under a pixel of the last.

    With no `zoom`, it picks one that suits the tiles and the surface.
    """

    def __init__(self, assets: Assets, zoom: float | None = None) -> None:
        self._assets, self._wanted_zoom = assets, zoom
        self._images = Images(assets)
        self._zoom_steps = 0
        lettering = Lettering()
        self._annotations, self.interface = Annotations(lettering), Interface(lettering)
        self._stage = Rect()
        self._effects = EffectMarks(lettering)
        self._failures, self._failed_us = 0, 0
        self._failures_for: object = None
        self._painter: Painter | None = None
        self._painter_for: object = None
        self._prepared_for: object = None
        self._picture: Picture | None = None
        self._canvas: Surface | None = None
        self._drawn: object = None
        self._scenery: Scenery | None = None
        self._revision: int | None = None  # of the assets that are being drawn
        self._images_us = self._last_us = 0

    @property
    def timings(self) -> Timings:
        """The traversal and sort time of the last frame drawn."""
        return self._painter.timings if self._painter else Timings()

    @property
    def picture(self) -> Picture | None:
        """What the last frame drew where."""
        return self._picture

    @property
    def zoom(self) -> float | None:
        """The zoom that was asked for, or None while it suits itself to the map and the window."""
        return self._wanted_zoom

    def set_zoom(self, zoom: float | None) -> None:
        """Takes the nearest zoom that is possible, from the next frame on."""
        self._wanted_zoom, self._zoom_steps, self._prepared_for = zoom, 0, None

    def zoom_by(self, steps: int) -> None:
        """Zooms in, or out for negative steps, as far as is possible."""
        self._zoom_steps += steps

    def button_at(self, x: int, y: int) -> str | None:
        """The button at a pixel of the last frame drawn: "" on a bare panel, None on the world."""
        spot = self.interface.hotspot_at((x, y))
        return None if spot is None else spot.button

    def pick(self, x: int, y: int) -> WalkTo | Target | None:
        """What a click on a pixel of the last frame drawn means."""
        return self._picture.pick(x, y) if self._picture else None

    def draw(
        self, surface: Surface, frame: Frame | None, overlay: Overlay, *, force: bool = False
    ) -> bool:
        """Covers a surface. Returns False, and leaves it alone, if the picture is as the last."""
        if not surface.width or not surface.height:
            return False
        smoothly = False
        if frame is not None and not self._take_up_images(frame):
            frame = None
        if frame is not None:
            self._prepare_painter(frame, surface)
            # A fade needs the frames before it, which a lone screenshot does not have.
            smoothly = 0 <= frame.now_us - self._last_us <= FADE_US
            self._last_us = frame.now_us
        fading = frame is not None and self._painter is not None and self._painter.fading
        fading |= frame is not None and not self.interface.settled
        fading |= frame is not None and any(e.kind is EffectKind.WIND_UP for e in frame.effects)
        # `frame.changed` compares with the frame before, which a shell need not have drawn.
        world = frame and (frame.appearance(), self._trouble(frame))
        drawn = (
            surface.size,
            self._painter_for,
            world,
            overlay.appearance(),
            self.interface.revision,
        )
        if drawn == self._drawn and not fading and not force:
            return False
        self._drawn = drawn

        canvas = self._canvas_for(surface)
        self._picture = None
        if frame is None or self._painter is None:
            canvas.fill(theme.INK)
        else:
            self._picture = self._painter.paint(canvas, frame, self._stage, smoothly=smoothly)
            self._annotate(canvas, self._picture, overlay)
        self.interface.draw(canvas, self._picture, overlay, self._trouble(frame) if frame else "")
        if canvas is not surface:
            surface.blit(canvas, (0, 0))
        return True

    def _take_up_images(self, frame: Frame) -> bool:
        """Whether to draw a frame yet. New images restart the painter, so they are gathered."""
        if frame.scenery is not self._scenery:
            self._scenery, self._revision, self._images_us = frame.scenery, None, frame.now_us
        if not self._assets.loading or frame.now_us - self._images_us >= _PATIENCE_US:
            if self._revision != (revision := self._assets.revision):
                self.interface.forget_art()
            self._revision, self._images_us = revision, frame.now_us
        return self._revision is not None

    def _trouble(self, frame: Frame) -> str:
        """A message for a while after images have failed to load."""
        failed = self._assets.failed
        if self._failures_for != (state := (frame.scenery, len(failed))):
            digests = (image.sha256 for image in frame.manifest.images)
            count = sum(each == MISSING_IMAGE or each in failed for each in digests)
            self._failed_us = frame.now_us if count != self._failures else self._failed_us
            self._failures_for, self._failures = state, count
        if not self._failures or frame.now_us - self._failed_us > _TROUBLE_US:
            return ""
        images = "1 image" if self._failures == 1 else f"{self._failures} images"
        return f"{images} could not be loaded. Plain shapes stand in."

    def _prepare_painter(self, frame: Frame, surface: Surface) -> None:
        view = frame.view
        if view.framing:
            self._stage = stage_of(surface.size, frame)
        room = is_framing(view) and (round(view.width), round(view.height), self._stage)
        circumstances = frame.scenery, self._revision, surface.size, room
        if circumstances == self._prepared_for and not self._zoom_steps:
            return
        self._prepared_for = circumstances
        zoom = choose_zoom(frame.manifest, surface.size, self._wanted_zoom, self._zoom_steps)
        if self._zoom_steps and not room:
            self._wanted_zoom = zoom
        self._zoom_steps = 0
        if room:
            zoom = zoom_to_fit(frame.manifest, partial(self._fits_stage, frame))
        needs = frame.scenery, self._revision, zoom
        if needs != self._painter_for:
            self._painter, self._painter_for = Painter(frame, self._images, zoom), needs

    def _fits_stage(self, frame: Frame, lens: Lens) -> bool:
        width, height = room_pixels(lens, frame)
        return width <= self._stage.width and height <= self._stage.height

    def _annotate(self, canvas: Surface, picture: Picture, overlay: Overlay) -> None:
        frame, pointer = picture.frame, overlay.pointer
        if frame.hero.look.pose is ClipKind.FALLEN and not frame.hero_state.is_watching:
            canvas.fill(_FALLEN_TINT, special_flags=BLEND_RGB_MULT)
        if pointer is not None and self.button_at(*pointer) is None:
            draw_hover(canvas, picture, pointer)
        if frame.destination is not None and not overlay.bare:
            draw_destination(canvas, picture, frame.destination)
        if overlay.shows(Choice.SERVER_TILES):
            draw_server_tiles(canvas, picture)
        self._effects.draw(canvas, picture, self._annotations.labels(canvas, picture))

    def _canvas_for(self, surface: Surface) -> Surface:
        """The quick blitters need 32 bits a pixel and no alpha. Other surfaces get a copy."""
        if surface.get_bitsize() == 32 and not surface.get_flags() & SRCALPHA:
            return surface
        if self._canvas is None or self._canvas.size != surface.size:
            self._canvas = Surface(surface.size, depth=32)
        return self._canvas
