"""Matches a layer's names against the user's options and the tables of conventions."""

from collections.abc import Iterable
from itertools import pairwise

from tileglide_server.maps.errors import MapError, quoted
from tileglide_server.maps.interpret import conventions as known
from tileglide_server.maps.options import MapOptions
from tileglide_server.maps.read.document import Document, TiledLayer
from tileglide_server.maps.read.properties import key_of, split_words, stem_of, words_of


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
    """Refuses an option that names no layer, since a typing slip would else change nothing."""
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
