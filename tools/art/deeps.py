"""The village game's own maps: the halls of mirrors, and the king's lair."""

import math
from collections.abc import Iterator

from art import nature, props
from art.cave import DARKNESS, carve
from art.draft import Document, Draft, Place
from art.ground import Soil
from art.palette import Ramp
from art.tilesets import Tilesets
from art.village import VIEW_RADIUS

# Each hall as on screen, about its middle. The Lamp shoots to the right, past Braziers, and the
# Crystal is behind it: only a bolt that the great Mirror sends back gets there. \ and / are panes.
_PUZZLES = (
    r"""
    ....\..M.
    .........
    .........
    C.L.\....
    .........
    .........
    .........
    """,
    r"""
    ...../...\..
    ............
    ............
    .C.L./.../.M
    ............
    ............
    ...../.B.\..
    """,
    r"""
    ...../.B\....
    .............
    .............
    ........M....
    C.L../.../...
    .............
    .............
    .............
    ...../.B.\...
    """,
)
_HALLS = ((20, 13, 7.2), (40, 13, 9.2), (63, 13, 10.2))
_KINDS = {"C": "crystal", "L": "lamp", "B": "brazier", "/": "pane", "\\": "pane"}


def _cells(picture: str, x: int, y: int) -> Iterator[tuple[str, Place]]:
    """A step to the right on screen is north-east, and one down is south-east."""
    rows = picture.split()
    for down, row in enumerate(rows, -(len(rows) // 2)):
        for right, letter in enumerate(row, -(len(row) // 2)):
            if letter != ".":
                yield letter, (x + right + down, y - right + down)


def _around(x: int, y: int, radius: float, *degrees: int) -> list[Place]:
    turns = map(math.radians, degrees)
    return [(round(x + radius * math.cos(t)), round(y + radius * math.sin(t))) for t in turns]


def halls_map(tilesets: Tilesets) -> Document:
    """halls.tmj. The halls lie in a line, so that the way on is always plain."""
    draft = Draft(86, 27, Soil.CAVE)
    draft.mottle(Soil.GRAVEL, above=0.6)
    corridor = [(x, 13, 2.3) for x in range(7, 79)]
    carve(draft, [(7, 13, 4.2), *_HALLS, (78, 13, 4.2), *corridor])
    for hall, (puzzle, (x, y, radius)) in enumerate(zip(_PUZZLES, _HALLS, strict=True), 1):
        draft.spread(Soil.COBBLE, radius - 1.6, (x, y))
        draft.put(props.torch(), *_around(x, y, radius - 1, 75, 160, 205, 255, 345))
        draft.mark("quest_place", (x, y), name=f"hall {hall}")
        for letter, place in _cells(puzzle, x, y):
            if letter == "M":
                draft.put(nature.mirror(), place)
            else:
                draft.mark("quest_optic", place, hall=hall, part=_KINDS[letter], lies=letter)
    for place, foe in (
        ((30, 13), "skeleton"),
        ((33, 12), "slime"),
        ((33, 14), "slime"),
        ((51, 13), "skeleton"),
        ((53, 12), "shaman"),
        ((52, 14), "goblin"),
        ((76, 12), "skeleton"),
        ((77, 14), "ghost"),
    ):
        draft.mark("monster", place, kind=foe)
    draft.put(props.torch(), (6, 10), (5, 15), (77, 10), (80, 16))
    draft.mark("start", (7, 13))
    draft.mark("quest_place", (7, 13), name="halls landing")
    draft.mark("quest_place", (78, 13), name="before the king's gate")
    draft.mark("quest_passage", (5, 12), name="To the cave", ends_at="before the iron gate")
    draft.mark("quest_passage", (79, 11), name="King's gate", ends_at="lair landing", step="king")
    draft.mark("quest_quiver", (8, 16))
    draft.mark("quest_quiver", (49, 12))
    draft.mark("item", (79, 15), kind="potion")
    draft.finish(cliffs=False)
    look = {"ambient_light": 150, "view_radius": VIEW_RADIUS}
    return draft.export(tilesets, DARKNESS, None, name="Halls", **look)


def lair_map(tilesets: Tilesets) -> Document:
    """lair.tmj. Nothing stands within the arena, so there is room to dodge and nowhere to hide."""
    x, y = 14, 14
    draft = Draft(29, 40, Soil.CAVE)
    draft.mottle(Soil.GRAVEL, above=0.6)
    draft.spread(Soil.COBBLE, 7.5, (x, y))
    carve(draft, [(x, y, 10.5), (x, 32, 4.2), *((x, row, 2.3) for row in range(y, 32))])
    draft.put(props.torch(), *_around(x, y, 9.6, 0, 45, 135, 180, 250, 315), (11, 30), (17, 30))
    draft.put(nature.crystals(Ramp.FIRE), *_around(x, y, 9.6, 20, 160, 200, 340))
    draft.put(props.chest(), *_around(x, y, 9.6, 270, 290))
    draft.mark("start", (x, 32))
    draft.mark("quest_place", (x, 32), name="lair landing")
    draft.mark("quest_place", (x, y), name="arena")
    draft.mark("quest_passage", (11, 33), name="To the halls", ends_at="before the king's gate")
    draft.mark("quest_passage", (8, 8), name="Way home", ends_at="village landing", step="horn")
    for place in ((16, 32), *_around(x, y, 8, 150, 330)):
        draft.mark("quest_quiver", place)
    draft.mark("item", (15, 34), kind="potion")
    draft.finish(cliffs=False)
    look = {"ambient_light": 150, "view_radius": VIEW_RADIUS}
    return draft.export(tilesets, DARKNESS, None, name="Lair", **look)
