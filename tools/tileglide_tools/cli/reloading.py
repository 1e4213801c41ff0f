"""`play --watch`: a changed game replaces the running one, unless it has a mistake."""

import os
import re
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from pathlib import Path

from tileglide_server import GameError, GamePlan, HostError, MapError, Server
from tileglide_server.server import ServerCore
from tileglide_tools.backstage import Backstage
from tileglide_tools.cli.terminal import say, warn
from tileglide_tools.errors import UsageError
from tileglide_tools.watching import Watcher, watching

_MISTAKES = GameError, MapError, HostError, UsageError, OSError
# The reader only warns of a linked map or a world that it cannot read, and goes on without it.
_UNREADABLE_MAP = re.compile(r"not followed, because of |\.world.: left out: ")


def reloading(backstage: Backstage, load: Callable[[], GamePlan]) -> AbstractContextManager[None]:
    """Watches the files of the game that is running."""

    def reload() -> Collection[Path] | None:
        try:
            server = _replace(backstage, load())
        except _MISTAKES as mistake:
            say(str(mistake))
            say("the last good game is still running")
            # Friends may be playing too, and need not learn where the host keeps its files.
            brief = str(mistake).replace(f"{folder}{os.sep}", "")
            backstage.show_notice("The last good game is still running", brief)
            return None
        warn(server.warnings)
        say(f"reloaded {server.game.name}")
        return server.files

    server = backstage.host.server
    folder = server.game.source if server.game.source.is_dir() else server.game.source.parent
    watcher = Watcher(server.files, folder, reload)  # first, or a prompt edit would be missed
    say(f"watching {folder} for changes")
    return watching(watcher)


def _replace(backstage: Backstage, game: GamePlan) -> ServerCore:
    last_good = backstage.host.server.game
    for warning in game.plan.warnings:
        if _UNREADABLE_MAP.search(warning) and warning not in last_good.plan.warnings:
            raise GameError(warning)
    Server(game)  # Art is read and the first hooks run here, before anything is stopped.
    try:
        backstage.run(game)
    except _MISTAKES:  # The new game fails only on saved data, so the old one can run again.
        backstage.run(last_good)
        raise
    return backstage.host.server
