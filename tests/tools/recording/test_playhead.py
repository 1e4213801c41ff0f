"""The recording lasts 10 s, with a frame every 20 ms."""

from pathlib import Path
from threading import Event

import pygame
import pytest

from tests.support.command import refusal, succeeds
from tileglide_client.app.window import Window
from tileglide_client.game import Game
from tileglide_tools.recording import Recording, Replay, viewer
from tileglide_tools.recording.playhead import Playhead

SECOND = 1_000_000


def record(folder, *options):
    settings = "--net", "jitter-50", "--ticks", 80, "--fps", 50, "--record", folder / "run.tgr"
    succeeds("lab", "ring", "--exec", "input seq 2:right:6/28:left:6/60:up:6", *settings, *options)
    return Recording(folder / "run.tgr")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("plain"))


def opened(recording):
    return Playhead(recording, recording.settings.options)


def after(playhead, *keys, seconds=0):
    """The time shown, in seconds, after each key has been served and some time has passed."""
    for key in [*keys, None]:
        playhead.pass_time(0)
        if key is None:
            playhead.pass_time(round(seconds * SECOND))
        else:
            assert playhead.press(key)
        while playhead.is_behind:
            playhead.run_frame()
    return playhead.shown_us / SECOND


def test_pause_and_speed(recording):
    playhead = opened(recording)

    assert after(playhead, seconds=1) == 1
    assert after(playhead, "space", seconds=1) == 1
    assert after(playhead, "space", "up", seconds=1) == 3
    assert after(playhead, *["down"] * 9, seconds=4) == 3.5


def test_keys_seek_by_seconds_tenths_and_frames_and_stop_at_either_end(recording):
    playhead = opened(recording)

    keys = ["right", "7", "comma", "comma", "period", "left", "left", "comma", "seek-91", "right"]
    times = [5, 7, 6.98, 6.96, 6.98, 1.98, 0, 0, 9.1, 10]
    assert [after(playhead, key) for key in keys] == times


@pytest.mark.parametrize("options", [[], ["--predict"]])
def test_a_seek_either_way_shows_what_playing_through_shows(options, tmp_path):
    recording = record(tmp_path, *options)
    replay = Replay(recording, Game(recording.settings.options))
    heroes = {now_us: frame.hero for now_us, frame in replay.frames() if frame}
    playhead = opened(recording)

    for key in "84":
        after(playhead, key)
        hero, played = playhead.take_frame().hero, heroes[int(key) * SECOND]
        assert (hero.x, hero.y) == pytest.approx((played.x, played.y), abs=0.01)
        assert hero.tile == played.tile


def test_a_paused_frame_is_not_drawn_again(recording):
    playhead = opened(recording)
    after(playhead, "3", "space")

    assert [playhead.take_frame().changed for _ in range(2)] == [True, False]


def test_a_version_1_recording_seeks():
    playhead = opened(Recording(Path(__file__).with_name("version-1.tgr")))

    assert after(playhead, "9") > after(playhead, "5") > 0
    assert playhead.take_frame() is not None


def test_the_windows_keys_steer_the_playhead_and_never_the_hero(recording, monkeypatch):
    playhead, stop, show, bars = opened(recording), Event(), Window.show, []
    playhead.speed = 1 / 8
    keys = [(pygame.K_SPACE, pygame.KSCAN_SPACE), (pygame.K_RIGHT, pygame.KSCAN_RIGHT)]
    keys += [(pygame.K_w, pygame.KSCAN_W), (pygame.K_5, pygame.KSCAN_5)]
    posted = []
    monkeypatch.setattr(playhead.game, "post", posted.append)

    def spy(window, frame, status, playback):
        while keys:
            key, scancode = keys.pop(0)
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, scancode=scancode, mod=0))
        bars.append(playback)
        if (frame and playback.paused) or playhead.shown_us > 6 * SECOND:
            stop.set()
        return show(window, frame, status, playback=playback)

    monkeypatch.setattr(Window, "show", spy)
    viewer.watch(playhead, recording.assets, (320, 200), None, stop)

    assert bars[-1] == (5, 10, 1 / 8, True)
    assert posted
    assert "w" not in {event.name for event in posted}


def test_a_start_past_the_end_is_refused(recording):
    assert "lasts only 10.0 s" in refusal("replay", recording.path, "--start", 11)
