"""`tileglide join`: a client for a server that runs elsewhere."""

from tileglide_client.address import DEFAULT_URL, link_fields
from tileglide_client.game import Game
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.identity import identify
from tileglide_tools.cli.live import has_display, run_live
from tileglide_tools.cli.terminal import say
from tileglide_tools.outputs import OutputOptions


@option.with_live_outputs
@option.with_player_options
def join_command(
    url: option.UrlArgument = DEFAULT_URL,
    *,
    headless: option.HeadlessOption = False,
    seconds: option.SecondsOption = None,
    fps: option.FpsOption = None,
    ca_file: option.CaFileOption = None,
    player: option.PlayerOptions,
    outputs: OutputOptions,
) -> None:
    """Join a server. It sends the map and the art, so no files are needed."""
    outputs.check(player.profile_path, ca_file)
    address = option.server_address(url, ca_file)
    if not headless and not has_display():
        headless = True
        say("there is no display, so this client runs without a window")
    identity = identify(player, address, link_fields(url), headless=headless)
    game = Game(identity.game_options(player))
    game.run_script(player.script or "")
    run_live(game, address, outputs, identity=identity, headless=headless, fps=fps, seconds=seconds)
