"""A playback in a window, in real time."""

from contextlib import closing
from threading import Event

from tileglide_client.app import clock
from tileglide_client.app.loop import wait_until
from tileglide_client.app.window import Window
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions
from tileglide_client.input import Button, InputEvent
from tileglide_client.input.menu import Choice
from tileglide_tools.recording.playback import Playback

_KEYS = "Space: pause   Left, Right, 0-9: seek   Up, Down: speed"
# How long the banner stays, at the start and after a key.
_BANNER_US = 3_000_000
# The longest that the window goes without reading its keys, whether it rests or seeks.
_SLICE_US = 25_000


class _Remote(Game):
    """Stands in for the game at the window, so that the viewer's keys cannot change the replay."""

    def __init__(self, playback: Playback) -> None:
        super().__init__(GameOptions())
        self.pressed_us: int | None = None
        self._playback = playback
        self._recorded_switches = playback.game.controls.menu.switched_on

    def post(self, event: InputEvent) -> None:
        key = event.name if isinstance(event, Button) and event.down else ""
        if not self.controls.menu.is_open and self._playback.press(key):
            self.pressed_us = event.time_us
        else:
            super().post(event)

    def follow(self, now_us: int) -> None:
        """Runs the viewer's own menu, and flips the switches that the player flipped."""
        self.frame(now_us)
        game, before = self._playback.game, self._recorded_switches
        self.diagnostics, self._recorded_switches = game.diagnostics, game.controls.menu.switched_on
        # The replayed game has already drawn with the player's interpolation.
        flipped = (before ^ self._recorded_switches) - {Choice.INTERPOLATION}
        self.controls.menu.switched_on ^= flipped


def watch(
    playback: Playback, assets: Assets, size: tuple[int, int], zoom: int | None, stop: Event
) -> None:
    """Shows it until it is closed or ends. If a key has steered it, it pauses at the end."""
    remote = _Remote(playback)
    menu = remote.controls.menu
    with closing(Window(remote, assets, size, zoom)) as window:
        start_us = last_us = clock.now_us()
        while not (stop.is_set() or menu.quit_requested):
            now_us = clock.now_us()
            playback.pass_time(now_us - last_us)
            last_us = now_us
            while playback.is_behind and clock.now_us() < now_us + _SLICE_US:
                playback.run_frame()
            if playback.has_ended and remote.pressed_us is None:
                return
            playback.is_paused |= playback.has_ended

            remote.follow(now_us)
            if not (playback.is_seeking and playback.is_behind):
                frame = playback.take_frame()
                if frame and Choice.INTERPOLATION not in menu.switched_on:
                    frame = frame.without_interpolation()
                is_fresh = now_us - (remote.pressed_us or start_us) < _BANNER_US
                status = _status(playback) if is_fresh or playback.is_paused else ""
                window.show(frame, _KEYS if status and remote.pressed_us is None else status)
            elif now_us - (remote.pressed_us or start_us) > 10 * _SLICE_US:
                window.show(None, f"Seeking: {_clock_face(max(playback.shown_us, 0))}")

            ahead_us = (playback.shown_us - playback.position_us) / playback.speed
            rest_us = _SLICE_US if playback.is_paused and not playback.is_behind else ahead_us + 1
            wait_until(now_us + round(min(rest_us, _SLICE_US)), window, stop)


def _status(playback: Playback) -> str:
    times = f"{_clock_face(max(playback.shown_us, 0))} of {_clock_face(playback.length_us)}"
    return f"{'Paused' if playback.is_paused else 'Playing'}   {times}   {playback.speed:g}×"


def _clock_face(time_us: int) -> str:
    minutes, hundredths = divmod(time_us // 10_000, 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"
