"""What `play` and `join` share: a client in real time, with its window, files and summary."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from tileglide_client.address import Address
from tileglide_client.app import clock
from tileglide_client.app.loop import Loop, wait_until
from tileglide_client.app.remote import RemoteGame
from tileglide_client.assets import Assets
from tileglide_client.game import Game
from tileglide_tools.cli.identity import Identity
from tileglide_tools.cli.terminal import say, stop_requests
from tileglide_tools.outputs import OutputOptions, open_outputs, summary

_HEADLESS_FPS = 60
# A short run may end before its art has come, and its pictures would be of placeholders.
_ART_PATIENCE_US = 10_000_000
_ART_POLL_US = 20_000


def run_live(
    game: Game,
    address: Address,
    outputs: OutputOptions,
    *,
    identity: Identity,
    headless: bool,
    fps: int | None,
    seconds: float | None,
    before_frame: Sequence[Callable[[int], None]] = (),
    net_name: Callable[[], str | None] = lambda: None,
    page_url: str | None = None,
) -> None:
    """Plays until the end. Raises ConnectionError if there is no connection by then."""
    assets, window, usual_fps = Assets(), None, _HEADLESS_FPS
    with ExitStack() as stack:
        stop = stack.enter_context(stop_requests())
        stack.callback(lambda: game.diagnostics.frame_count and print(summary(game)))
        stack.enter_context(open_outputs(outputs, game, assets))
        if not headless:
            from tileglide_client.app.window import Window  # only now is pygame needed

            window = Window(game, assets, outputs.size, outputs.zoom, identity.profile)
            stack.callback(window.close)
            usual_fps = window.refresh_rate
        remote = RemoteGame(
            game,
            address,
            assets,
            say,
            identity.login,
            keyring=identity.keyring,
            is_attended=not headless,
            page_url=page_url,
        )
        stack.callback(remote.close)
        fps = usual_fps if fps is None else fps
        Loop(remote, window, stop, fps, seconds, before_frame, net_name).run()

        patience_us = clock.now_us() + _ART_PATIENCE_US * bool(outputs.screenshot or outputs.record)
        while assets.loading and clock.now_us() < patience_us and not stop.is_set():
            wait_until(clock.now_us() + _ART_POLL_US, window, stop)
        if remote.failure is not None and not stop.is_set():
            raise remote.error()


def has_display() -> bool:
    """Whether a window would be seen."""
    from tileglide_client.app import window

    return window.has_display()
