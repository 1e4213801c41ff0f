"""Marks that start on a tick and follow their entity for a while: damage, speech, a wind-up."""

import math
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tileglide_client.presentation.frame import Actor, Effect, EffectKind, Identity

# Long enough to read at any tick length, so these count in real time.
_LENGTHS_US = {
    EffectKind.DAMAGE: 800_000,
    EffectKind.KILL: 1_100_000,
    EffectKind.IMPACT: 250_000,
    EffectKind.WIND_UP: 600_000,  # to reach its height, where it stays until it is stopped
    EffectKind.RETURN: 900_000,
    EffectKind.SPEECH: 2_500_000,
}
# Speech stays this much longer for each character: a slow reader's pace.
_READING_US = 50_000
# More would be unreadable. The oldest give way.
_MOST_EFFECTS = 256


@dataclass(slots=True)
class _TimedEffect:
    kind: EffectKind
    identity: Identity
    start: float
    length: float
    end: float
    damage: int
    text: str
    resting_place: Actor | None = None


class Effects:
    """The effects that are running or due."""

    def __init__(self) -> None:
        self._running: deque[_TimedEffect] = deque(maxlen=_MOST_EFFECTS)

    def start(
        self,
        kind: EffectKind,
        identity: Identity,
        tick: int,
        tick_us: int,
        *,
        damage: int = 0,
        text: str = "",
    ) -> None:
        """Adds an effect that shows from a tick on."""
        length = (_LENGTHS_US[kind] + _READING_US * len(text)) / tick_us
        end = math.inf if kind is EffectKind.WIND_UP else tick + length
        self._running.append(_TimedEffect(kind, identity, tick, length, end, damage, text))

    def stop(self, kind: EffectKind, identity: Identity, tick: int) -> None:
        """Ends an entity's effects of one kind on a tick."""
        for effect in self._running:
            if effect.kind is kind and effect.identity == identity:
                effect.end = min(effect.end, tick)

    def cut(self) -> None:
        """Ends the marks of what has happened. A wind-up shows an aura, which goes on."""
        self._keep(lambda effect: effect.kind is EffectKind.WIND_UP)

    def leave_at(self, actor: Actor) -> None:
        """Lets an entity's effects finish where it ended, once it is gone."""
        for effect in self._running:
            if effect.identity == actor.identity:
                effect.resting_place = actor

    def sample(self, tick: float, actors: Mapping[Identity, Actor]) -> tuple[Effect, ...]:
        """The effects to draw, oldest first. Those of an entity that was hidden go with it."""
        if any(each.end <= tick for each in self._running):
            self._keep(lambda effect: effect.end > tick)
        return tuple(
            Effect(e.kind, actor, min((tick - e.start) / e.length, 1), e.damage, e.text)
            for e in self._running
            if e.start <= tick and (actor := actors.get(e.identity, e.resting_place))
        )

    def _keep(self, wanted: Callable[[_TimedEffect], bool]) -> None:
        self._running = deque(filter(wanted, self._running), _MOST_EFFECTS)
