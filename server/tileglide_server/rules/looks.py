"""The part of an entity's handle that holds its look, its health and its timers.

A new trait of `Look` needs one property here.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVarTuple

from tileglide_protocol import limits
from tileglide_protocol.game_info import Speech
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.look import Tag
from tileglide_protocol.manifest import WHITE, ClipKind
from tileglide_server.rules import checks
from tileglide_server.rules.figures import Figure
from tileglide_server.rules.stage import Stage
from tileglide_server.rules.status import Status, traits_of
from tileglide_server.rules.timers import Timer
from tileglide_server.saved import GoneError
from tileglide_server.world import Body

_Arguments = TypeVarTuple("_Arguments")
_MOST_HEALTH = 0xFFFF
_NO_STATUS = Status(0)


class Looks:
    """The base of `Walker`, and so of `Entity`."""

    __slots__ = ("__weakref__", "_body", "_stage", "_status", "data")

    def __init__(self, stage: Stage, body: Body) -> None:
        self._stage, self._body, self._status = stage, body, _NO_STATUS
        self.data: dict[str, Any] = {}
        """For the game's own use. It is neither shown nor saved."""

    def __repr__(self) -> str:
        where = "gone" if self.gone else f"at {tuple(self.tile)}"
        return f"<{type(self).__name__} {self.name or self.kind}, {where}>"

    @property
    def gone(self) -> bool:
        """Whether it has left the world."""
        return self._body.is_gone

    @property
    def kind(self) -> str:
        """The game's word for it. By default, its figure's name."""
        return self._body.kind

    @property
    def size(self) -> int:
        """It covers size × size tiles."""
        return self._body.size

    @property
    def tile(self) -> Tile:
        """A step changes the tile at once. Only the picture glides."""
        return self._body.footing.tile

    @property
    def facing(self) -> Direction:
        """The way that it looks."""
        return self._body.facing

    @facing.setter
    def facing(self, direction: Direction) -> None:
        live_body_of(self).turn(checks.member("the facing", direction, Direction))

    @property
    def name(self) -> str:
        """The label over its head."""
        return self._body.look.name

    @name.setter
    def name(self, name: str) -> None:
        live_body_of(self).restyle(name=checks.prose("the name", name, limits.MAX_NAME_BYTES))

    @property
    def figure(self) -> Figure:
        """Its art."""
        return self._stage.catalogue.figures[self._body.look.figure]

    @figure.setter
    def figure(self, figure: Figure | str) -> None:
        live_body_of(self).restyle(figure=self._stage.catalogue.figure_number(figure))

    @property
    def layers(self) -> tuple[Figure, ...]:
        """More figures, such as armour and a hat, which are drawn over it and move with it."""
        return tuple(self._stage.catalogue.figures[number] for number in self._body.look.layers)

    @layers.setter
    def layers(self, figures: Sequence[Figure | str]) -> None:
        if not isinstance(figures, list | tuple):
            raise TypeError(f"layers is {figures!r}, not a list of figures")
        checks.whole("the number of layers", len(figures), 0, limits.MAX_FIGURE_LAYERS)
        live_body_of(self).restyle(layers=tuple(map(self._stage.catalogue.figure_number, figures)))

    @property
    def tint(self) -> Sequence[int] | None:
        """Red, green, blue and perhaps opacity, from 0 to 255, multiplied into its art."""
        return None if self._body.look.tint == WHITE else self._body.look.tint

    @tint.setter
    def tint(self, tint: Sequence[int] | None) -> None:
        live_body_of(self).restyle(tint=WHITE if tint is None else checks.colour("the tint", tint))

    @property
    def foe(self) -> bool:
        """Whether players' maps and pointers mark it as an enemy."""
        return bool(self._body.look.tags & Tag.FOE)

    @foe.setter
    def foe(self, is_foe: bool) -> None:
        live_body_of(self).set_tag(Tag.FOE, bool(is_foe))

    @property
    def status(self) -> Status:
        """The conditions that players see on it. Stock monsters also wait while `CHARGING`."""
        return self._status

    @status.setter
    def status(self, status: Status) -> None:
        checks.whole("the status", int(checks.member("the status", status, Status)), 0, sum(Status))
        live_body_of(self).restyle(**traits_of(status))
        self._status = status

    @property
    def max_health(self) -> int:
        """0 means that it has no health at all. Setting it also fills `health`."""
        return self._body.max_health

    @max_health.setter
    def max_health(self, most: int) -> None:
        live_body_of(self).set_max_health(checks.whole("max_health", most, 0, _MOST_HEALTH))
        self._health_changed()

    @property
    def health(self) -> int:
        """It is kept within 0 and `max_health`, and drawn as a bar while it is not full."""
        return self._body.health

    @health.setter
    def health(self, health: int) -> None:
        if not live_body_of(self).max_health:
            raise ValueError(f"{self!r} has no health: set its max_health first")
        self._body.set_health(checks.whole("health", health, -(2**63), 2**63))
        self._health_changed()

    def say(self, text: str) -> None:
        """Shows words over its head, to the players who can see it."""
        body = live_body_of(self)
        speech = Speech(body.entity_id, checks.prose("speech", text, limits.MAX_TEXT_BYTES))
        body.region.add_cue(body, speech)

    def animate(self, clip: ClipKind, facing: Direction | None = None) -> None:
        """Plays one of its figure's clips once."""
        way = self.facing if facing is None else checks.member("the facing", facing, Direction)
        live_body_of(self).act(checks.member("the clip", clip, ClipKind), way)

    def show_hit(self, damage: int) -> None:
        """Shows a flash and a number. It does not change `health`."""
        live_body_of(self).note().damage += checks.whole("the damage", damage, 0, 2**63)

    def after(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` later, unless the entity is gone by then."""
        body = live_body_of(self)
        return self._stage.timer(body, seconds, hook, arguments, repeats=False, about=self)

    def every(
        self, seconds: float, hook: Callable[[*_Arguments], object], *arguments: *_Arguments
    ) -> Timer:
        """Calls `hook(*arguments)` again and again, until the entity is gone."""
        body = live_body_of(self)
        return self._stage.timer(body, seconds, hook, arguments, repeats=True, about=self)

    def _health_changed(self) -> None:
        """A hero overrides this, since its health is also on its player's screen."""


def body_of(entity: Looks) -> Body:
    """The engine's side of an entity."""
    if not isinstance(entity, Looks):
        raise TypeError(f"{entity!r} is not an entity")
    return entity._body


def live_body_of(entity: Looks) -> Body:
    """The engine's side of an entity, to act on. Raises `GoneError` if the entity has left."""
    if (body := body_of(entity)).is_gone:
        raise GoneError(f"{entity.name or entity.kind} is gone: check `gone` before you act on it")
    return body
