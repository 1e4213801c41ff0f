"""`tileglide join`: a client for a server that runs elsewhere."""

from tileglide_client.address import DEFAULT_URL
from tileglide_client.connection import Credentials
from tileglide_client.game import Game
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.live import has_display, run_live
from tileglide_tools.cli.server_keys import SiblingNames, key_name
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
    profile = player.open_profile(headless=headless)
    key = profile.key_for(key_name(address)) if profile else b""
    game = Game(player.game)
    game.run_script(player.script or "")
    game.observers.append(siblings := SiblingNames(address))
    try:
        run_live(
            game,
            address,
            outputs,
            profile=profile,
            credentials=Credentials(key, player.credential),
            headless=headless,
            fps=fps,
            seconds=seconds,
        )
    finally:
        if profile and siblings.names:
            profile.share_key(key, siblings.names)
