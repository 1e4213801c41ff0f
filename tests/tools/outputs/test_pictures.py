import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

from tests.support.command import refusal, succeeds, tileglide

SMALL = ("--size", "320x200")


def test_a_screenshot_is_the_last_frame(tmp_path):
    def shot(ticks):
        succeeds("lab", "ring", "--ticks", ticks, *SMALL, "--screenshot", tmp_path / "shot.png")
        with Image.open(tmp_path / "shot.png") as image:
            return np.asarray(image.convert("RGB"))

    assert shot(4).shape == (200, 320, 3)
    assert np.array_equal(shot(4), shot(4))
    assert not np.array_equal(shot(4), shot(6))


@pytest.mark.parametrize("fps", [20, 144])
def test_a_video_runs_in_real_time_at_any_frame_rate_and_shows_progress(fps, tmp_path):
    path = tmp_path / "-a clip: one.mp4"

    outcome = tileglide("lab", "ring", "--ticks", 8, "--fps", fps, *SMALL, f"--video={path}")

    frames, seconds = imageio_ffmpeg.count_frames_and_secs(path)
    assert frames == pytest.approx(61, abs=1)
    assert seconds == pytest.approx(1, abs=0.05)
    assert "lab: 50%" in outcome.err


def test_side_by_side_moves_on_every_frame_only_on_the_right(tmp_path):
    path = tmp_path / "clip.gif"
    words = ["--exec", "input right+run 40", "--video-from", 1, "--side-by-side", "--fps", 50]
    words += ["--zoom", 2]  # so that the fog, which fades on every frame, is out of view

    succeeds("lab", "field", "--ticks", 16, "--size", "640x200", *words, "--video", path)

    with Image.open(path) as clip:
        frames = np.array([each.convert("RGB") for each in ImageSequence.Iterator(clip)])
    changes = np.any(frames[1:, 160:] != frames[:-1, 160:], axis=(1, 3))  # of the ground, by column
    assert changes[:, :300].any(axis=1).sum() == pytest.approx(8, abs=1)
    assert changes[:, 340:].any(axis=1).sum() == pytest.approx(50, abs=1)


def test_a_video_with_no_frames_says_so(tmp_path):
    words = ["--ticks", 0, "--net", "clean", "--video", tmp_path / "clip.mp4"]

    assert "before its first frame" in tileglide("lab", *words).err


def test_a_plot_has_arrivals_delay_and_speed(tmp_path):
    succeeds("lab", "--ticks", 20, "--net", "jitter-50", "--plot", tmp_path / "plot.svg")

    drawing = (tmp_path / "plot.svg").read_text("utf-8")
    assert all(title in drawing for title in ("Arrivals", "Delay", "Drawn speed"))


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("tileglide_tools.outputs.media.find_spec", lambda module: None)

    assert "tileglide[media]" in refusal("lab", "--video", tmp_path / "clip.mp4")
