"""`--store`: where `serve` and `play` keep a world. SQLAlchemy is loaded only if they do."""

import hashlib
import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import platformdirs
import typer

import tileglide_server
from tileglide_server import GamePlan, Server
from tileglide_server.host.keeper import Keeper
from tileglide_tools.cli.terminal import say, warn
from tileglide_tools.errors import UsageError

if TYPE_CHECKING:
    from tileglide_server.store import Store

NO_STORE = "none"

StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="STORE",
        help="Where the world is saved: a file, a postgresql:// URL, or none. "
        "By default, a file for this game in your data folder.",
    ),
]


@contextmanager
def kept(
    location: str | None, game: GamePlan, make_server: Callable[[dict[str, Any] | None], Server]
) -> Iterator[tuple[Server, Keeper | None]]:
    """A server made with the world's saved data, and the keeper for its host.

    A location of None is the game's default file. Raises UsageError for a store that fails.
    """
    if location is not None and location.strip().lower() == NO_STORE:
        yield make_server(None), None
        return
    if location is not None and not location.strip():
        raise UsageError("bad --store '': expected a file, a postgresql:// URL, or none")
    from tileglide_server.store import StoreError, StoreKeeper, open_store

    try:
        if (store := open_store(location, game) if location else _open_default(game)) is None:
            yield make_server(None), None
            return
        with store:
            server = make_server(store.saved)
            yield server, StoreKeeper(store, server)
    except StoreError as error:
        raise UsageError(str(error)) from None


def _open_default(game: GamePlan) -> "Store | None":
    from tileglide_server.store import StoreInUseError, open_store

    folder = platformdirs.user_data_path("tileglide", appauthor=False) / "saves"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        is_writable = os.access(folder, os.W_OK)
    except OSError:
        is_writable = False
    if not is_writable:
        warn([f"nothing will be saved, because {folder} cannot be written to; see --store"])
        return None
    stem = _default_stem(game)
    for number in itertools.count(1):
        path = folder / (f"{stem}.{number}.sqlite" if number > 1 else f"{stem}.sqlite")
        try:
            store = open_store(path, game)
        except StoreInUseError:
            continue
        if number > 1:
            say(f"another server has this game's saves, so this one is a separate world: {path}")
        return store
    raise AssertionError("there is always another number")


def _default_stem(game: GamePlan) -> str:
    """Two games of one name get two files. A bundled one's is the same in any installation."""
    if game.source.is_relative_to(Path(tileglide_server.__file__).resolve().parent):
        return game.name
    return f"{game.name[:48]}-{hashlib.sha256(os.fsencode(game.source)).hexdigest()[:8]}"
