"""The actors of one frame as they are on screen, back to front."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tileglide_client.presentation.frame import Actor
from tileglide_client.view.art import Subject, cel_of
from tileglide_client.view.draw_list import Blit, DrawList, Integers
from tileglide_client.view.order import ActorKeys, Key


class Placed(NamedTuple):
    """One actor on screen."""

    key: Key
    actor: Actor
    subject: Subject
    x: int  # its foot point
    y: int
    body: Blit
    shadow: Blit


class PlacedActors(NamedTuple):
    """Each field is a column, with an entry for each actor."""

    actors: list[Actor]
    cels: Integers  # by `cel_number`
    keys: ActorKeys
    ids: Integers
    xs: Integers  # their foot points
    ys: Integers
    bodies: DrawList
    shadows: DrawList
    raised: NDArray[np.bool_]  # above the ground sheet
    glowing: NDArray[np.bool_]
    tags: Integers
    has_label: NDArray[np.bool_]

    def find(self, entity_id: int) -> int | None:
        """An entity's place in the columns, if it shows."""
        ids: list[int] = self.ids.tolist()
        return ids.index(entity_id) if entity_id in ids else None

    def key_at(self, at: int) -> Key:
        """One actor's place in the painter's order."""
        actor = self.actors[at]
        return *(column.item(at) for column in self.keys), actor.look.sub_layer, actor.identity[0]

    def placed(self, at: int) -> Placed:
        """One actor's entries."""
        actor, key = self.actors[at], self.key_at(at)
        body, shadow = self.bodies.blit_at(at), self.shadows.blit_at(at)
        return Placed(
            key, actor, cel_of(self.cels.item(at)), self.xs.item(at), self.ys.item(at), body, shadow
        )
