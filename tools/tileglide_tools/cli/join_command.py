"""`tileglide join`: a client for a server that runs elsewhere."""

from typing import Annotated

import typer

from tileglide_client.app.address import DEFAULT_URL, read_address
from tileglide_client.game import Game
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.live import has_display, run_live
from tileglide_tools.cli.terminal import say
from tileglide_tools.errors import UsageError
from tileglide_tools.outputs import OutputOptions


@option.with_live_outputs
@option.with_player_options
def join_command(
    url: Annotated[str, typer.Argument(metavar="[URL]", help="The server.")] = DEFAULT_URL,
    *,
    headless: option.HeadlessOption = False,
    seconds: option.SecondsOption = None,
    fps: option.FpsOption = None,
    ca_file: Annotated[
        str | None, typer.Option(metavar="FILE", help="A certificate to trust for wss://.")
    ] = None,
    player: option.PlayerOptions,
    outputs: OutputOptions,
) -> None:
    """Join a server. It sends the map and the art, so no files are needed."""
    outputs.check()
    try:
        address = read_address(url, ca_file)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if not headless and not has_display():
        headless = True
        say("there is no display, so this client runs without a window")
    game = Game(player.game)
    game.run_script(player.script or "")
    run_live(game, address, outputs, headless=headless, fps=fps, seconds=seconds)
