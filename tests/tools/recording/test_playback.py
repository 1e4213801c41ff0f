"""The recording lasts 10 s, with a frame every 20 ms."""

from pathlib import Path
from threading import Event

import pygame
import pytest

from tests.support.command import refusal, succeeds
from tileglide_client.app.window import Window
from tileglide_client.game import Game
from tileglide_tools.recording import Recording, Replay, viewer
from tileglide_tools.recording.playback import Playback

SECOND = 1_000_000


@pytest.fixture(scope="module", params=[[], ["--predict"]], ids=["plain", "predicted"])
def recording(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("playback") / "run.tgr"
    settings = "--net", "jitter-50", "--ticks", 80, "--fps", 50, "--record", path
    succeeds("lab", "field", "--exec", "input seq 2:right:40/42:down:30", *settings, *request.param)
    return Recording(path)


def opened(recording):
    return Playback(recording, recording.settings.options)


def after(playback, *keys, seconds=0):
    """The time shown, in seconds, after each key has been served and some time has passed."""
    for key in [*keys, None]:
        playback.pass_time(0)
        if key is None:
            playback.pass_time(round(seconds * SECOND))
        else:
            assert playback.press(key)
        while playback.is_behind:
            playback.run_frame()
    return playback.shown_us / SECOND


def test_pause_and_speed(recording):
    playback = opened(recording)

    assert after(playback, seconds=1) == 1
    assert after(playback, "space", seconds=1) == 1
    assert after(playback, "space", "up", seconds=1) == 3
    assert after(playback, *["down"] * 9, seconds=4) == 3.5


def test_keys_seek_by_seconds_tenths_and_frames_and_stop_at_either_end(recording):
    playback = opened(recording)

    keys = ["right", "7", "comma", "comma", "period", "left", "left", "comma", "9", "right"]
    times = [5, 7, 6.98, 6.96, 6.98, 1.98, 0, 0, 9, 10]
    assert [after(playback, key) for key in keys] == times


def test_a_seek_either_way_shows_what_playing_through_shows(recording):
    replay = Replay(recording, Game(recording.settings.options))
    heroes = {now_us: frame.hero for now_us, frame in replay.frames() if frame}
    playback = opened(recording)

    for key in "84":
        after(playback, key)
        hero, played = playback.take_frame().hero, heroes[int(key) * SECOND]
        assert (hero.x, hero.y) == pytest.approx((played.x, played.y), abs=0.01)
        assert hero.tile == played.tile


def test_a_paused_frame_is_not_drawn_again(recording):
    playback = opened(recording)
    after(playback, "3", "space")

    assert [playback.take_frame().changed for _ in range(2)] == [True, False]


def test_a_version_1_recording_seeks():
    playback = opened(Recording(Path(__file__).with_name("version-1.tgr")))

    assert after(playback, "9") > after(playback, "5") > 0
    assert playback.take_frame() is not None


def test_the_windows_keys_steer_the_playback_and_never_the_hero(recording, monkeypatch):
    playback, stop, show, statuses = opened(recording), Event(), Window.show, []
    playback.speed = 1 / 8
    keys = [(pygame.K_SPACE, pygame.KSCAN_SPACE), (pygame.K_RIGHT, pygame.KSCAN_RIGHT)]
    keys += [(pygame.K_w, pygame.KSCAN_W), (pygame.K_5, pygame.KSCAN_5)]
    posted = []
    monkeypatch.setattr(playback.game, "post", posted.append)

    def spy(window, frame, status=""):
        while keys:
            key, scancode = keys.pop(0)
            pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, scancode=scancode))
        statuses.append(status)
        if status.startswith("Paused") or playback.shown_us > 6 * SECOND:
            stop.set()
        return show(window, frame, status)

    monkeypatch.setattr(Window, "show", spy)
    viewer.watch(playback, recording.assets, (320, 200), None, stop)

    assert statuses[-1] == "Paused   0:05.00 of 0:10.00   0.125×"
    assert posted
    assert "w" not in {event.name for event in posted}


def test_a_start_past_the_end_is_refused(recording):
    assert "lasts only 10.0 s" in refusal("replay", recording.path, "--start", 11)
