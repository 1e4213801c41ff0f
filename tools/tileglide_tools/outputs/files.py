"""Checks, opens and finishes the files that a run was asked for."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tileglide_client.assets import Assets
from tileglide_client.game import Game
from tileglide_tools.errors import UsageError
from tileglide_tools.outputs.media import require
from tileglide_tools.outputs.naming import create, writing
from tileglide_tools.outputs.trace import Trace
from tileglide_tools.recording import LabSettings, Recorder
from tileglide_tools.recording.entries import Settings

DEFAULT_SIZE = (1280, 720)
_SUFFIXES = {
    "screenshot": (".png", ".jpg", ".jpeg", ".bmp", ".tga", ""),
    "video": (".mp4", ".gif"),
    "plot": (".png", ".svg", ".pdf", ".jpg", ".jpeg"),
}


@dataclass(frozen=True)
class OutputOptions:
    """The files to write, and how to draw pictures."""

    trace: Path | None = None
    record: Path | None = None
    screenshot: Path | None = None
    video: Path | None = None
    plot: Path | None = None
    dump_state: Path | None = None
    size: tuple[int, int] = DEFAULT_SIZE
    zoom: int | None = None
    side_by_side: bool = False
    video_skip_us: int = 0

    @property
    def writes_a_file(self) -> bool:
        """Whether any is asked for."""
        return any(isinstance(value, Path) for value in vars(self).values())

    def check(self, *inputs: Path | str | None) -> None:
        """Raises UsageError if any cannot be written, before one is touched."""
        taken = {Path(os.path.realpath(path)): "an input" for path in inputs if path}
        for name, path in vars(self).items():
            if not isinstance(path, Path):
                continue
            flag = f"--{name.replace('_', '-')}"
            _check_writable(flag, path)
            if name in _SUFFIXES and path.suffix.lower() not in _SUFFIXES[name]:
                endings = ", ".join(filter(None, _SUFFIXES[name]))
                raise UsageError(f"{flag} {path}: the name must end in one of {endings}")
            if not path.is_char_device() and taken.setdefault(path.resolve(), flag) != flag:
                raise UsageError(f"{flag} {path}: that file is also {taken[path.resolve()]}")
        if self.side_by_side and not self.video:
            raise UsageError("--side-by-side needs --video")
        if self.video:
            require("imageio_ffmpeg", "--video")
        if self.plot:
            require("matplotlib", "--plot")


def _check_writable(flag: str, path: Path) -> None:
    if path.is_dir():
        raise UsageError(f"{flag} {path}: that is a folder")
    if not path.parent.is_dir():
        raise UsageError(f"{flag} {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise UsageError(f"{flag} {path}: permission denied")


@contextmanager
def open_outputs(
    options: OutputOptions, game: Game, assets: Assets, lab: LabSettings | None = None
) -> Iterator[None]:
    """Watches a game that has not started. The files are finished however the run ends."""
    with ExitStack() as stack:
        if options.trace:
            text = io.TextIOWrapper(create(options.trace), "utf-8", None, "\n", line_buffering=True)
            game.observers.append(Trace(stack.enter_context(text)))
        if options.record:
            file = stack.enter_context(create(options.record))
            game.observers.append(recorder := Recorder(file, Settings(game.options, lab), assets))
            stack.callback(recorder.write_images)
        if options.plot:
            from tileglide_tools.outputs.plot import Plot

            game.observers.append(plot := Plot(game.diagnostics))
            stack.callback(writing(options.plot)(plot.save), options.plot)
        if options.screenshot or options.video:
            _add_pictures(options, game, assets, stack)
        yield


def _add_pictures(options: OutputOptions, game: Game, assets: Assets, stack: ExitStack) -> None:
    from tileglide_tools.outputs.pictures import Screenshot, Video  # only now is pygame needed

    if options.screenshot:
        game.observers.append(screenshot := Screenshot(game, assets, options.size, options.zoom))
        stack.callback(writing(options.screenshot)(screenshot.save), options.screenshot)
    if options.video:
        video = Video(
            options.video,
            game,
            assets,
            options.size,
            options.zoom,
            side_by_side=options.side_by_side,
            skip_us=options.video_skip_us,
        )
        game.observers.append(video)
        stack.callback(video.close)
