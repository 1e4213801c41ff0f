"""The roster of figures, and the atlas that holds every frame of every clip in each facing."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from art import bipeds, creatures
from art.palette import CLEAR, INK, Pixels, Ramp, ramp_of
from art.poses import CLIPS, Posture
from art.raycast import ISOMETRIC_DEGREES, Exposure, Viewport, lens
from art.solids import Model

ATLAS_WIDTH = 2048
# Lower than the map's angle, so that faces show under hair and hats.
PORTRAIT_DEGREES = 22

WALKER = ("idle", "walk", "fallen")
FIGHTER = ("idle", "walk", "strike", "fallen")
ARCHER = ("idle", "walk", "throw", "fallen")
PLAYER = tuple(CLIPS)
THING = ("idle",)


class Role(NamedTuple):
    """How to draw one figure."""

    model: Callable[[Posture], Model]
    clips: tuple[str, ...]
    frames_per_tile: int = 4
    glow: tuple[int, int, int, int] | None = None
    facings: int = 8
    pitch: float = PORTRAIT_DEGREES
    frame: Viewport = Viewport(64, 60, 32, 44)
    bare: "Role | None" = None
    """If it is given, only what the model wears over this figure is drawn, as a layer."""


ROSTER = {
    "hero": Role(bipeds.hero(Ramp.BLUE, Ramp.RED, Ramp.WOOD), PLAYER),
    "hero_red": Role(bipeds.hero(Ramp.RED, Ramp.PLASTER, Ramp.TIMBER), PLAYER),
    "hero_green": Role(bipeds.hero(Ramp.GREEN, Ramp.GOLD, Ramp.CLAY), PLAYER),
    "hero_gold": Role(bipeds.hero(Ramp.GOLD, Ramp.VIOLET, Ramp.STEEL), PLAYER),
    "villager": Role(bipeds.VILLAGER, WALKER, 8),
    "guard": Role(bipeds.GUARD, ARCHER),
    "runner": Role(bipeds.RUNNER, WALKER),
    "goblin": Role(bipeds.GOBLIN, FIGHTER),
    "skeleton": Role(bipeds.SKELETON, ARCHER),
    "shaman": Role(bipeds.SHAMAN, ("idle", "walk", "cast", "fallen")),
    "giant": Role(bipeds.GIANT, FIGHTER, frame=Viewport(128, 112, 64, 84)),
    "wolf": Role(creatures.wolf, FIGHTER),
    "ghost": Role(creatures.ghost, FIGHTER, glow=(130, 210, 255, 70)),
    "slime": Role(creatures.slime, FIGHTER, 8),
    "hare": Role(creatures.hare, WALKER),
    "snail": Role(creatures.snail, WALKER, 16),
    "dummy": Role(bipeds.dummy, ("idle", "fallen")),
    "arrow": Role(creatures.arrow, THING, pitch=ISOMETRIC_DEGREES),
    "bolt": Role(creatures.bolt, THING, glow=(255, 150, 50, 150), pitch=ISOMETRIC_DEGREES),
    "frost": Role(creatures.frost, THING, glow=(110, 200, 255, 150), pitch=ISOMETRIC_DEGREES),
    "spent_arrow": Role(creatures.spent_arrow, THING, facings=1),
    "potion": Role(creatures.potion, THING, glow=(255, 215, 90, 80), facings=1),
}


def film(role: Role, clip: str) -> Pixels:
    """A clip, indexed [facing, frame, y, x]. One that never changes has a single frame."""
    models = [role.model(pose) for pose in CLIPS[clip]]
    views = [lens(45 * facing, role.pitch) for facing in range(role.facings)]
    cells = np.array(
        [[Exposure(m, view, role.frame).develop(inked=True) for m in models] for view in views]
    )
    if role.bare:
        # The bare figure has none of a garment's colours, so a change in its own is only shading.
        bare = film(role.bare, clip)
        cells[(cells == bare) | np.isin(ramp_of(cells), ramp_of(bare[bare > INK]))] = CLEAR
    return cells[:, :1] if (cells == cells[:, :1]).all() else cells


def draw_figure(name: str, roster: Mapping[str, Role] = ROSTER) -> tuple[Pixels, dict[str, Any]]:
    """A figure's clips side by side, and its entry in figures.json as if it lay at (0, 0)."""
    role = roster[name]
    films = [film(role, clip) for clip in role.clips]
    cells = np.concatenate(films, axis=1)
    ys, xs = np.nonzero(cells.any(axis=(0, 1)))
    left, top = int(xs.min()), int(ys.min())
    cells = cells[:, :, top : max(ys.max(), role.frame.origin_y) + 1, left : xs.max() + 1]
    facings, _, height, width = cells.shape
    clips, column = {}, 0
    for clip, cells_of_clip in zip(role.clips, films, strict=True):
        first = [column * width, 0, width, height]
        clips[clip] = {"first": first, "frames": cells_of_clip.shape[1], "facings": facings}
        column += cells_of_clip.shape[1]
    crown = int(np.nonzero(films[0].any(axis=(0, 1, 3)))[0].min())
    entry = {
        "name": name,
        "foot": [role.frame.origin_x - left, role.frame.origin_y - top],
        "stature_px": role.frame.origin_y - crown,
        "frames_per_tile": role.frames_per_tile,
        **({"glow": list(role.glow)} if role.glow else {}),
        "clips": clips,
    }
    return cells.transpose(0, 2, 1, 3).reshape(facings * height, -1), entry


def draw_atlas() -> tuple[Pixels, dict[str, Any]]:
    """figures.png and figures.json. The figures lie on shelves, tallest first."""
    drawn = [draw_figure(name) for name in ROSTER]
    width = max(ATLAS_WIDTH, *(block.shape[1] for block, _ in drawn))
    atlas = np.zeros((0, width), dtype=np.uint8)
    shelves: dict[int, int] = {}  # from each shelf's top to the width used
    for block, entry in sorted(drawn, key=lambda figure: -len(figure[0])):
        rows, columns = block.shape
        y = next((top for top, used in shelves.items() if used + columns <= width), len(atlas))
        if y == len(atlas):
            atlas = np.pad(atlas, ((0, rows), (0, 0)))
        x = shelves.get(y, 0)
        shelves[y] = x + columns
        atlas[y : y + rows, x : x + columns] = block
        for clip in entry["clips"].values():
            clip["first"][0] += x
            clip["first"][1] += y
    return atlas, {"version": 1, "image": "figures.png", "figures": [entry for _, entry in drawn]}
