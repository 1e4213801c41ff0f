import os
import subprocess
import sys
from dataclasses import replace
from hashlib import sha256
from unittest.mock import Mock

import pygame
import pytest

from tests.support.frames import Studio
from tests.support.sounds import wav
from tileglide_client.assets import Assets
from tileglide_client.presentation.frame import HeardSound, HudState, Music
from tileglide_client.view import Speaker
from tileglide_protocol.game_info import GameInfo


def frame_that_plays(data, volume=1, pan=0):
    file = sha256(data).digest()
    hud = HudState(GameInfo("", sounds=(file,)))
    return Studio(lawn=0).frame(hud=hud, sounds=(HeardSound(file, volume, pan),))


@pytest.fixture
def play(monkeypatch):
    """Plays a file on a device that is not heard. Returns whether it sounds, and the failures."""
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    assets = Assets()
    speaker = Speaker(assets)

    def play(data, volume=1, arrived=True):
        if arrived:
            assets.add(data)
        speaker.play(frame_that_plays(data), volume)
        return bool(pygame.mixer.get_init() and pygame.mixer.get_busy()), assets.take_failures()

    yield play
    speaker.close()


def test_a_sound_plays_once_it_has_arrived(play):
    assert play(wav(20), arrived=False) == (False, [])
    assert play(wav(20)) == (True, [])


def test_a_sound_of_75_seconds_plays(play):
    assert play(wav(75)) == (True, [])


def test_music_loops_follows_each_frames_volumes_and_stops(monkeypatch):
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pieces = wav(0.01), wav(0.02)
    day, night = files = tuple(sha256(each).digest() for each in pieces)
    speaker, frame = (
        Speaker(Assets(pieces)),
        Studio(lawn=0).frame(hud=HudState(GameInfo(sounds=files))),
    )

    def volumes(*music):
        speaker.play(replace(frame, view=frame.view._replace(music=music)), 0.5)
        pygame.time.wait(60)  # Either piece would have ended by now, if it did not loop.
        channels = map(pygame.mixer.Channel, range(pygame.mixer.get_num_channels()))
        return [each.get_volume() for each in channels if each.get_busy()]

    heard = [volumes(Music(day, 1)), volumes(Music(night, 0.75), Music(day, 0.25)), volumes()]
    speaker.close()
    assert heard == [[0.5], [0.125, 0.375], []]


def test_with_the_volume_at_nothing_no_device_is_opened(play):
    assert play(wav(20), volume=0) == (False, []) and not pygame.mixer.get_init()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"not a sound", "not a WAV or Ogg"),
        (wav()[:30], "not a WAV or Ogg"),
        (wav(seconds=100_000, rate=1), "longer than 600 s"),
    ],
    ids=["junk", "cut", "endless"],
)
def test_a_sound_that_is_no_use_is_reported_once(play, data, reason):
    sounded, (failure,) = play(data)
    assert not sounded and reason in failure
    assert play(data, arrived=False) == (False, [])


def test_a_machine_with_no_audio_device_plays_on_in_silence():
    program = """from tests.client.view.test_speaker import *
speaker = Speaker(Assets([wav()]))
for _ in range(2): speaker.play(frame_that_plays(wav()), 1)
speaker.close()
assert not pygame.mixer.get_init()"""
    environment = os.environ | {"SDL_AUDIODRIVER": "alsa", "AUDIODEV": "no-such-card"}
    run = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
    assert (run.returncode, run.stderr) == (0, b"")


def test_windows_with_no_audio_device_is_not_left_waiting_for_one(play, monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr("sys.platform", "win32")
        windows.setattr("ctypes.windll", Mock(**{"winmm.waveOutGetNumDevs": int}), raising=False)
        windows.delenv("SDL_AUDIODRIVER")
        windows.setattr(pygame.mixer, "init", Mock(side_effect=AssertionError("it waits 8 s")))

        assert play(wav(20)) == (False, [])


def test_the_setting_the_distance_and_the_side_all_reach_the_device(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_AUDIODRIVER", "disk")
    monkeypatch.setenv("SDL_DISKAUDIOFILE", str(tmp_path / "heard"))
    data = wav(0.05, level=0x40)
    speaker = Speaker(Assets([data]))
    speaker.play(frame_that_plays(data, volume=0.5, pan=0.5), 0.5)
    while pygame.mixer.get_busy():
        pygame.time.wait(5)
    speaker.close()
    samples = memoryview((tmp_path / "heard").read_bytes()).cast("h")
    left, right = (sorted(filter(None, samples[side::2])) for side in (0, 1))
    loudness = [side[len(side) // 2] / 0x4040 for side in (left, right)]
    assert loudness == pytest.approx([0.125, 0.25], abs=0.02)
