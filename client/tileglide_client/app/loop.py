"""The real-time frame loop, with a window or without."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING

from tileglide_client.app import clock
from tileglide_client.app.garbage import rarely_collected
from tileglide_client.app.pacing import FramePacer
from tileglide_client.app.remote import RemoteGame

if TYPE_CHECKING:
    from tileglide_client.app.account import Account
    from tileglide_client.app.window import Window

# Between frames, events are stamped this often: four times a frame at 60 fps.
_PUMP_EVERY_US = 4_200
# Waking is most of what an idle window costs, so with no events for a while it wakes half as often.
_IDLE_AFTER_US = 3_000_000
# At an unlimited rate, the rest after a frame that had nothing to draw.
_NAP_US = 500
# A busy main thread otherwise keeps the network thread from stamping an arrival for 5 ms or more.
_SWITCH_INTERVAL_S = 0.0005


def wait_until(due_us: int, window: "Window | None", stop: Event) -> None:
    """Sleeps, and pumps the window's events meanwhile. It returns early if asked to stop."""
    while True:
        if window:
            window.pump(clock.now_us())
            if window.is_closed:
                stop.set()
        now_us = clock.now_us()
        left_us = due_us - now_us
        if left_us <= 0 or stop.is_set():
            return
        idle = window is None or now_us - window.last_event_us > _IDLE_AFTER_US
        clock.sleep_us(min(left_us, _PUMP_EVERY_US * (2 if idle else 1)))


@dataclass
class Loop:
    """Runs frames from the first MAP until the time is up, the player quits or `stop` is set."""

    remote: RemoteGame
    window: "Window | None"
    stop: Event
    fps: int
    seconds: float | None = None
    before_frame: Sequence[Callable[[int], None]] = ()
    net_name: Callable[[], str | None] = lambda: None
    log: Callable[[str], None] = print
    _account: "Account | None" = field(default=None, init=False)

    @rarely_collected()
    def run(self) -> None:
        """Raises ConnectionError if there is no server, or none any more."""
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        if self.window:
            from tileglide_client.app.account import Account  # it needs pygame

            self._account = Account(self.remote, self.window.devices)
        self._wait_for_a_map()
        start_us = began_us = clock.now_us()
        pacer, menu = FramePacer(self.fps, start_us), self.remote.game.controls.menu
        end_us = None if self.seconds is None else start_us + round(self.seconds * 1e6)
        while not (self.stop.is_set() or menu.quit_requested):
            drawn = self._frame(began_us)
            if end_us is not None and began_us >= end_us:
                break
            due_us = pacer.next_after(began_us) + (0 if drawn or self.fps else _NAP_US)
            wait_until(due_us if end_us is None else min(due_us, end_us), self.window, self.stop)
            self.remote.read()
            began_us = clock.now_us()

    def _wait_for_a_map(self) -> None:
        menu = self.remote.game.controls.menu
        while not (self.remote.has_played or self.stop.is_set() or menu.quit_requested):
            if self.window and self._account:
                self._account.update(clock.now_us())
                self.window.show(None, self.remote.status)
            wait_until(clock.now_us() + _PUMP_EVERY_US, self.window, self.stop)
            self.remote.read()

    def _frame(self, now_us: int) -> bool:
        game, window = self.remote.game, self.window
        for hands in self.before_frame:
            hands(now_us)
        frame = self.remote.frame(now_us)
        for line in game.take_log():
            self.log(line)
            if window:
                window.console.log.append(line)
        if self._account:
            self._account.update(now_us)
        drawn = window is not None and window.show(frame, self.remote.status, self.net_name())
        game.diagnostics.frame_work_us.add(clock.now_us() - now_us)
        return drawn
