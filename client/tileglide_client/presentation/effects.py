"""Damage, kills and impacts: marks that start on a tick and follow their entity for a while."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from tileglide_client.presentation.frame import Actor, Effect, EffectKind, Identity

# Long enough to read at any tick length, so these count in real time.
_LENGTHS_US = {EffectKind.DAMAGE: 800_000, EffectKind.KILL: 1_100_000, EffectKind.IMPACT: 250_000}
# More would be unreadable. The oldest give way.
_MOST_EFFECTS = 256


@dataclass(slots=True)
class _Running:
    kind: EffectKind
    identity: Identity
    start: float
    end: float
    damage: int
    resting_place: Actor | None = None


class Effects:
    """The effects that are running or due."""

    def __init__(self) -> None:
        self._running: deque[_Running] = deque(maxlen=_MOST_EFFECTS)

    def start(
        self, kind: EffectKind, identity: Identity, tick: int, tick_us: int, damage: int = 0
    ) -> None:
        """Adds an effect that shows from a tick on."""
        end = tick + _LENGTHS_US[kind] / tick_us
        self._running.append(_Running(kind, identity, tick, end, damage))

    def leave_at(self, actor: Actor) -> None:
        """Lets an entity's effects finish where it ended, once it is gone."""
        for effect in self._running:
            if effect.identity == actor.identity:
                effect.resting_place = actor

    def sample(self, tick: float, actors: Mapping[Identity, Actor]) -> tuple[Effect, ...]:
        """The effects to draw. Those of an entity that was hidden go with it."""
        while self._running and self._running[0].end <= tick:
            self._running.popleft()
        return tuple(
            Effect(each.kind, actor, (tick - each.start) / (each.end - each.start), each.damage)
            for each in self._running
            if each.start <= tick < each.end
            and (actor := actors.get(each.identity, each.resting_place))
        )
