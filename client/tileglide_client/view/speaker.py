"""Plays a frame's sounds and music. With no audio device it does nothing."""

import ctypes
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Thread

import pygame

from tileglide_client.assets import Assets
from tileglide_client.presentation.frame import Frame, Music
from tileglide_protocol.limits import MAX_SOUND_SECONDS
from tileglide_protocol.sound_file import declared_seconds

_CHANNELS = 24
# About 12 ms of sound: short enough to stay with the picture.
_BUFFER_SAMPLES = 512
# A small file can decode to a great deal, so this bounds all the sounds that are kept.
_MOST_KEPT_S = 2 * MAX_SOUND_SECONDS
# A sound that is longer than this would hold up a frame, so another thread decodes it.
_QUICK_S = 5
# The channels that are kept for music. A cross-fade needs two, and one within another, three.
_MUSIC_CHANNELS = 3


class Speaker:
    """Opens the audio device when a game first has sounds."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._is_open: bool | None = None
        self._files: tuple[bytes, ...] = ()
        self._decoded: dict[bytes, pygame.Sound | None] = {}  # None while it is of no use
        self._kept_s: dict[bytes, float] = {}
        self._decoder: Thread | None = None
        self._complete_for: object = None
        self._music: dict[bytes, int] = {}  # the channel of each piece that is playing

    def play(self, frame: Frame | None, volume: float) -> None:
        """Call it once for each frame, drawn or not. `volume` is from 0 to 1."""
        if frame is None or not frame.hud.game.sounds or volume <= 0 or not self._open():
            self.stop_music()
            return
        self._decode_ahead(frame.hud.game.sounds)
        self._loop(frame.view.music, volume)
        for file, loudness, pan in frame.sounds:
            if (sound := self._sound_now(file)) and (channel := sound.play()):
                loudness *= volume
                channel.set_volume(loudness * min(1 - pan, 1), loudness * min(1 + pan, 1))

    def stop_music(self) -> None:
        """Silences the music, until `play` asks for it again."""
        self._loop((), 0)

    def close(self) -> None:
        """Gives the device back."""
        if self._decoder:
            self._decoder.join()
        if self._is_open:
            pygame.mixer.quit()
        self._is_open, self._music = False, {}

    def _open(self) -> bool:
        if self._is_open is None and _windows_has_no_device():
            self._is_open = False
        if self._is_open is None:
            try:
                with _alsa_hushed():
                    pygame.mixer.init(buffer=_BUFFER_SAMPLES)
                pygame.mixer.set_num_channels(_CHANNELS + _MUSIC_CHANNELS)
                pygame.mixer.set_reserved(_MUSIC_CHANNELS)
                self._is_open = True
            except pygame.error:
                self._is_open = False
        return self._is_open

    def _loop(self, music: Sequence[Music], volume: float) -> None:
        """Plays just these pieces. The frame has worked out the volume of each within its fade."""
        wanted = dict(music[:_MUSIC_CHANNELS])
        for file in self._music.keys() - wanted:
            pygame.mixer.Channel(self._music.pop(file)).stop()
        for file, loudness in wanted.items():
            if file not in self._music and (sound := self._sound(file)):
                self._music[file] = min({*range(_MUSIC_CHANNELS)} - {*self._music.values()})
                pygame.mixer.Channel(self._music[file]).play(sound, loops=-1)
            if file in self._music:
                pygame.mixer.Channel(self._music[file]).set_volume(loudness * volume)

    def _decode_ahead(self, files: tuple[bytes, ...]) -> None:
        """Decodes one sound a frame, so that none has to be when it is due."""
        if files != self._files:
            self._files = files
            for file in self._decoded.keys() - files:
                self._forget(file)
        if self._complete_for != (state := (files, self._assets.revision)):
            waiting = (f for f in files if f not in self._decoded and self._assets.get(f))
            due = next(waiting, None)
            if due and sum(self._kept_s.values()) <= _MOST_KEPT_S - MAX_SOUND_SECONDS:
                self._sound(due)
            else:
                self._complete_for = state

    def _sound_now(self, file: bytes) -> pygame.Sound | None:
        """A sound that is due cannot wait for a later frame, as music can."""
        while self._sound(file) is None and self._decoder:
            self._decoder.join()
            self._decoder = None
        return self._decoded.get(file)

    def _sound(self, file: bytes) -> pygame.Sound | None:
        """None if it has not arrived, is still being decoded, or is of no use."""
        if file not in self._decoded and (data := self._assets.get(file)):
            try:
                self._start_decoding(file, data)
            except ValueError as error:
                self._decoded[file] = None
                self._assets.fail(file, f"{error}")
        return self._decoded.get(file)

    def _start_decoding(self, file: bytes, data: bytes) -> None:
        if (seconds := declared_seconds(data)) > MAX_SOUND_SECONDS:
            raise ValueError(f"the sound is longer than {MAX_SOUND_SECONDS} s")
        if seconds > _QUICK_S and self._decoder and self._decoder.is_alive():
            return
        while sum(self._kept_s.values()) + seconds > _MOST_KEPT_S:
            self._forget(max(self._kept_s, key=self._kept_s.__getitem__))
        self._decoded[file], self._kept_s[file] = None, seconds
        if seconds > _QUICK_S:
            self._decoder = Thread(target=self._decode, args=(file, data), daemon=True)
            self._decoder.start()
        else:
            self._decode(file, data)

    def _decode(self, file: bytes, data: bytes) -> None:
        try:
            self._decoded[file] = pygame.Sound(file=io.BytesIO(data))
        except pygame.error as error:
            self._assets.fail(file, f"{error}")

    def _forget(self, file: bytes) -> None:
        """Frees a sound. If it is playing, its channel holds it until it ends."""
        self._decoded.pop(file, None)
        self._kept_s.pop(file, None)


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
