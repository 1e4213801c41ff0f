"""Makes the sprites that no cell shows yet, but that a game's rules may put on a tile."""

from collections.abc import Mapping
from dataclasses import replace

from tileglide_protocol.manifest import WHITE, Stance
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.markings import marked_blocking
from tileglide_server.maps.interpret.roles import LayerRole, stated_stance
from tileglide_server.maps.interpret.sprites import SpriteStyle
from tileglide_server.maps.read.document import TiledObject, TileRef, Tileset
from tileglide_server.maps.read.properties import key_of
from tileglide_server.world.plan import MapObject


def named_tiles(context: MapContext) -> dict[str, TileRef]:
    """Each tile that has a picture, by its `name` or else its class, in lower case."""
    names: dict[str, TileRef] = {}
    kinds: dict[str, TileRef] = {}
    for tileset in context.document.read_tilesets():
        for tile_id, details in sorted(tileset.tiles.items()):
            for table, name in ((names, details.properties.text("name")), (kinds, details.kind)):
                if name and context.art.find_picture(tile := TileRef(tileset, tile_id)):
                    table.setdefault(name.casefold(), tile)
    return kinds | names


def named_sprites(
    context: MapContext,
    tiles: Mapping[str, TileRef],
    painted: Mapping[tuple[Tileset, int], int],
    role: LayerRole | None = None,
) -> dict[str, int]:
    """The tiles' sprites, as they look on a layer if one is given. `painted` ones are reused."""
    sprites = {
        name: painted.get(tile[:2]) or _sprite(context, tile, _stance_on(context, role, tile), role)
        for name, tile in tiles.items()
    }
    return {name: number for name, number in sprites.items() if number}


def _stance_on(context: MapContext, role: LayerRole | None, tile: TileRef) -> Stance | None:
    """On a layer such as "walls", a tile that does not block is judged by its shape."""
    if role is None or not role.lets_flat_tiles_lie:
        return role.stance if role else None
    blocks = role.blocks_because or marked_blocking(tile.details.properties, context.options)
    return Stance.UPRIGHT if blocks else None


def with_sprite(
    context: MapContext, public: MapObject, thing: TiledObject, role: LayerRole
) -> MapObject:
    """An object, with its tile's sprite if the game has claimed it."""
    if thing.tile and key_of(thing.kind) in map(key_of, context.options.claimed):
        return replace(public, sprite=_sprite(context, thing.tile, role.stance))
    return public


def _sprite(
    context: MapContext, tile: TileRef, stance: Stance | None, role: LayerRole | None = None
) -> int:
    if (picture := context.art.find_picture(tile)) is None:
        return 0
    box = context.art.box_in_cell(tile, picture)
    by_shape = Stance.UPRIGHT if box.height > context.grid.height else Stance.GROUND
    choices = (stated_stance(tile.details.properties), stance, by_shape)
    style = SpriteStyle(next(each for each in choices if each is not None), WHITE)
    if role:
        box, style = box.moved(*role.offset), style._replace(tint=role.layer.tint)
    return context.art.tile_sprite(tile, picture, box, style)
