"""Makes the sprites that no cell shows yet, but that a game's rules may put on a tile."""

from dataclasses import replace

from tileglide_protocol.manifest import WHITE, Stance
from tileglide_server.maps.interpret.context import MapContext
from tileglide_server.maps.interpret.roles import LayerRole, stated_stance
from tileglide_server.maps.interpret.sprites import SpriteStyle
from tileglide_server.maps.read.document import TiledObject, TileRef, Tileset
from tileglide_server.maps.read.properties import key_of
from tileglide_server.world.plan import MapObject


def named_sprites(site: MapContext, painted: dict[tuple[Tileset, int], int]) -> dict[str, int]:
    """The sprite of each tile with a `name` or a class. One that is painted looks the same."""
    names: dict[str, int] = {}
    kinds: dict[str, int] = {}
    for tileset in site.document.read_tilesets():
        for tile_id, details in sorted(tileset.tiles.items()):
            for table, name in ((names, details.properties.text("name")), (kinds, details.kind)):
                if name and not table.get(name.casefold()):
                    number = painted.get((tileset, tile_id))
                    table[name.casefold()] = number or _sprite(site, TileRef(tileset, tile_id))
    return {name: number for name, number in (kinds | names).items() if number}


def with_sprite(
    site: MapContext, public: MapObject, thing: TiledObject, role: LayerRole
) -> MapObject:
    """An object, with its tile's sprite if the game has claimed it."""
    if thing.tile and key_of(thing.kind) in map(key_of, site.options.claimed):
        return replace(public, sprite=_sprite(site, thing.tile, role.stance))
    return public


def _sprite(site: MapContext, tile: TileRef, stance: Stance | None = None) -> int:
    if (picture := site.artist.find_picture(tile)) is None:
        return 0
    box = site.artist.box_in_cell(tile, picture)
    by_shape = Stance.UPRIGHT if box.height > site.grid.height else Stance.GROUND
    choices = (stated_stance(tile.details.properties), stance, by_shape)
    style = SpriteStyle(next(each for each in choices if each is not None), WHITE)
    return site.artist.tile_sprite(tile, picture, box, style)
