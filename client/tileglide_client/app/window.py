"""The pygame window: stamps events as they come, and shows frames."""

import contextlib
import gc
import os

import pygame
from pygame.event import Event

from tileglide_client.app.gamepad import Gamepads
from tileglide_client.app.prompts import Console
from tileglide_client.assets import Assets
from tileglide_client.game import Game
from tileglide_client.input import Click, PointerMove, ReleaseAll
from tileglide_client.input.keys import key_event
from tileglide_client.presentation.frame import Frame
from tileglide_client.profile import Profile
from tileglide_client.view import Overlay, View
from tileglide_protocol.commands import WalkTo

_USUAL_FPS = 60
_DRIVERS_WITHOUT_A_SCREEN = ("dummy", "offscreen")
_CONSOLE_KEY = "`"
# By position, so that they make the same shape on every layout.
_KEYS_BY_SCANCODE = {
    pygame.KSCAN_W: "w",
    pygame.KSCAN_A: "a",
    pygame.KSCAN_S: "s",
    pygame.KSCAN_D: "d",
    pygame.KSCAN_GRAVE: _CONSOLE_KEY,
}
_HIDING = (pygame.WINDOWMINIMIZED, pygame.WINDOWHIDDEN)
_SHOWING = (pygame.WINDOWRESTORED, pygame.WINDOWSHOWN, pygame.WINDOWMAXIMIZED)
# After any of these, what is on screen may not be what was drawn.
_SPOILING = (
    *_SHOWING,
    pygame.WINDOWEXPOSED,
    pygame.WINDOWSIZECHANGED,
    pygame.WINDOWDISPLAYCHANGED,
    pygame.RENDER_DEVICE_RESET,
    pygame.RENDER_TARGETS_RESET,
)


def has_display() -> bool:
    """Whether a window would be seen."""
    # Looking for Wayland without this prints an error, even where X is found next.
    os.environ.setdefault("XDG_RUNTIME_DIR", "/nonexistent")
    os.environ.setdefault("SDL_VIDEO_X11_WMCLASS", "tileglide")
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in _DRIVERS_WITHOUT_A_SCREEN


class Window:
    """Use it from the thread that made it: SDL gives events to no other."""

    def __init__(
        self,
        game: Game,
        assets: Assets,
        size: tuple[int, int],
        zoom: int | None,
        profile: Profile | None = None,
    ) -> None:
        pygame.display.init()
        if pygame.display.get_driver() == "x11":
            # Frames are drawn in memory, which X can share. SDL would send each through OpenGL:
            # no gain with a GPU, and dearer than the frame without. Wayland and macOS need it.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        pygame.display.set_caption("tileglide")
        self._surface = pygame.display.set_mode(size, pygame.RESIZABLE)
        self.console = Console(game)
        self.is_closed = False
        self.last_event_us = 0
        self._game = game
        self._view = View(assets, zoom)
        self._gamepads = Gamepads()
        self._pointer: tuple[int, int] | None = None
        self._dragged_to: WalkTo | None = None
        self._hidden, self._spoilt = False, True
        self._set_console(is_open=False)

    @property
    def refresh_rate(self) -> int:
        """The display's, if it says."""
        with contextlib.suppress(pygame.error):
            return max(pygame.display.get_current_refresh_rate(), _USUAL_FPS)
        return _USUAL_FPS

    def pump(self, now_us: int) -> None:
        """Posts the events that have come since the last call. pygame does not stamp them."""
        for event in pygame.event.get():
            self.last_event_us = now_us
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                self._key(event, now_us)
            elif event.type == pygame.TEXTINPUT:
                self.console.type(event.text.replace(_CONSOLE_KEY, ""))
            else:
                self._mouse(event, now_us)
                self._window_event(event, now_us)
                for name, down in self._gamepads.translate(event).items():
                    self._game.post(key_event(now_us, name, down))

    def show(self, frame: Frame | None, status: str = "", net_name: str | None = None) -> bool:
        """Draws a frame, unless it looks like the last or nobody can see it. Returns which."""
        if self._hidden:
            return False
        surface = pygame.display.get_surface() or self._surface
        force, self._spoilt = self._spoilt or surface is not self._surface, False
        self._surface, diagnostics = surface, self._game.diagnostics
        console = self.console.line, tuple(self.console.log)
        menu = self._game.controls.menu
        overlay = Overlay(menu, diagnostics, status, net_name, *console, self._pointer)
        lens = self._view.picture and self._view.picture.lens
        if not self._view.draw(surface, frame, overlay, force=force):
            return False
        pygame.display.flip()
        if lens and lens is not (self._view.picture and self._view.picture.lens):
            gc.collect()  # the last zoom's or region's art, in a frame that is slow anyway
        diagnostics.traversal_us.add(self._view.timings.traversal_us)
        diagnostics.sort_us.add(self._view.timings.sort_us)
        if frame is not None:
            self._drag(frame.now_us)  # the ground has moved under the pointer
        return True

    def close(self) -> None:
        """Takes the window away."""
        pygame.display.quit()

    def _key(self, event: Event, now_us: int) -> None:
        name = _KEYS_BY_SCANCODE.get(getattr(event, "scancode", 0)) or pygame.key.name(event.key)
        name, down = name.replace(" ", "-"), event.type == pygame.KEYDOWN
        if name == _CONSOLE_KEY:
            if down:
                self._set_console(is_open=self.console.line is None)
                self._let_go(now_us)
        elif self.console.line is None:
            if name.isascii():
                self._game.post(key_event(now_us, name, down))
        elif down:
            self.console.press(name)
            self._set_console(is_open=self.console.line is not None)

    def _set_console(self, *, is_open: bool) -> None:
        self.console.is_open = is_open
        # Left on, an input method would swallow the letter keys that move the hero.
        (pygame.key.start_text_input if is_open else pygame.key.stop_text_input)()
        pygame.key.set_repeat(*((400, 35) if is_open else ()))

    def _mouse(self, event: Event, now_us: int) -> None:
        if event.type == pygame.MOUSEWHEEL:
            self._view.zoom_by(event.y)
        elif event.type == pygame.MOUSEMOTION:
            self._pointer = event.pos
            self._drag(now_us)
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._click(event.pos, now_us)
        elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
            self._dragged_to = None

    def _click(self, pixel: tuple[int, int], now_us: int) -> None:
        self._pointer = pixel
        if (button := self._view.button_at(*pixel)) is not None:
            for down in (True, False) if button else ():
                self._game.post(key_event(now_us, button, down))
        elif (subject := self._view.pick(*pixel)) is not None:
            self._dragged_to = subject if isinstance(subject, WalkTo) else None
            self._game.post(Click(now_us, subject))

    def _drag(self, now_us: int) -> None:
        if self._dragged_to is not None and self._pointer is not None:
            subject = self._view.pick(*self._pointer)
            if isinstance(subject, WalkTo) and subject != self._dragged_to:
                self._dragged_to = subject
                self._game.post(PointerMove(now_us, *self._pointer, subject))

    def _window_event(self, event: Event, now_us: int) -> None:
        self.is_closed |= event.type == pygame.QUIT
        self._spoilt |= event.type in _SPOILING
        self._hidden = event.type in _HIDING or (self._hidden and event.type not in _SHOWING)
        if event.type == pygame.WINDOWLEAVE:
            self._pointer = None
        if event.type == pygame.WINDOWFOCUSLOST or event.type in _HIDING:
            self._let_go(now_us)

    def _let_go(self, now_us: int) -> None:
        self._dragged_to = None
        self._game.post(ReleaseAll(now_us))
