"""`--plot`: arrivals, delay and drawn speed over time."""

from array import array
from pathlib import Path

from matplotlib.figure import Figure

from tileglide_client.diagnostics import HITCH, Diagnostics
from tileglide_client.game import Observer
from tileglide_client.input import InputEvent
from tileglide_client.presentation.frame import Frame


class Plot(Observer):
    """Keeps a few numbers of every frame, and draws them at the end."""

    def __init__(self, diagnostics: Diagnostics) -> None:
        self._diagnostics = diagnostics
        self._arrival_s, self._offset_ms = array("d"), array("d")
        self._frame_s, self._delay_ms, self._speed = array("d"), array("d"), array("d")
        self._snap_s, self._stumble_s = array("d"), array("d")
        self._tick: int | None = None

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        if frame is None:
            return
        if frame.tick != self._tick:
            for arrival in self._diagnostics.arrivals:
                if self._tick is None or arrival.tick > self._tick:
                    self._arrival_s.append(arrival.time_us / 1e6)
                    self._offset_ms.append((arrival.time_us - arrival.server_us) / 1000)
            self._tick = frame.tick
        sample = self._diagnostics.frames[-1]
        self._frame_s.append(now_us / 1e6)
        self._delay_ms.append(sample.delay_us / 1000)
        self._speed.append(sample.speed)
        if sample.snapped:
            self._snap_s.append(now_us / 1e6)
        if sample.stumbled:
            self._stumble_s.append(now_us / 1e6)

    def save(self, path: Path) -> None:
        """Writes a picture, in the format that the file's name asks for."""
        figure = Figure(figsize=(11, 7), dpi=100, layout="constrained")
        arrivals, delay, speed = figure.subplots(3, sharex=True)
        fastest_ms = min(self._offset_ms, default=0)
        arrivals.plot(self._arrival_s, [ms - fastest_ms for ms in self._offset_ms], ".", ms=3)
        arrivals.set(title="Arrivals: how much later than the fastest", ylabel="ms")
        delay.plot(self._frame_s, self._delay_ms, color="C1")
        delay.set(title="Delay from the server's state to the screen", ylabel="ms", ylim=(0, None))
        speed.axhspan(1 - HITCH, 1 + HITCH, color="C2", alpha=0.12, label="no hitch")
        speed.plot(self._frame_s, self._speed, color="C2", lw=1)
        speed.plot(self._snap_s, [1.9] * len(self._snap_s), "v", color="C3", label="snap")
        stumbles = f"hero's stumbles: {len(self._stumble_s)}"
        speed.plot(self._stumble_s, [1.7] * len(self._stumble_s), "x", color="C0", label=stumbles)
        speed.set(title="Drawn speed", ylabel="× real time", xlabel="seconds", ylim=(-0.1, 2))
        speed.legend(loc="lower right")
        figure.savefig(path)
