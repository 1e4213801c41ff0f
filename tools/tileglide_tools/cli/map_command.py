"""`tileglide map`: what the reader finds in a map, what it ignores, and why."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tileglide_server.tiled import MapReport, inspect_map
from tileglide_tools.cli import map_options as option

# One long name must not push every other layer's use off the screen.
_WIDEST_NAME_COLUMN = 32


def map_command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A .tmx, .tmj or .json map.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    collision: option.CollisionOption = None,
    solid: option.SolidOption = None,
    collision_property: option.CollisionPropertyOption = None,
    no_collision: option.NoCollisionOption = False,
    start: option.StartOption = None,
    ground: option.GroundOption = None,
    upright: option.UprightOption = None,
    overhead: option.OverheadOption = None,
    hide: option.HideOption = None,
    show: option.ShowOption = None,
    no_links: option.NoLinksOption = False,
) -> None:
    """Say what a Tiled map holds: its layers, collision, start and warps, and what is ignored."""
    options = option.map_options(
        collision=collision,
        solid=solid,
        collision_property=collision_property,
        no_collision=no_collision,
        start=start,
        ground=ground,
        upright=upright,
        overhead=overhead,
        hide=hide,
        show=show,
        no_links=no_links,
    )
    report = inspect_map(file, options)
    text = json.dumps(_json_form(report)) if as_json else "\n".join(_lines(report))
    # A pipe on Windows may have an encoding that lacks a map's letters.
    encoding = sys.stdout.encoding or "utf-8"
    typer.echo(text.encode(encoding, "backslashreplace").decode(encoding))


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
    yield f"Tiles   {report.walkable:,} walkable, {report.blocked:,} blocked"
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
        ("Ignored", report.ignored),
        ("Warnings", report.warnings),
    ):
        if lines:
            yield f"\n{title}"
            yield from (f"  {line}" for line in lines)
    if start and not report.blocked:
        yield "\nNothing blocks. To make a layer's tiles into walls, add --solid LAYER."
