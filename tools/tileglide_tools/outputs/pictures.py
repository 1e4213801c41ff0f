"""`--screenshot` and `--video`: the window's own view, drawn off screen."""

import io
from collections.abc import Generator
from fractions import Fraction
from pathlib import Path

import pygame

from tileglide_client.assets import Assets
from tileglide_client.game import Game, Observer
from tileglide_client.input import InputEvent
from tileglide_client.presentation.frame import Frame
from tileglide_client.view import Overlay, View
from tileglide_tools.errors import UsageError

# A GIF's frame times are whole hundredths of a second, and browsers slow down any under two.
_FPS = {".mp4": 60, ".gif": 50}
# One palette for the whole clip, no dithering, and only the rectangle that changed: pixel art
# stays crisp, and still parts cost nothing.
_GIF_FILTER = (
    "split[a][b];[a]palettegen=stats_mode=full[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"
)
_DIVIDER_PX = 2


class Screenshot(Observer):
    """Keeps the last frame."""

    def __init__(self, game: Game, assets: Assets, size: tuple[int, int], zoom: int | None) -> None:
        self._game = game
        self._view = View(assets, zoom)
        self._size = size
        self._frame: Frame | None = None

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        self._frame = frame or self._frame

    def save(self, path: Path) -> None:
        """Draws it, and writes it in the format that the file's name asks for."""
        surface = pygame.Surface(self._size)
        overlay = Overlay(self._game.controls.menu, self._game.diagnostics)
        self._view.draw(surface, self._frame, overlay, force=True)
        picture = io.BytesIO()  # pygame would put its own error in place of the system's
        pygame.image.save(surface, picture, path.suffix or ".png")
        path.write_bytes(picture.getvalue())


class Video(Observer):
    """Shows the newest frame at each instant of the video, from the first that has a map."""

    def __init__(
        self,
        path: Path,
        game: Game,
        assets: Assets,
        size: tuple[int, int],
        zoom: int | None,
        *,
        side_by_side: bool,
        skip_us: int,
    ) -> None:
        self._path = path
        self._game = game
        size = size[0] & ~1, size[1] & ~1  # H.264 would have an odd side resampled
        self._surface = pygame.Surface(size)
        self._frame_us = Fraction(1_000_000, _FPS[path.suffix.lower()])
        self._skip_us = skip_us
        self._due_us: Fraction | None = None
        self._pixels = b""
        self._encoder: Generator[None, bytes | None, None] | None = None
        width, height = size
        half = (width - _DIVIDER_PX) // 2
        areas = {"": (0, 0, width, height)}
        if side_by_side:
            areas = {
                "interpolation off": (0, 0, half, height),
                "interpolation on": (width - half, 0, half, height),
            }
        self._panes = [
            (caption, View(assets, zoom), self._surface.subsurface(area))
            for caption, area in areas.items()
        ]

    def framed(self, now_us: int, events: list[InputEvent], frame: Frame | None) -> None:
        if frame is None:
            return
        if self._due_us is None:
            self._due_us = Fraction(now_us + self._skip_us)
        # A frame that comes a little early or late is still the one for its instant.
        slack_us = self._frame_us / 2
        while self._pixels and self._due_us + slack_us < now_us:
            self._write()
        if self._due_us - slack_us <= now_us:
            self._draw(frame)
            self._write()

    def close(self) -> None:
        """Finishes the file."""
        if self._encoder is None:
            raise UsageError(f"{self._path} was not written: the run ended before its first frame")
        self._encoder.close()

    def _draw(self, frame: Frame) -> None:
        menu, diagnostics = self._game.controls.menu, self._game.diagnostics
        for index, (caption, view, surface) in enumerate(self._panes):
            shown = frame.without_interpolation() if caption and index == 0 else frame
            overlay = Overlay(menu, diagnostics, caption=caption, bare=True)
            view.draw(surface, shown, overlay, force=True)
        self._pixels = pygame.image.tobytes(self._surface, "RGB")

    def _write(self) -> None:
        assert self._due_us is not None, "set by the first frame"
        self._encoder = self._encoder or self._start_encoder()
        try:
            self._encoder.send(self._pixels)
        except OSError:
            raise UsageError(f"cannot write {self._path}: ffmpeg stopped") from None
        self._due_us += self._frame_us

    def _start_encoder(self) -> Generator[None, bytes | None, None]:
        import imageio_ffmpeg

        gif = self._path.suffix.lower() == ".gif"
        encoder: Generator[None, bytes | None, None] = imageio_ffmpeg.write_frames(
            f"file:{self._path.resolve()}",  # or a dash or a colon in a name means something
            self._surface.get_size(),
            fps=_FPS[self._path.suffix.lower()],
            codec="gif" if gif else "libx264",
            pix_fmt_out="pal8" if gif else "yuv420p",
            quality=None,
            macro_block_size=2,
            ffmpeg_log_level="error",
            output_params=["-vf", _GIF_FILTER]
            if gif
            else ["-crf", "22", "-movflags", "+faststart"],
        )
        encoder.send(None)
        return encoder
