"""Decides what each layer is for: whether it is drawn, whether it blocks, and at which depth.

An option beats a property, which beats a name. Each decision keeps its reason, for the report.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from tileglide_protocol.limits import MAX_DEPTH, MAX_SPRITE_PX, MIN_DEPTH
from tileglide_protocol.manifest import Stance
from tileglide_server.maps.errors import listed, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.interpret.findings import Findings
from tileglide_server.maps.interpret.markings import (
    Marking,
    has_word,
    is_named,
    is_named_as_mask,
    is_plain_meta,
    is_varied,
    looks_like_art,
    marked_blocking,
    read_markings,
)
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import (
    Cells,
    Document,
    ImageLayer,
    Objects,
    Point,
    TiledLayer,
    TileRef,
)
from tileglide_server.maps.read.properties import Properties, key_of, stem_of, words_of

NO_STOREYS = "the map has no storey_px, and its tilesets have no slope"
_STANCES = {stance.name.casefold(): stance for stance in Stance}
# Tried in this order, so that "ground overlay" is ground and "wall tops" is overhead.
_STANCE_WORDS = (
    (Stance.GROUND, known.GROUND_WORDS),
    (Stance.OVERHEAD, known.OVERHEAD_WORDS),
    (Stance.UPRIGHT, known.SORTED_WORDS + known.STANDING_WORDS),
)


@dataclass(frozen=True, eq=False)
class LayerRole:
    """A layer and its use."""

    layer: TiledLayer
    depth: int
    offset: Point  # without the lift of its depth
    unseen_because: str  # empty if it is drawn
    blocks_because: str  # empty unless everything on it blocks
    is_mask: bool  # its tiles stand for collision and nothing else
    stance: Stance | None  # None leaves each tile to be judged by its shape
    stance_because: str
    stance_is_stated: bool  # not guessed, so never adjusted
    confines_because: str = ""  # empty unless everything off it blocks
    lays_floor: bool = False  # the whole map has a floor at its depth

    @property
    def drawn(self) -> bool:
        """Whether players see it."""
        return not self.unseen_because

    @property
    def lets_flat_tiles_lie(self) -> bool:
        """Whether it stands up only by a name such as "walls", so may hold doormats too."""
        is_sure = self.stance_is_stated or has_word(self.layer, known.SORTED_WORDS)
        return self.stance is Stance.UPRIGHT and not is_sure

    def is_overhead(self, tile: TileRef) -> bool:
        """Whether one of its tiles is drawn over the actors."""
        own = stated_stance(tile.details.properties)
        return (self.stance if own is None else own) is Stance.OVERHEAD


def stated_stance(properties: Properties) -> Stance | None:
    """The stance that properties give, if any."""
    overhead = Stance.OVERHEAD if properties.flag(*known.OVERHEAD_NAMES) else None
    return _STANCES.get(properties.text("stance").casefold(), overhead)


def storey_px(document: Document) -> int:
    """How far up the screen one depth lies."""
    stated = document.properties.integer("storey_px")
    return min(max(2 * document.tile_height if stated is None else stated, 0), MAX_SPRITE_PX)


def has_storeys(document: Document) -> bool:
    """Whether `depth` and `height` mean what they do here, and not, say, an order of drawing."""
    tilesets = {tile.tileset for layer in document.layers for tile in layer.tiles}
    slopes = (tile.properties.flag("slope") for each in tilesets for tile in each.tiles.values())
    return document.properties.has("storey_px") or any(slopes)


def assign_roles(document: Document, options: MapOptions, findings: Findings) -> list[LayerRole]:
    """The role of every layer, lowest first."""
    has_depths = _has_depths(document, findings)
    stardew = {key_of(each.names[-1]) for each in document.layers}.issuperset(known.STARDEW_NAMES)
    roles: list[LayerRole] = []
    over_actors = has_floor = False
    markings = read_markings(document, options, stardew)
    for layer, marking in zip(document.layers, markings, strict=True):
        if layer.content is None:
            findings.warn(layer.label, "left out, because its type is none of Tiled's")
        depth = (layer.properties.integer("depth") or 0) if has_depths else 0
        lift = depth * storey_px(document)
        # The client lifts each depth itself. An offset that does the same for Tiled comes off.
        lifted = abs(layer.offset[1] + lift) < abs(layer.offset[1])
        offset = (layer.offset[0], layer.offset[1] + lift * lifted)
        unseen = _unseen_because(layer, options, marking, stardew)
        stance, because = _stated_stance(layer, options)
        stated = stance is not None
        if not stated:
            stance, because = _guessed_stance(layer, over_actors, has_floor)
        blocks, mask, confines = (
            Marking(is_mask=marking.is_mask) if options.no_collision else marking
        )
        roles.append(
            LayerRole(layer, depth, offset, unseen, blocks, mask, stance, because, stated, confines)
        )
        has_floor |= not unseen and isinstance(layer.content, Cells | ImageLayer)
        if isinstance(layer.content, Objects):
            over_actors |= key_of(layer.names[-1]) in known.ACTOR_LAYER_NAMES
    return _on_the_grid(document, roles)


def _on_the_grid(document: Document, roles: list[LayerRole]) -> list[LayerRole]:
    """If every tile layer is offset by a tile or more, all layers move back, to meet the actors."""
    offsets = [role.offset for role in roles if role.layer.tiles]
    x, y = min(offsets, key=lambda offset: math.hypot(*offset), default=(0, 0))
    if abs(x) < document.tile_width and abs(y) < document.tile_height:
        return roles
    return [replace(role, offset=(role.offset[0] - x, role.offset[1] - y)) for role in roles]


def _has_depths(document: Document, findings: Findings) -> bool:
    depths = {each: d for each in document.layers if (d := each.properties.integer("depth"))}
    subject = f"the depth of {listed(layer.label for layer in depths)}"
    if not all(MIN_DEPTH <= depth <= MAX_DEPTH for depth in depths.values()):
        findings.ignore(subject, f"storeys run from {MIN_DEPTH} to {MAX_DEPTH}")
        return False
    if not depths or has_storeys(document):
        return True
    findings.ignore(subject, NO_STOREYS)
    return False


def is_start_layer(layer: TiledLayer) -> bool:
    """Whether a tile layer marks the start. One called "Player" may just as well be art."""
    names = known.START_NAMES + known.DOUBTFUL_START_NAMES
    return stem_of(layer.names[-1]) in names and not is_varied(layer)


def _unseen_because(layer: TiledLayer, options: MapOptions, marking: Marking, stardew: bool) -> str:
    if is_named(layer, options.hidden_layers):
        return "an option hides it"
    if is_named(layer, options.shown_layers):
        return ""
    # When an option picks another layer, the mask that it replaces is still no art.
    if marking.is_mask or (options.collision_layers and is_named_as_mask(layer)):
        return "it marks collision"
    if isinstance(layer.content, Cells):
        chosen = isinstance(options.start, str) and is_named(layer, [options.start])
        if chosen or is_start_layer(layer) or layer.properties.flag(*known.ENTRY_FLAGS):
            return "it marks a start"
        name, tiles = key_of(layer.names[-1]), layer.tiles
        named = name in known.LOGIC_NAMES or (stardew and name == known.STARDEW_LOGIC_NAME)
        named &= not (is_plain_meta(layer) and looks_like_art(layer))
        if named or (tiles and all(map(_is_logic, tiles))):
            return "it holds another game's logic"
    return "" if layer.visible and layer.tint.alpha else "it is hidden in Tiled"


def _is_logic(tile: TileRef) -> bool:
    image = tile.tileset.image
    return image is not None and known.LOGIC_FOLDER in image.reference.replace("\\", "/").split("/")


def _stated_stance(layer: TiledLayer, options: MapOptions) -> tuple[Stance | None, str]:
    chosen = (options.ground_layers, options.upright_layers, options.overhead_layers)
    for stance, names in zip(Stance, chosen, strict=True):
        if is_named(layer, names):
            return stance, "an option says so"
    return stated_stance(layer.properties), "a property says so"


def _guessed_stance(
    layer: TiledLayer, over_actors: bool, has_floor: bool
) -> tuple[Stance | None, str]:
    if over_actors and has_floor:
        return Stance.OVERHEAD, "it lies above the players' layer"
    hints = [
        (stance, f"it is called {quoted(name)}")
        for name in reversed(layer.names)
        if (stance := _named_stance(name)) is not None
        # The lowest layer is what people stand on, whatever it is called.
        and (has_floor or stance is not Stance.OVERHEAD)
    ]
    # Everything in a group called "above" is overhead, even its "walls".
    overhead = [hint for hint in hints if hint[0] is Stance.OVERHEAD]
    return next(iter(overhead + hints), (None, ""))


def _named_stance(name: str) -> Stance | None:
    words = words_of(name)
    if "foreground" in words:
        return Stance.OVERHEAD
    return next((stance for stance, table in _STANCE_WORDS if not words.isdisjoint(table)), None)


def with_bare_ground(
    roles: list[LayerRole], options: MapOptions, findings: Findings
) -> list[LayerRole]:
    """If walls are all that a map draws, they block, and the lowest of them lays a floor."""
    low = [role for role in roles if role.drawn and role.stance is not Stance.OVERHEAD]
    walls = [role for role in low if role.layer.tiles]
    has_picture = any(isinstance(c := role.layer.content, ImageLayer) and c.image for role in low)
    if has_picture or not walls or not all(_is_walls(role, options) for role in walls):
        return roles
    lowest = min(walls, key=lambda role: role.depth)
    if not _leave_room([role for role in walls if role.depth == lowest.depth]):
        return roles
    findings.guess("the floor", "the map has only walls, so the empty ground is walkable")
    # A mask knows better which of the walls are doorways.
    masked = any(role.is_mask and role.layer.tiles for role in roles)
    because = "" if masked or options.no_collision else "the map has only walls"
    return [
        replace(role, blocks_because=role.blocks_because or because, lays_floor=role is lowest)
        if role in walls
        else role
        for role in roles
    ]


def _is_walls(role: LayerRole, options: MapOptions) -> bool:
    if role.blocks_because:
        return True
    if role.stance is Stance.GROUND or marked_blocking(role.layer.properties, options) is False:
        return False
    # An author who marks only some tiles as blocking means the rest to be floor.
    marks = {bool(marked_blocking(tile.details.properties, options)) for tile in role.layer.tiles}
    return len(marks) == 1 and has_word(role.layer, known.WALL_WORDS + known.SOLID_WORDS)


def _leave_room(walls: list[LayerRole]) -> bool:
    """A layer that fills the map holds its floor too, whatever it is called."""
    empty = np.True_
    for role in walls:
        if isinstance(cells := role.layer.content, Cells):
            empty = empty & (cells.indices == 0)
    return bool(empty.any())
