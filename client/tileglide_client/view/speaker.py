"""Plays a frame's sounds. With no audio device it does nothing."""

import ctypes
import io
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import pygame

from tileglide_client.assets import Assets
from tileglide_client.presentation.frame import Frame

_CHANNELS = 24
# About 12 ms of sound: short enough to stay with the picture.
_BUFFER_SAMPLES = 512
# A small file can decode to a great deal, so these bound one sound, and all that are kept.
_LONGEST_S, _MOST_KEPT_S = 60, 1200


class Speaker:
    """Opens the audio device when a game first has sounds."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._is_open: bool | None = None
        self._files: tuple[bytes, ...] = ()
        self._decoded: dict[bytes, pygame.Sound | None] = {}
        self._kept_s = 0.0
        self._complete_for: object = None

    def play(self, frame: Frame | None, volume: float) -> None:
        """Call it once for each frame, drawn or not. `volume` is from 0 to 1."""
        game = frame and frame.hud.game
        if frame is None or not game or not game.sounds or volume <= 0 or not self._open():
            return
        self._decode_ahead(game.sounds)
        for file, loudness, pan in frame.sounds:
            if (sound := self._sound(file)) and (channel := sound.play()):
                loudness *= volume
                channel.set_volume(loudness * min(1 - pan, 1), loudness * min(1 + pan, 1))

    def close(self) -> None:
        """Gives the device back."""
        if self._is_open:
            pygame.mixer.quit()
        self._is_open = False

    def _open(self) -> bool:
        if self._is_open is None and _windows_has_no_device():
            self._is_open = False
        if self._is_open is None:
            try:
                with _alsa_hushed():
                    pygame.mixer.init(buffer=_BUFFER_SAMPLES)
                pygame.mixer.set_num_channels(_CHANNELS)
                self._is_open = True
            except pygame.error:
                self._is_open = False
        return self._is_open

    def _decode_ahead(self, files: tuple[bytes, ...]) -> None:
        """Decodes one sound a frame, so that none has to be when it is due."""
        if files != self._files:
            self._files, self._decoded, self._kept_s = files, {}, 0
        if self._complete_for != (state := (files, self._assets.revision)):
            waiting = (f for f in files if f not in self._decoded and self._assets.get(f))
            if file := next(waiting, None):
                self._sound(file)
            else:
                self._complete_for = state

    def _sound(self, file: bytes) -> pygame.Sound | None:
        """None if it has not arrived, or is no use."""
        if file not in self._decoded and (data := self._assets.get(file)):
            try:
                self._decoded[file] = self._decode(data)
            except (ValueError, pygame.error) as error:
                self._decoded[file] = None
                self._assets.fail(file, f"{error}")
        return self._decoded.get(file)

    def _decode(self, data: bytes) -> pygame.Sound:
        if _declared_seconds(data) > _LONGEST_S:
            raise ValueError(f"the sound is longer than {_LONGEST_S} s")
        if self._kept_s > _MOST_KEPT_S:
            raise ValueError(f"the game's sounds are longer than {_MOST_KEPT_S} s in all")
        sound = pygame.Sound(file=io.BytesIO(data))
        self._kept_s += sound.get_length()
        return sound


def _windows_has_no_device() -> bool:
    """SDL would wait 8 s there for one to be plugged in, and every thread would wait with it."""
    if sys.platform == "win32" and "SDL_AUDIODRIVER" not in os.environ:
        return not ctypes.windll.winmm.waveOutGetNumDevs()
    return False


@contextmanager
def _alsa_hushed() -> Iterator[None]:
    """With no sound card, ALSA writes eight lines of errors straight to the terminal."""
    if sys.platform != "linux" or sys.__stderr__ is None:
        yield
        return
    with open(os.dup(2), "wb") as terminal, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(terminal.fileno(), 2)


def _declared_seconds(data: bytes) -> float:
    """A sound's length, by its headers."""
    try:
        if data.startswith(b"RIFF"):
            channels, rate, bits = struct.unpack_from("<HI6xH", data, data.index(b"fmt ") + 10)
            return float(8 * len(data) / (channels * rate * bits))
        (rate,) = struct.unpack_from("<I", data, data.index(b"\x01vorbis") + 12)
        (samples,) = struct.unpack_from("<Q", data, data.rindex(b"OggS") + 6)
        return float(samples / rate)
    except (ValueError, ZeroDivisionError, struct.error):
        raise ValueError("the sound is not a WAV or Ogg Vorbis file") from None
