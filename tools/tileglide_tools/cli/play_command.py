"""`tileglide play`: a server, a link and a window together."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tileglide_client.game import Game
from tileglide_client.input.script import parse_script
from tileglide_protocol.endpoint import DEFAULT_PORT, LOOPBACK
from tileglide_server import (
    GamePlan,
    HostError,
    HostOptions,
    MapOptions,
    Server,
    WorldPlan,
    load_game,
)
from tileglide_server.content import DEFAULT_MAP
from tileglide_server.host import unblocked_output
from tileglide_server.host.keeper import Keeper
from tileglide_tools.backstage import Backstage, show_notice
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.browser import play_in_browser
from tileglide_tools.cli.host_options import GameArgument, HostOption, fresh_seed, invitation
from tileglide_tools.cli.identity import Identity, identify
from tileglide_tools.cli.live import has_display, run_live
from tileglide_tools.cli.map_options import with_map_options
from tileglide_tools.cli.reloading import reloading
from tileglide_tools.cli.store_options import NO_STORE, StoreOption, kept
from tileglide_tools.cli.terminal import say, warn
from tileglide_tools.errors import UsageError
from tileglide_tools.lab.guide import Guide
from tileglide_tools.link import load_net
from tileglide_tools.outputs import OutputOptions

_MOST_BOTS = 500
# A browser keeps its key for one address and port, so the port is the same whenever it is free.
_BROWSER_PORT = DEFAULT_PORT - 1
_TOUR_SECONDS = 10
_TOUR_SCREENSHOT = Path("tileglide-tour.png")
# In the bundled world: into the house and back out to the fight. On any other map: a square.
_TOUR_MARKER = "house"
_TOUR_FINALE = "input seq 60:right+down:3/66:throw:14"
_TOUR_ANYWHERE = "input seq 4:right:12/18:down:12/32:left:12/46:up:12/60:throw:20"


@with_map_options
@option.with_live_outputs
@option.with_player_options
def play_command(
    source: GameArgument = DEFAULT_MAP,
    *,
    net: option.NetOption = None,
    bots: Annotated[int, option.number_option("N", 0, _MOST_BOTS, "Other players.")] = 0,
    seed: option.SeedOption = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Take up edits as they are saved.")
    ] = False,
    browser: Annotated[bool, typer.Option("--browser", help="Play in a web browser.")] = False,
    store: StoreOption = None,
    host: HostOption = LOOPBACK,
    port: Annotated[
        int | None,
        typer.Option(
            metavar="P", min=0, max=65535, help=f"For friends; {DEFAULT_PORT} with --host."
        ),
    ] = None,
    headless: option.HeadlessOption = False,
    seconds: option.SecondsOption = None,
    fps: option.FpsOption = None,
    player: option.PlayerOptions,
    outputs: OutputOptions,
    map_options: MapOptions,
) -> None:
    """Play: a server, a network of your choice and a window, over real sockets."""
    if browser:
        _check_for_browser(player, outputs, fps)
    touring = not browser and (headless or not has_display())
    if touring:
        seconds = _TOUR_SECONDS if seconds is None else seconds
        outputs = replace(outputs, screenshot=outputs.screenshot or _TOUR_SCREENSHOT)
    if headless or touring or player.script is not None:  # It gives the same result each time.
        store, seed = NO_STORE if store is None else store, seed or 0
    outputs.check(source, net, store, player.profile_path)
    chosen_net = load_net(net or "none", report=say)
    load = partial(load_game, source, map_options)
    plan = load()
    identity = identify(player, None, {}, headless=headless or touring)
    if seed is None:
        say(f"seed {(seed := fresh_seed())}")
    has_friends = host != LOOPBACK or port is not None
    # Friends' keys belong to the link, port included, so it must be the same every evening.
    options = HostOptions(host=host, port=DEFAULT_PORT * has_friends if port is None else port)

    with ExitStack() as stack:
        stack.enter_context(unblocked_output(patience_s=None))  # A script's output is its result.
        backstage = stack.enter_context(
            Backstage(partial(_open_world, store, seed), options, chosen_net, bots)
        )
        try:
            backstage.run(plan)
        except HostError as error:
            advice = "; choose a --port, and keep to it" if port is None and has_friends else ""
            raise HostError(f"{error}{advice}") from None
        backstage.open_proxy(seed, _BROWSER_PORT if browser else 0)
        warn(backstage.host.server.warnings)
        parse_script(player.script or "", backstage.host.server.game_info)
        if has_friends:
            say(f"friends can join: {invitation(backstage.host.page_urls)}")
        if watch:
            stack.enter_context(reloading(backstage, load))
        if browser:
            page_url = backstage.proxied.page_url
            play_in_browser(page_url, player, identity, seconds, opens=not headless)
            return
        if touring:
            reason = "" if headless else "There is no display. "
            print(f"{reason}Playing a {seconds:g}-second tour without a window, over real sockets.")
        _play_natively(backstage, player, identity, outputs, fps, seconds, touring=touring)
    if touring:
        print(f"Saved a screenshot as {outputs.screenshot}")


@contextmanager
def _open_world(
    store: str | None, seed: int, plan: GamePlan
) -> Iterator[tuple[Server, Keeper | None]]:
    why_unsaved: list[str] = []
    with kept(
        store, plan, lambda saved: Server(plan, seed=seed, saved=saved), why_unsaved.append
    ) as (server, keeper):
        for why in why_unsaved:
            warn([f"nothing will be saved, because {why}; see --store"])
            show_notice(server, "Not saved", "The saves are in use, or cannot be written to.")
        yield server, keeper


def _play_natively(
    backstage: Backstage,
    player: option.PlayerOptions,
    identity: Identity,
    outputs: OutputOptions,
    fps: int | None,
    seconds: float | None,
    *,
    touring: bool,
) -> None:
    game = Game(identity.game_options(player))
    game.run_script(player.script or "")
    before_frame = (
        _tour(game, backstage.host.server.game.plan) if touring and player.script is None else []
    )
    before_frame.append(lambda _: backstage.choose_net(game.controls.menu.net_requests))
    run_live(
        game,
        backstage.proxied,
        outputs,
        identity=identity,
        headless=touring,
        fps=fps,
        seconds=seconds,
        before_frame=before_frame,
        net_name=lambda: backstage.net.name,
        page_url=backstage.host.page_urls[0],
    )


def _check_for_browser(
    player: option.PlayerOptions, outputs: OutputOptions, fps: int | None
) -> None:
    files = outputs.trace or outputs.record or outputs.screenshot or outputs.plot
    others = player.chosen.keys() - {"name", "predict"}
    if files or others or player.script is not None or fps is not None:
        raise UsageError(
            "--browser takes none of the window's own options: "
            "--exec, --input-mode, --max-allowance, --fps and output files"
        )


def _tour(game: Game, plan: WorldPlan) -> list[Callable[[int], None]]:
    stop = plan.markers.get(_TOUR_MARKER)
    if stop is None or stop.region != plan.start.region:
        game.run_script(_TOUR_ANYWHERE)
        return []
    game.run_script(_TOUR_FINALE)
    return [Guide(game, plan, [stop.tile, plan.start.tile])]
