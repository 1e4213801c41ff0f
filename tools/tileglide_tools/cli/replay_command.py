"""`tileglide replay`: a recording, at any frame rate, with no server."""

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tileglide_client.app import clock
from tileglide_client.app.loop import wait_until
from tileglide_client.game import Game
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.live import has_display
from tileglide_tools.cli.terminal import progress, stop_requests, warn
from tileglide_tools.outputs import OutputOptions, open_outputs, summary
from tileglide_tools.recording import Recording, Replay

# A window that falls further behind than this skips frames, rather than play in slow motion.
_MOST_LATE_US = 50_000


@option.with_replay_outputs
def replay_command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What --record wrote.")],
    *,
    fps: option.FpsOption = None,
    headless: option.HeadlessOption = False,
    max_allowance: option.MaxAllowanceOption = None,
    outputs: OutputOptions,
) -> None:
    """Play a recording back: at its own frame times, or at --fps.

    With a display and no file to write, it shows in a window. Otherwise it runs at full speed.
    """
    outputs.check(file)
    recording = Recording(file)
    length_us = recording.last_us - recording.first_us
    if recording.is_cut_off:
        warn([f"the recording is cut off; playing the {length_us / 1e6:.1f} s before the cut"])
    options = recording.settings.options
    if max_allowance is not None:
        options = replace(options, max_allowance_us=round(max_allowance * 1000))
    frame_us, lab = None if fps is None else option.virtual_frame_us(fps), recording.settings.lab
    if options.predict and frame_us not in (None, lab and lab.frame_us):
        warn(["prediction is off: at another frame rate, commands would not match the recording"])
        options = replace(options, predict=False)
    game, window = Game(options), None
    frames = Replay(recording, game).frames(frame_us)

    with ExitStack() as stack:
        stack.enter_context(open_outputs(outputs, game, recording.assets))
        stop = stack.enter_context(stop_requests())
        report = stack.enter_context(progress("replay", always=outputs.video is not None))
        if not (headless or game.observers) and has_display():
            from tileglide_client.app.window import Window  # only now is pygame needed

            window = Window(game, recording.assets, outputs.size, outputs.zoom)
            stack.enter_context(closing(window))
        ahead_us = clock.now_us() - recording.first_us
        for now_us, frame in frames:
            report((now_us - recording.first_us) / max(length_us, 1))
            if window and now_us + ahead_us >= clock.now_us() - _MOST_LATE_US:
                wait_until(now_us + ahead_us, window, stop)
                window.show(frame)
            if stop.is_set() or (window and game.controls.menu.quit_requested):
                break
    print(summary(game))
