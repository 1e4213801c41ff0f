"""The pygame window: shows frames, and keeps the screen and the sound as the menu has them."""

import contextlib
import gc
import os
import sys
from dataclasses import replace

import pygame
from pygame.event import Event

from tileglide_client.app.devices import Devices
from tileglide_client.assets import Assets
from tileglide_client.game import Game
from tileglide_client.input.preferences import FULL_VOLUME_PERCENT
from tileglide_client.presentation.frame import Frame
from tileglide_client.profile import Profile, ProfileError
from tileglide_client.view import Overlay, Playback, Speaker, View
from tileglide_protocol.panels import PanelPlace

_USUAL_FPS = 60
_DRIVERS_WITHOUT_A_SCREEN = ("dummy", "offscreen")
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
    """Use it from the thread that made it: SDL gives events to no other.

    It starts with the profile's preferences, and saves them as the menu or the window closes. A
    `zoom` overrides the profile's for this run.
    """

    def __init__(
        self,
        game: Game,
        assets: Assets,
        size: tuple[int, int],
        zoom: int | None,
        profile: Profile | None = None,
    ) -> None:
        os.environ.setdefault("SDL_IME_SHOW_UI", "1")  # an input method's list of candidates
        pygame.display.init()
        if pygame.display.get_driver() == "x11":
            # Frames are drawn in memory, which X can share. SDL would send each through OpenGL:
            # no gain with a GPU, and dearer than the frame without. Wayland and macOS need it.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        try:
            self._window = pygame.Window("tileglide", size, resizable=True)
            self._surface = self._window.get_surface()
        except pygame.error as error:
            raise OSError(f"cannot open a window: {error}") from None
        self.is_closed = False
        self.last_event_us = 0
        self._game, self._menu, self._profile = game, game.controls.menu, profile
        if profile is not None:
            self._menu.preferences = profile.preferences
        self._zoom = self._menu.preferences.zoom
        self._view, self._speaker = View(assets, zoom or self._zoom), Speaker(assets)
        self.devices = Devices(game, self._view)
        self.console = self.devices.console
        self._is_fullscreen = False
        self._hidden, self._spoilt, self._menu_was_open = False, True, False

    @property
    def refresh_rate(self) -> int:
        """The main display's, if it says."""
        with contextlib.suppress(pygame.error):
            return max([*pygame.display.get_desktop_refresh_rates()[:1], _USUAL_FPS])
        return _USUAL_FPS

    def pump(self, now_us: int) -> None:
        """Posts the events that have come since the last call. pygame does not stamp them."""
        for event in pygame.event.get():
            self.last_event_us = now_us
            self.devices.handle(event, now_us)
            self._window_event(event, now_us)
        self.devices.pass_time(now_us)

    def show(
        self,
        frame: Frame | None,
        status: str = "",
        net_name: str | None = None,
        playback: Playback | None = None,
    ) -> bool:
        """Draws a frame, unless it looks like the last or nobody can see it. Returns which."""
        menu, view = self._menu, self._view
        if playback and playback.paused:
            self._speaker.stop_music()
        else:
            self._speaker.play(frame, menu.preferences.volume / FULL_VOLUME_PERCENT)
        if self._hidden:
            return False
        if playback and frame:  # A replay's viewer can look into its drawers, but answers nothing.
            drawers = tuple(each for each in frame.panels if each.place is PanelPlace.DRAWER)
            self._game.controls.panels.show(drawers, frame.now_us)
        menu.net_name = net_name
        self._follow_menu()
        surface = self._window.get_surface()
        force, self._spoilt = self._spoilt or surface is not self._surface, False
        self._surface, diagnostics = surface, self._game.diagnostics
        lens, zoom = view.picture and view.picture.lens, view.zoom
        is_drawn = view.draw(surface, frame, self._overlay(status, playback), force=force)
        self.devices.follow(frame)
        if not is_drawn:
            return False
        self._window.flip()
        if view.zoom != zoom:  # it has taken the steps that were asked for
            self._zoom, menu.preferences = view.zoom, replace(menu.preferences, zoom=view.zoom)
        if lens and lens is not (view.picture and view.picture.lens):
            gc.collect()  # the last zoom's or region's art, in a frame that is slow anyway
        if view.interface.typing_rect:
            pygame.key.set_text_input_rect(view.interface.typing_rect)
        diagnostics.traversal_us.add(view.timings.traversal_us)
        diagnostics.sort_us.add(view.timings.sort_us)
        return True

    def close(self) -> None:
        """Takes the window away."""
        self._save()
        self._speaker.close()
        self._window.destroy()
        pygame.display.quit()

    def _overlay(self, status: str, playback: Playback | None) -> Overlay:
        devices = self.devices
        return Overlay(
            self._menu,
            self._game.diagnostics,
            status,
            self._menu.net_name,
            self.console.line,
            tuple(self.console.log),
            devices.mouse.pointer,
            keys=devices.button_keys(),
            chat=devices.chat.line,
            note=devices.note,
            panels=devices.panels.state,
            form=devices.forms.focused,
            typed=devices.typed,
            page_url=devices.page_url,
            always_runs=devices.mouse.always_runs,
            playback=playback,
        )

    def _follow_menu(self) -> None:
        menu, preferences = self._menu, self._menu.preferences
        if preferences.fullscreen != self._is_fullscreen:
            self._is_fullscreen, self._spoilt = preferences.fullscreen, True
            if self._is_fullscreen:
                self._window.set_fullscreen(desktop=True)
            else:
                self._window.set_windowed()
        if preferences.zoom != self._zoom:
            self._zoom = preferences.zoom
            self._view.set_zoom(self._zoom)
        self._view.zoom_by(menu.zoom_steps)
        menu.zoom_steps = 0
        if self._menu_was_open and not menu.is_open:
            self._save()
        self._menu_was_open = menu.is_open

    def _save(self) -> None:
        if self._profile is not None:
            try:
                self._profile.save(self._menu.preferences)
            except ProfileError as error:
                print(f"warning: settings were not saved: {error}", file=sys.stderr)

    def _window_event(self, event: Event, now_us: int) -> None:
        self.is_closed |= event.type in (pygame.QUIT, pygame.WINDOWCLOSE)
        self._spoilt |= event.type in _SPOILING
        self._hidden = event.type in _HIDING or (self._hidden and event.type not in _SHOWING)
        if event.type == pygame.WINDOWFOCUSLOST or event.type in _HIDING:
            self.devices.let_go(now_us)
