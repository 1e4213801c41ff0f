"""What a game has asked to hear of one entity, or of some tiles."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tileglide_protocol.grid import Direction

if TYPE_CHECKING:
    from tileglide_server.world.player import Player


@dataclass(slots=True, eq=False)
class Triggers:
    """Only heroes set them off. What has none costs nothing."""

    enter: list[Callable[[Player], object]] = field(default_factory=list)
    exit: list[Callable[[Player], object]] = field(default_factory=list)
    use: list[Callable[[Player], object]] = field(default_factory=list)
    push: list[Callable[[Player, Direction], object]] = field(default_factory=list)
    guard: list[Callable[[Player], object]] = field(default_factory=list)
    """A step onto the tiles is taken only if each of these gives a true answer."""
