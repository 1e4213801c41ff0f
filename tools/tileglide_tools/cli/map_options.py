"""The options that override the map reader's guesses, for every command that takes a map."""

import re
from typing import Annotated

import typer

from tileglide_protocol.grid import Tile
from tileglide_protocol.limits import MAX_FIGURE_SCALE, MAX_VIEW_RADIUS
from tileglide_server.maps import MapOptions
from tileglide_tools.cli.groups import option_group

_PANEL = "Reading the map"
_TILE = re.compile(r"\(?\s*(-?\d{1,9})\s*,\s*(-?\d{1,9})\s*(?:,\s*(-?\d{1,9})\s*)?\)?")


def _layers(flag: str, purpose: str) -> object:
    return typer.Option(
        flag, metavar="LAYER", help=f"{purpose} Repeatable.", rich_help_panel=_PANEL
    )


CollisionOption = Annotated[
    list[str] | None, _layers("--collision", "A layer that marks collision and is not drawn.")
]
SolidOption = Annotated[list[str] | None, _layers("--solid", "A layer that is drawn, and blocks.")]
WalkableOption = Annotated[
    list[str] | None, _layers("--walkable", "A layer of where one can walk. The rest blocks.")
]
GroundOption = Annotated[list[str] | None, _layers("--ground", "A layer to draw under actors.")]
UprightOption = Annotated[list[str] | None, _layers("--upright", "A layer to sort with actors.")]
OverheadOption = Annotated[list[str] | None, _layers("--overhead", "A layer to draw over actors.")]
HideOption = Annotated[list[str] | None, _layers("--hide", "A layer to leave out.")]
ShowOption = Annotated[list[str] | None, _layers("--show", "A hidden layer to draw after all.")]
CollisionPropertyOption = Annotated[
    str | None,
    typer.Option(
        "--collision-property",
        metavar="NAME",
        help="The tile property that marks collision.",
        rich_help_panel=_PANEL,
    ),
]
NoCollisionOption = Annotated[
    bool, typer.Option("--no-collision", help="Let nothing block.", rich_help_panel=_PANEL)
]
TileShapesOption = Annotated[
    bool | None,
    typer.Option(
        "--tile-shapes/--no-tile-shapes",
        help="Whether tiles' collision shapes block, as well as a collision layer.",
        show_default=False,
        rich_help_panel=_PANEL,
    ),
]
StartOption = Annotated[
    str | None,
    typer.Option(
        "--start",
        metavar="X,Y[,DEPTH]|NAME",
        help="Where players start: a tile, or the name of an object or a tile layer.",
        rich_help_panel=_PANEL,
    ),
]
NoLinksOption = Annotated[
    bool,
    typer.Option(
        "--no-links", help="Follow no seam, world or warp to another map.", rich_help_panel=_PANEL
    ),
]
FigureScaleOption = Annotated[
    int | None,
    typer.Option(
        "--figure-scale",
        metavar="N",
        min=1,
        max=MAX_FIGURE_SCALE,
        help="Enlarge the figures N times.",
        rich_help_panel=_PANEL,
    ),
]
ViewRadiusOption = Annotated[
    int | None,
    typer.Option(
        "--view-radius",
        metavar="TILES",
        min=1,
        max=MAX_VIEW_RADIUS,
        help="How far players see.",
        rich_help_panel=_PANEL,
    ),
]


def _map_options(
    *,
    collision: CollisionOption = None,
    solid: SolidOption = None,
    walkable: WalkableOption = None,
    collision_property: CollisionPropertyOption = None,
    no_collision: NoCollisionOption = False,
    tile_shapes: TileShapesOption = None,
    start: StartOption = None,
    ground: GroundOption = None,
    upright: UprightOption = None,
    overhead: OverheadOption = None,
    hide: HideOption = None,
    show: ShowOption = None,
    no_links: NoLinksOption = False,
    figure_scale: FigureScaleOption = None,
    view_radius: ViewRadiusOption = None,
) -> MapOptions:
    tile = _TILE.fullmatch(start.strip()) if start else None
    return MapOptions(
        collision_layers=tuple(collision or ()),
        solid_layers=tuple(solid or ()),
        walkable_layers=tuple(walkable or ()),
        collision_property=collision_property,
        no_collision=no_collision,
        tile_shapes=tile_shapes,
        start=Tile(*map(int, tile.groups("0"))) if tile else start or None,
        ground_layers=tuple(ground or ()),
        upright_layers=tuple(upright or ()),
        overhead_layers=tuple(overhead or ()),
        hidden_layers=tuple(hide or ()),
        shown_layers=tuple(show or ()),
        follow_links=not no_links,
        figure_scale=figure_scale,
        view_radius=view_radius,
    )


with_map_options = option_group("map_options", _map_options)
