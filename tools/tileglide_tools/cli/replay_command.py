"""`tileglide replay`: a recording, at any frame rate, with no server."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tileglide_client.game import Game
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.live import has_display
from tileglide_tools.cli.terminal import progress, stop_requests, warn
from tileglide_tools.errors import UsageError
from tileglide_tools.outputs import OutputOptions, open_outputs, summary
from tileglide_tools.recording import Recording, Replay
from tileglide_tools.recording.playhead import FASTEST, SLOWEST, Playhead


@option.with_replay_outputs
def replay_command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What --record wrote.")],
    *,
    fps: option.FpsOption = None,
    headless: option.HeadlessOption = False,
    max_allowance: option.MaxAllowanceOption = None,
    speed: Annotated[
        float | None, option.number_option("X", SLOWEST, FASTEST, "The window's speed.")
    ] = None,
    start: Annotated[
        float | None, option.number_option("S", 0, option.MAX_SECONDS, "Where the window starts.")
    ] = None,
    outputs: OutputOptions,
) -> None:
    """Play a recording back: at its own frame times, or at --fps.

    With a display and no file to write, it shows in a window: Space pauses, Left and Right seek,
    and Up and Down change the speed. Otherwise it runs at full speed.
    """
    outputs.check(file)
    recording = Recording(file)
    length_us = recording.last_us - recording.first_us
    if recording.is_cut_off:
        warn([f"the recording is cut off; playing the {length_us / 1e6:.1f} s before the cut"])
    if start is not None and start * 1e6 > length_us:
        raise UsageError(f"--start {start:g}: the recording lasts only {length_us / 1e6:.1f} s")
    options = recording.settings.options
    if max_allowance is not None:
        options = replace(options, max_allowance_us=round(max_allowance * 1000))
    frame_us, lab = None if fps is None else option.virtual_frame_us(fps), recording.settings.lab
    if frame_us not in (None, lab and lab.frame_us):
        if options.predict:
            warn(["prediction is off: at another frame rate, the commands would differ"])
        options = replace(options, predict=False)

    if not (headless or outputs.writes_a_file) and has_display():
        from tileglide_tools.recording.viewer import watch  # only now is pygame needed

        playhead = Playhead(recording, options, frame_us)
        playhead.speed = speed or 1
        playhead.seek((start or 0) * 1e6)
        with stop_requests() as stop:
            watch(playhead, recording.assets, outputs.size, outputs.zoom, stop)
        print(summary(playhead.game))
        return

    if speed is not None or start is not None:
        warn(["--speed and --start are for the window; this runs all of it at full speed"])
    game = Game(options)
    with (
        open_outputs(outputs, game, recording.assets),
        stop_requests() as stop,
        progress("replay", always=outputs.video is not None) as report,
    ):
        for now_us, _ in Replay(recording, game).frames(frame_us):
            report((now_us - recording.first_us) / max(length_us, 1))
            if stop.is_set():
                break
    print(summary(game))
