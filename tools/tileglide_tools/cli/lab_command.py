"""`tileglide lab`: the real server and client, on a modelled link, in virtual time."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from tileglide_client.game import GameOptions
from tileglide_client.input.script import parse_script
from tileglide_protocol.limits import COMMAND_BACKLOG_US, DEFAULT_TICK_US, MAX_TICK_US, MIN_TICK_US
from tileglide_server import MapOptions, load_game
from tileglide_server.content import DEFAULT_MAP, bundled_maps
from tileglide_server.games import bundled_games
from tileglide_tools.cli import client_options as option
from tileglide_tools.cli.map_options import with_map_options
from tileglide_tools.cli.terminal import print_log, progress, say, stop_requests, warn
from tileglide_tools.errors import UsageError
from tileglide_tools.lab import SCENES, Simulation
from tileglide_tools.lab.linked import DEFAULT_FRAME_US
from tileglide_tools.lab.recorded_start import start_as_recorded
from tileglide_tools.lab.state import server_state
from tileglide_tools.link import load_net
from tileglide_tools.outputs import OutputOptions, open_outputs, summary
from tileglide_tools.outputs.naming import writing
from tileglide_tools.recording import LabSettings, Recording, recorded_hands

_DEFAULT_SCENE = "ring"
_MAP_TICKS = 80
_MAX_TICKS = 100_000_000
_SHORTEST_FRAME_US, _LONGEST_FRAME_US = 1_000_000 // option.MAX_FPS, 60_000_000


@with_map_options
@option.with_lab_outputs
@option.with_lab_player_options
def lab_command(
    scene: Annotated[
        str | None,
        typer.Argument(metavar="[SCENE|GAME|MAP]", help="A scene, a game's folder or a map."),
    ] = None,
    *,
    list_scenes: Annotated[bool, typer.Option("--list", help="Name the scenes.")] = False,
    net: option.NetOption = None,
    seed: option.SeedOption = None,
    ticks: Annotated[
        int | None, option.number_option("N", 0, _MAX_TICKS, "Stop at this tick's instant.")
    ] = None,
    fps: option.FpsOption = None,
    fixed_dt: Annotated[
        float | None,
        option.number_option(
            "MS",
            _SHORTEST_FRAME_US / 1000,
            _LONGEST_FRAME_US // 1000,
            "A frame's length, instead of --fps.",
        ),
    ] = None,
    fixed_timestep: Annotated[
        float | None,
        option.number_option("MS", 0, MAX_TICK_US // 1000, "A tick's length; 0 is one a frame."),
    ] = None,
    input_from: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Run a recording's input again, with its settings."),
    ] = None,
    player: option.PlayerOptions,
    outputs: OutputOptions,
    map_options: MapOptions,
) -> None:
    """Run the server, a link and the client in virtual time, and measure what is drawn."""
    if list_scenes:
        print("\n".join(f"{name:<10}{each.summary}" for name, each in SCENES.items()))
        return
    outputs.check(input_from, net, None if scene in SCENES else scene)
    recording = Recording(input_from) if input_from else None
    settings = _defaults(scene, recording)
    frame_us = None if fps is None else option.virtual_frame_us(fps)
    if fixed_dt is not None:
        frame_us = Fraction(round(fixed_dt * 1000))
    given = {"scene": scene, "net": net, "seed": seed, "ticks": ticks, "frame_us": frame_us}
    settings = settings._replace(**{k: v for k, v in given.items() if v is not None})  # type: ignore[arg-type]
    settings = _with_timestep(settings, fixed_timestep)

    options = replace(recording.settings.options if recording else GameOptions(), **player.chosen)
    scripted = recording is not None or player.script is not None
    simulation = _stage(settings, options, map_options, plays_itself=not scripted)
    parse_script(player.script or "", simulation.server.game_info)
    simulation.game.run_script(player.script or "")
    if recording and not recording.settings.lab:
        start_as_recorded(simulation, recording, warn)
    if recording:
        simulation.before_frame.append(recorded_hands(recording, simulation.game))
    _run(simulation, settings, outputs)


def _defaults(scene: str | None, recording: Recording | None) -> LabSettings:
    if recording and recording.settings.lab:
        return recording.settings.lab
    scene = scene or (DEFAULT_MAP if recording else _DEFAULT_SCENE)
    ticks = SCENES[scene].ticks if scene in SCENES else _MAP_TICKS
    if recording:
        ticks = (recording.last_us - recording.first_us) // DEFAULT_TICK_US
    return LabSettings(scene, "none", 0, ticks, DEFAULT_TICK_US, DEFAULT_FRAME_US)


def _with_timestep(settings: LabSettings, timestep_ms: float | None) -> LabSettings:
    if timestep_ms == 0:
        # A tick lasts a whole number of microseconds, so to keep in step a frame must too.
        tick_us = round(settings.frame_us)
        settings = settings._replace(tick_us=tick_us, frame_us=Fraction(tick_us))
    elif timestep_ms is not None:
        settings = settings._replace(tick_us=round(timestep_ms * 1000))
    if not MIN_TICK_US <= settings.tick_us <= MAX_TICK_US:
        raise UsageError(
            f"--fixed-timestep: a tick lasts {MIN_TICK_US // 1000} to {MAX_TICK_US // 1000} ms, "
            f"not {settings.tick_us / 1000:g}"
        )
    if not _SHORTEST_FRAME_US <= settings.frame_us <= _LONGEST_FRAME_US:
        raise UsageError(f"a frame cannot last {float(settings.frame_us) / 1000:g} ms")
    if settings.frame_us > COMMAND_BACKLOG_US:
        warn(
            [f"frames over {COMMAND_BACKLOG_US / 1e6:g} s apart count as freezes: input is dropped"]
        )
    return settings


def _stage(
    settings: LabSettings, options: GameOptions, map_options: MapOptions, *, plays_itself: bool
) -> Simulation:
    name = settings.scene
    if not (
        name in {*SCENES, *bundled_games(), *bundled_maps()}
        or Path(name).suffix
        or Path(name).exists()
    ):
        raise UsageError(f"no scene or map is named {name!r}: the scenes are {', '.join(SCENES)}")
    scene, net = SCENES.get(name), load_net(settings.net, report=say)
    plan = scene.load(map_options) if scene else load_game(name, map_options)
    simulation = Simulation(
        plan,
        net=net,
        seed=settings.seed,
        options=options,
        tick_us=settings.tick_us,
        frame_us=settings.frame_us,
    )
    warn(simulation.server.warnings)
    if scene and plays_itself:
        world = simulation.server.game.plan
        simulation.before_frame += scene.hands(simulation.game, world, settings.seed)
    return simulation


def _run(simulation: Simulation, settings: LabSettings, outputs: OutputOptions) -> None:
    game = simulation.game
    with (
        open_outputs(outputs, game, simulation.assets, settings),
        stop_requests() as stop,
        progress("lab", always=outputs.video is not None) as report,
    ):
        for _ in simulation.frames(settings.ticks):
            print_log(game)
            report(simulation.server.tick / (settings.ticks + 1))
            if stop.is_set():
                break
    if outputs.dump_state:
        with writing(outputs.dump_state):
            outputs.dump_state.write_text(json.dumps(server_state(simulation)) + "\n", "utf-8")
    print(summary(game))
    if stop.is_set():
        raise KeyboardInterrupt
