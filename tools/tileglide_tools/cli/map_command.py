"""`tileglide map`: what the reader finds in a map, what it ignores, and why."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tileglide_server import load_game
from tileglide_server.content import bundled_maps
from tileglide_server.games import bundled_games
from tileglide_server.maps import MapOptions, MapReport, inspect_map, overview_map
from tileglide_server.rules.loading import RULES_FILE, map_options_of
from tileglide_tools.cli.map_options import with_map_options
from tileglide_tools.errors import UsageError
from tileglide_tools.map_picture import draw_map

# One long name must not push every other layer's use off the screen.
_WIDEST_NAME_COLUMN = 32


@with_map_options
def map_command(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A .tmx, .tmj or .json map, a .world, or a game.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="OUT.png", help="Draw the map, with what blocks, warps and the start."
        ),
    ] = None,
    *,
    map_options: MapOptions,
) -> None:
    """Say what a Tiled map holds: its layers, collision, start and warps, and what is ignored."""
    file, map_options = _map_of(file, map_options)
    report = _draw(file, map_options, picture) if picture else inspect_map(file, map_options)
    print(json.dumps(_json_form(report)) if as_json else "\n".join(_lines(report)))


def _map_of(file: Path, options: MapOptions) -> tuple[Path, MapOptions]:
    """A map, or a game's first map with the options that its rules read it with."""
    if bundled := bundled_maps().get(str(file)):
        return bundled, options
    is_game = (file / RULES_FILE).is_file() or file.suffix.lower() == ".py"
    if not (is_game or str(file) in bundled_games()):
        return file, options
    game = load_game(str(file), options)
    return game.plan.files[0], map_options_of(game.rules, options)


def _draw(file: Path, options: MapOptions, picture: Path) -> MapReport:
    if picture.suffix.lower() != ".png":
        raise UsageError(f"--picture writes a PNG, so {str(picture)!r} should end in .png")
    overview = overview_map(file, options)
    if picture.resolve() in overview.files:
        raise UsageError(f"{str(picture)!r} is one of the map's own images; give another name")
    try:
        draw_map(overview).save(picture)
    except OSError as error:
        raise UsageError(f"cannot write {str(picture)!r}: {error.strerror}") from None
    return overview.report


def _json_form(report: MapReport) -> dict[str, object]:
    form = asdict(report)
    start, because = form.pop("start"), form.pop("start_because")
    return form | {
        "spawn": start and [start.x, start.y],
        "spawn_depth": start and start.depth,
        "spawn_because": because,
    }


def _lines(report: MapReport) -> Iterator[str]:
    size = f"{report.width}×{report.height} tiles of {report.tile_width}×{report.tile_height} px"
    origin = f", from {report.origin}" if report.origin != (0, 0) else ""
    yield f"{report.name}: {report.orientation}, {size}{origin}"
    walls = f", {report.edge_walls:,} with a wall on an edge" if report.edge_walls else ""
    yield f"Tiles   {report.walkable:,} walkable, {report.blocked:,} blocked{walls}"
    if start := report.start:
        depth = f" at depth {start.depth}" if start.depth else ""
        yield f"Start   ({start.x}, {start.y}){depth}: {report.start_because}"
    else:
        yield f"Start   {report.start_because}"
    yield f"Warps   {report.warps} found, {report.followed_warps} followed"
    if report.linked_maps:
        yield f"Linked  {', '.join(report.linked_maps)}"

    width = min(max((len(layer.name) for layer in report.layers), default=0), _WIDEST_NAME_COLUMN)
    layers = [
        f"{layer.name:{width}}  {layer.kind:7}  {layer.use}"
        + (f" at depth {layer.depth}" if layer.depth else "")
        + f" ({layer.because})"
        for layer in report.layers
    ]
    for title, lines in (
        ("Layers, lowest first", layers),
        ("Found", report.found),
        ("Guessed", report.guessed),
        ("Ignored", report.ignored),
        ("Warnings", report.warnings),
    ):
        if lines:
            yield f"\n{title}"
            yield from (f"  {line}" for line in lines)
    if start and not (report.blocked or report.edge_walls):
        yield "\nNothing blocks. To make a layer's tiles into walls, add --solid LAYER."
