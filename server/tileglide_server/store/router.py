"""Decides whether a hero who enters another region stays in this process, and what runs here."""

from collections import Counter

from tileglide_server.server import ServerCore
from tileglide_server.store.directory import Directory
from tileglide_server.store.places import region_names
from tileglide_server.world.plan import Spot
from tileglide_server.world.player import Player


class Router:
    """It goes by the directory as last read, so a warp within the process waits for nothing."""

    def __init__(self, server: ServerCore, capacity: int) -> None:
        self.leaving: dict[Player, Spot] = {}
        """Heroes that stand still until they are handed over, and where they are going."""
        self.unowned: set[str] = set()
        """Regions that heroes have entered here, and that no process is the home of."""
        self._players, self._instances = server.engine.players, server.runtime.instances
        self._capacity = capacity
        self._names = region_names(server.engine.plan)
        self._directory: Directory | None = None

    def takes(self, player: Player, to: Spot, *, may_leave: bool) -> bool:
        """Whether a hero is to be handed to another process. If so, it is now `leaving`."""
        directory, name = self._directory, self._names[to.region]
        self.leaving.pop(player, None)
        if directory is None:
            return False
        if may_leave and len(directory.processes) > 1:
            here = directory.processes[directory.here]
            here.heroes = self._crowds(without=player)
            if directory.choose(name, self._capacity) not in (here, None):
                self.leaving[player] = to
                return True
        if name not in directory.homes:
            directory.homes[name] = directory.here
            self.unowned.add(name)
        return False

    def stay(self) -> None:
        """The store is away, so those who were about to leave warp within this process."""
        while self.leaving:
            player, to = self.leaving.popitem()
            if player.is_leaving and player in self._players:
                self._instances.send(player, to, stay=True)

    def follow(self, directory: Directory) -> None:
        """Takes a new directory. A region that has neither its home nor a hero here sleeps."""
        self._directory = directory
        for index, name in enumerate(self._names):
            self._instances.set_home(index, directory.homes.get(name) == directory.here)
        self.unowned |= self._crowds().keys() - directory.homes.keys()

    def _crowds(self, without: Player | None = None) -> Counter[str]:
        """A hero in a private instance counts where it will go back to, as it does in the store."""
        spots = (self._instances.place_of(each) for each in self._players if each is not without)
        return Counter(self._names[spot.region] for spot in spots)
