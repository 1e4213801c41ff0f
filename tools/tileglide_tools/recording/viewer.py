"""A replay in a window, in real time."""

from contextlib import closing
from threading import Event

from tileglide_client.app import clock
from tileglide_client.app.loop import wait_until
from tileglide_client.app.window import Window
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions
from tileglide_client.input import Button, InputEvent
from tileglide_client.input.menu import Choice
from tileglide_client.view import Playback
from tileglide_tools.recording.playhead import Playhead

_KEYS = "Space: pause   Left, Right, 0-9: seek   Up, Down: speed"
# How long those are shown, at the start.
_BANNER_US = 3_000_000
# A seek that is over by then leaves the last picture up meanwhile.
_QUICK_SEEK_US = 250_000
# The longest that the window goes without reading its keys, whether it rests or seeks.
_SLICE_US = 25_000


class _Remote(Game):
    """Stands in for the game at the window, so that the viewer's keys cannot change the replay."""

    def __init__(self, playhead: Playhead) -> None:
        super().__init__(GameOptions())
        self.pressed_us: int | None = None
        self._playhead = playhead
        self._recorded_switches = playhead.game.controls.menu.switched_on

    def post(self, event: InputEvent) -> None:
        key = event.name if isinstance(event, Button) and event.down else ""
        if not self.controls.menu.is_open and self._playhead.press(key):
            self.pressed_us = event.time_us
        else:
            super().post(event)

    def follow(self, now_us: int) -> None:
        """Runs the viewer's own menu, and flips the switches that the player flipped."""
        self.frame(now_us)
        game, before = self._playhead.game, self._recorded_switches
        self.diagnostics, self._recorded_switches = game.diagnostics, game.controls.menu.switched_on
        # The replayed game has already drawn with the player's interpolation.
        flipped = (before ^ self._recorded_switches) - {Choice.INTERPOLATION}
        self.controls.menu.switched_on ^= flipped


def watch(
    playhead: Playhead, assets: Assets, size: tuple[int, int], zoom: int | None, stop: Event
) -> None:
    """Shows it until it is closed or ends. If a key has steered it, it pauses at the end."""
    remote = _Remote(playhead)
    menu = remote.controls.menu
    with closing(Window(remote, assets, size, zoom)) as window:
        start_us = last_us = clock.now_us()
        while not (stop.is_set() or menu.quit_requested):
            now_us = clock.now_us()
            playhead.pass_time(now_us - last_us)
            last_us = now_us
            while playhead.is_behind and clock.now_us() < now_us + _SLICE_US:
                playhead.run_frame()
            if playhead.has_ended and remote.pressed_us is None:
                return
            playhead.is_paused |= playhead.has_ended

            remote.follow(now_us)
            position_s, length_s = max(playhead.shown_us, 0) / 1e6, playhead.length_us / 1e6
            bar = Playback(position_s, length_s, playhead.speed, playhead.is_paused)
            if not (playhead.is_seeking and playhead.is_behind):
                frame = playhead.take_frame()
                if frame and Choice.INTERPOLATION not in menu.switched_on:
                    frame = frame.without_interpolation()
                window.show(frame, _KEYS if now_us - start_us < _BANNER_US else "", playback=bar)
            elif now_us - (remote.pressed_us or start_us) > _QUICK_SEEK_US:
                window.show(None, f"Seeking: {playhead.shown_us / 1e6:.0f} s", playback=bar)

            ahead_us = (playhead.shown_us - playhead.position_us) / playhead.speed
            rest_us = _SLICE_US if playhead.is_paused and not playhead.is_behind else ahead_us + 1
            wait_until(now_us + round(min(rest_us, _SLICE_US)), window, stop)
