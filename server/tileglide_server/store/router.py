"""Decides whether a hero who enters another region stays in this process, and what runs here."""

from collections import Counter
from collections.abc import Callable

from tileglide_server.server import ServerCore
from tileglide_server.store.directory import Directory
from tileglide_server.store.places import region_names
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player
from tileglide_server.world.region import Region


class Router:
    """It goes by the directory as last read, so a warp within the process waits for nothing."""

    def __init__(
        self, server: ServerCore, may_leave: Callable[[Player], bool], wake: Callable[[], object]
    ) -> None:
        self.leaving: dict[Player, Spot] = {}
        """Heroes that stand still until the keeper hands them over, and where they are going."""
        self.unowned: set[str] = set()
        """Regions that heroes have entered here, and that no process is the home of."""
        self._server, self._may_leave, self._wake = server, may_leave, wake
        self._names = region_names(server.world.plan)
        self._directory: Directory | None = None

    def route(self, player: Player, to: Spot) -> Region | None:
        """See `Engine.route`."""
        directory, copies, name = self._directory, self._server.copies, self._names[to.region]
        self.leaving.pop(player, None)
        if directory and copies.capacity and self._may_leave(player):
            others = (each for each in self._server.world.players if each is not player)
            here = directory.processes[directory.here]
            here.heroes = Counter(self._names[each.region.index] for each in others)
            if directory.choose(name, copies.capacity) not in (here, None):
                self.leaving[player] = to
                self._wake()
                return None
        if directory and name not in directory.homes:
            directory.homes[name] = directory.here
            self.unowned.add(name)
            self._wake()
        return copies.with_room(to.region)

    def stay(self) -> None:
        """The store is away, so those who were about to leave warp within this process."""
        while self.leaving:
            player, to = self.leaving.popitem()
            if player.is_leaving and player in self._server.world.players:
                player.arrive(self._server.copies.with_room(to.region), to.tile)

    def follow(self, directory: Directory) -> None:
        """Takes a new directory. A region that has neither its home nor a hero here sleeps."""
        self._directory, engine = directory, self._server.world
        visited = {player.region for player in engine.players}
        for index, name in enumerate(self._names):
            region = engine.copy_of(index)
            region.asleep = region not in visited and directory.homes.get(name) != directory.here
            if region in visited and name not in directory.homes:
                self.unowned.add(name)
