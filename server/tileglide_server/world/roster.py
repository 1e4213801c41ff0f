"""Gives each new entity its identity and its figure."""

from collections import deque
from collections.abc import Sequence

from tileglide_protocol.steps import SUBTICKS
from tileglide_server.world.entity import Entity
from tileglide_server.world.ground import Footing
from tileglide_server.world.kinds import Kind

_GENERATIONS = 2**16


class Roster:
    """IDs are used again, which keeps them small. The generation tells their holders apart."""

    def __init__(self, figure_names: Sequence[str]) -> None:
        self._figures = {name: number for number, name in enumerate(figure_names)}
        self._free: deque[tuple[int, int]] = deque()
        self._issued = 0

    def figure_of(self, kind: Kind) -> int:
        """Raises ValueError if there is no such figure."""
        name = kind.figure or kind.name
        if name not in self._figures:
            raise ValueError(f"no figure is named {name!r}: there are {', '.join(self._figures)}")
        return self._figures[name]

    def create(self, kind: Kind, footing: Footing, tick: int, name: str = "") -> Entity:
        """An entity that stands on its tile on `tick`, and may step from the next."""
        figure = self.figure_of(kind)
        if not self._free:
            self._issued += 1
            self._free.append((self._issued, 0))
        return Entity(
            *self._free.popleft(), kind, figure, footing, kind.health, tick * SUBTICKS, name
        )

    def release(self, entity: Entity) -> None:
        """Frees an entity's ID, once every viewer has been told that it is gone."""
        self._free.append((entity.entity_id, (entity.generation + 1) % _GENERATIONS))
