"""Decides which layers mark collision or walkable ground, and tells such marks from art.

Only sizes and names are known, never pixels. A layer is taken for a mask when its name can mean
nothing else, when it is hidden or translucent, or when its tileset is named as one.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import Document, Objects, TiledLayer, TileRef
from tileglide_server.maps.read.properties import Properties, key_of, split_words, stem_of, words_of

# A layer that only marks things needs no more kinds of tile than this.
_MOST_MARKING_TILES = 4
_BY_OPTION, _BY_NAME = "an option says so", "its name says so"


class Marking(NamedTuple):
    """What a whole layer says about where one can walk."""

    blocks_because: str = ""  # everything on it blocks
    is_mask: bool = False  # its tiles stand for collision and nothing else
    confines_because: str = ""  # everything off it blocks


def marked_blocking(properties: Properties, options: MapOptions) -> bool | None:
    """Whether properties say that something blocks, that it does not, or nothing."""
    if options.collision_property:
        return properties.mark(options.collision_property)
    # An object's own `walkable` beats the `collides` that it inherits.
    marks = map(_mark, properties.tiers if properties else ())
    return next((mark for mark in marks if mark is not None), None)


def _mark(properties: Properties) -> bool | None:
    if (blocking := properties.mark(*known.BLOCKING_NAMES)) is not None:
        return blocking
    if key_of(properties.text("type")) in known.BLOCKING_KINDS:
        return True
    passable = properties.flag(*known.PASSABLE_NAMES)
    return None if passable is None else not passable


def read_markings(document: Document, options: MapOptions, stardew: bool) -> list[Marking]:
    """The marking of every layer. An option that picks masks turns off the guessed ones."""
    layers = document.layers
    chosen = options.collision_layers + options.walkable_layers
    guessing = not any(is_named(layer, options.collision_layers) for layer in layers)
    guessing_walkable = not any(is_named(layer, chosen) for layer in layers)
    has_collision_layer = any(has_word(layer, known.COLLISION_WORDS) for layer in layers)

    def marking(layer: TiledLayer) -> Marking:
        if is_named(layer, options.collision_layers):
            return Marking(_BY_OPTION, is_mask=True)
        if is_named(layer, options.solid_layers):
            return Marking(_BY_OPTION)
        if is_named(layer, options.walkable_layers):
            is_mask = _looks_like_mask(layer) or is_named_as_mask(layer) or _is_walkable_mask(layer)
            return Marking(is_mask=is_mask, confines_because=_BY_OPTION)
        if _is_walkable_mask(layer):
            return Marking(is_mask=True, confines_because=_BY_NAME * guessing_walkable)
        marked = marked_blocking(layer.properties, options)
        if not guessing or marked is False:
            return Marking()
        if not has_collision_layer and is_plain_meta(layer) and not is_varied(layer):
            return Marking("its name says so, and its tiles have no other meaning", is_mask=True)
        return _guessed(layer, bool(marked), stardew)

    return list(map(marking, layers))


def _guessed(layer: TiledLayer, marked: bool, stardew: bool) -> Marking:
    if has_word(layer, known.COLLISION_WORDS + known.MARKING_WORDS):
        return Marking(_BY_NAME, is_named_as_mask(layer))
    is_mask = _looks_like_mask(layer)
    if marked:
        return Marking("a property says so", is_mask)
    shapes = isinstance(layer.content, Objects) and has_word(layer, known.WALL_WORDS)
    if shapes or has_word(layer, known.SOLID_WORDS):
        return Marking(_BY_NAME, is_mask)
    if stardew and layer.tiles and key_of(layer.names[-1]) == known.STARDEW_SOLID_NAME:
        return Marking("the layers are named as in Stardew Valley")
    return Marking()


def is_named_as_mask(layer: TiledLayer) -> bool:
    """A tile layer that is called nothing but "collision" is one, whatever it looks like."""
    if is_only(layer.names[-1], known.COLLISION_WORDS) and not isinstance(layer.content, Objects):
        return True
    named = has_word(layer, known.COLLISION_WORDS + known.MARKING_WORDS)
    return named and not looks_like_art(layer)


def _is_walkable_mask(layer: TiledLayer) -> bool:
    """A plain, visible "Walkable" is more often the floor's art. An empty one would block all."""
    name, content = layer.names[-1], layer.content
    if not is_only(name, known.WALKABLE_WORDS):
        return False
    if isinstance(content, Objects):
        things = content.objects
        areas = any(each.points or each.width * each.height for each in things)
        return areas and not any(each.tile for each in things)
    says_so = not words_of(name).isdisjoint(known.MASK_WORDS) and not is_varied(layer)
    return bool(layer.tiles) and (says_so or _looks_like_mask(layer))


def is_plain_meta(layer: TiledLayer) -> bool:
    """Whether it is a layer called "Meta" whose tiles do not say what they stand for."""
    if not is_only(layer.names[-1], known.META_WORDS) or not layer.tiles:
        return False
    return not any(tile.details.kind or tile.details.properties.by_key for tile in layer.tiles)


def looks_like_art(layer: TiledLayer) -> bool:
    """Whether a layer looks painted to be seen, whatever it is called."""
    # "Tree collision" is as likely a mask for trees, unless its tiles are placed as objects.
    may_be_mask = has_word(layer, known.COLLISION_WORDS) and bool(layer.tiles)
    is_named_as_art = has_word(layer, known.ART_WORDS) and not may_be_mask and bool(_art_of(layer))
    return (is_varied(layer) or is_named_as_art) and not _looks_like_mask(layer)


def is_varied(layer: TiledLayer) -> bool:
    """Whether it has more kinds of tile than marking needs."""
    return len({(tile.tileset, tile.id) for tile in _art_of(layer)}) > _MOST_MARKING_TILES


def _art_of(layer: TiledLayer) -> list[TileRef]:
    """A layer's tiles, whether they are painted in cells or placed as objects."""
    things = layer.content.objects if isinstance(layer.content, Objects) else ()
    return layer.tiles + [thing.tile for thing in things if thing.tile]


def _looks_like_mask(layer: TiledLayer) -> bool:
    """Nobody paints real walls translucent, or from a tileset called "collision"."""
    if not layer.visible or layer.tint.alpha < 255:
        return True
    table = known.COLLISION_WORDS + known.MASK_WORDS + known.META_WORDS
    tilesets = {tile.tileset for tile in _art_of(layer)}
    return bool(tilesets) and all(is_only(tileset.name, table) for tileset in tilesets)


def is_named(layer: TiledLayer, names: Iterable[str]) -> bool:
    """Whether a layer, or one of its groups, has one of the names that a user gave."""
    own = {key_of(name) for name in (*layer.names, "/".join(layer.names))}
    return any(key_of(name) in own for name in names)


def has_word(layer: TiledLayer, table: tuple[str, ...]) -> bool:
    """Whether a layer's class, its name or a group's has a word of a table, and not negated."""
    for name in (layer.kind, *reversed(layer.names)):
        # The "no" of "No walk" is part of the word.
        pairs = pairwise(split_words(name))
        if any(a in known.NEGATING_WORDS and a + b in table for a, b in pairs):
            return True
        words = words_of(name)
        if not words.isdisjoint(table) or is_only(name, table):
            return words.isdisjoint(known.NEGATING_WORDS)
    return False


def is_only(name: str, table: tuple[str, ...]) -> bool:
    """Whether a name is words of a table and mere filler, as "collisionlayer 2" is."""
    words = {word for word in split_words(name) if word not in known.FILLER_WORDS}
    stems = {stem_of(name).removesuffix(filler) for filler in known.FILLER_WORDS}
    return (bool(words) and words.issubset(table)) or not stems.isdisjoint(table)


def check_layer_names(document: Document, options: MapOptions) -> None:
    """Refuses an option that names no layer, since a typing slip would otherwise change nothing."""
    for name in (
        *options.collision_layers,
        *options.solid_layers,
        *options.walkable_layers,
        *options.ground_layers,
        *options.upright_layers,
        *options.overhead_layers,
        *options.hidden_layers,
        *options.shown_layers,
    ):
        if not any(is_named(layer, [name]) for layer in document.layers):
            names = ", ".join(dict.fromkeys(quoted(each.names[-1]) for each in document.layers))
            cause = f"it has no layer called {quoted(name)}; its layers are {names or 'none'}"
            raise MapError(document.path, cause)
