"""The data that a game keeps between sessions. Each change is checked where it is made.

A `Document` holds the data of one hero, or of the world. The dicts and lists in it know their
top-level key. A write checks its value, marks that key as changed, and tells the `Journal` how to
undo it. So a hook that raises, a savepoint and a checkpoint each cost only what was changed.

    values      what a store gives back unchanged, and how large it is
    containers  the dicts and lists that check and note each write
    originals   the plain dicts and lists that a game has saved and still holds
    journal     savepoints and undo
    document    top-level keys: what has changed, and the race between processes
    inventory   a hero's document, whose key `inventory` holds counts
"""

from tileglide_server.saved.document import Document, SavedData, Texts, check_world
from tileglide_server.saved.errors import GoneError, RaceError
from tileglide_server.saved.inventory import HeroDocument, ItemCounts, check_hero
from tileglide_server.saved.journal import Journal
from tileglide_server.saved.values import encode

__all__ = [
    "Document",
    "GoneError",
    "HeroDocument",
    "ItemCounts",
    "Journal",
    "RaceError",
    "SavedData",
    "Texts",
    "check_hero",
    "check_world",
    "encode",
]
