"""`--store`: where `serve` and `play` keep a world. SQLAlchemy is loaded only if they do."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import platformdirs
import typer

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
        envvar="TILEGLIDE_STORE",
        help="Where the world is saved: a file, a PostgreSQL URL or connection string, or none. "
        "By default, a file for this game in your data folder.",
    ),
]


def is_shared_store(location: str | None) -> bool:
    """Whether several processes can use a store at once."""
    from tileglide_server.store.locations import is_postgres

    return location is not None and is_postgres(location)


def default_store(game: GamePlan) -> Path:
    """The file that a game is saved in unless `--store` says otherwise. Raises StoreError."""
    from tileglide_server.store.game_id import identity_of

    folder = platformdirs.user_data_path("tileglide", appauthor=False) / "saves"
    return folder / f"{identity_of(game).id}.sqlite"


@contextmanager
def kept(
    location: str | None,
    game: GamePlan,
    make_server: Callable[[dict[str, Any] | None], Server],
    or_unsaved: Callable[[str], object] | None = None,
) -> Iterator[tuple[Server, Keeper | None]]:
    """A server made with the world's saved data, and the keeper for its host.

    A location of None is the game's default file. If that is in use or cannot be written to,
    `or_unsaved` is told why, and nothing is saved. Raises UsageError for a store that fails.
    """
    if location is not None and location.strip().lower() == NO_STORE:
        yield make_server(None), None
        return
    if location is not None and not location.strip():
        raise UsageError("bad --store '': expected a file, a postgresql:// URL, or none")
    from tileglide_server.store import StoreError, StoreKeeper, open_store

    try:
        store = open_store(location, game) if location else _open_default(game, or_unsaved)
        if store is None:
            yield make_server(None), None
            return
        with store:
            server = make_server(store.saved)
            _write_id(game, store.opened.game_id)
            yield server, StoreKeeper(store, server)
    except StoreError as error:
        raise UsageError(str(error)) from None


def _open_default(game: GamePlan, or_unsaved: Callable[[str], object] | None) -> "Store | None":
    from tileglide_server.store import StoreInUseError, open_store

    path = default_store(game)
    try:
        if _make_writable_folder(path.parent):
            return open_store(path, game)
        why = f"{path.parent} cannot be written to"
    except StoreInUseError:
        why = f"another server is using this game's saves, {path}"
    if or_unsaved is None:
        raise UsageError(f"{why}; give another --store, or --store none to save nothing")
    or_unsaved(why)
    return None


def _make_writable_folder(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _write_id(game: GamePlan, game_id: str) -> None:
    """Gives a game that has no ID that of its store, so that it can be moved from now on."""
    from tileglide_server.store.game_id import id_file_of

    if (file := id_file_of(game)) is None:
        return
    try:
        with file.open("x", encoding="utf-8") as new:
            print(game_id, file=new)
    except FileExistsError:
        pass
    except OSError:
        warn([f"{file} cannot be made; to be able to move the game, put {game_id} in that file"])
    else:
        say(f"wrote {file}, by which the game finds its saves: keep it with the game")
