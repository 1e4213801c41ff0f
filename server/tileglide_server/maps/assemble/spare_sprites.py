"""Makes the sprites that no cell shows yet, but that a game's rules may put on a tile."""

from dataclasses import replace

from tileglide_protocol.manifest import WHITE, Stance
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.roles import LayerRole, stated_stance
from tileglide_server.maps.interpret.sprites import SpriteStyle
from tileglide_server.maps.read.document import TiledObject, TileRef, Tileset
from tileglide_server.maps.read.properties import key_of
from tileglide_server.world.plan import MapObject


def named_sprites(context: MapContext, painted: dict[tuple[Tileset, int], int]) -> dict[str, int]:
    """The sprite of each tile with a `name` or a class. One that is painted looks the same."""
    names: dict[str, int] = {}
    kinds: dict[str, int] = {}
    for tileset in context.document.read_tilesets():
        for tile_id, details in sorted(tileset.tiles.items()):
            for table, name in ((names, details.properties.text("name")), (kinds, details.kind)):
                if name and not table.get(name.casefold()):
                    number = painted.get((tileset, tile_id))
                    table[name.casefold()] = number or _sprite(context, TileRef(tileset, tile_id))
    return {name: number for name, number in (kinds | names).items() if number}


def with_sprite(
    context: MapContext, public: MapObject, thing: TiledObject, role: LayerRole
) -> MapObject:
    """An object, with its tile's sprite if the game has claimed it."""
    if thing.tile and key_of(thing.kind) in map(key_of, context.options.claimed):
        return replace(public, sprite=_sprite(context, thing.tile, role.stance))
    return public


def _sprite(context: MapContext, tile: TileRef, stance: Stance | None = None) -> int:
    if (picture := context.art.find_picture(tile)) is None:
        return 0
    box = context.art.box_in_cell(tile, picture)
    by_shape = Stance.UPRIGHT if box.height > context.grid.height else Stance.GROUND
    choices = (stated_stance(tile.details.properties), stance, by_shape)
    style = SpriteStyle(next(each for each in choices if each is not None), WHITE)
    return context.art.tile_sprite(tile, picture, box, style)
