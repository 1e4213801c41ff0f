"""The arena's figures and sounds."""

from tileglide import SOUNDS as STOCK_SOUNDS
from tileglide import Figure, Frames, SheetLayout, Sound

_FOUR_FRAMES = SheetLayout(columns=4, idle=Frames(range(4)))


def _thing(name: str, glow: tuple[int, int, int, int] | None = None) -> Figure:
    return Figure.sheet(f"assets/{name}.png", _FOUR_FRAMES, foot=(24, 52), glow=glow)


BOMB, KEG, MARK, HEART = map(_thing, ("bomb", "keg", "warning", "heart"))
BLAST = _thing("blast", glow=(255, 150, 50, 110))
COLOURS = [Figure.stock(name) for name in ("hero", "hero_red", "hero_green", "hero_gold")]
_SOUND_NAMES = "lobby", "battle", "count", "go", "win", "fuse", "boom"
SOUNDS = STOCK_SOUNDS | {name: Sound(f"assets/{name}.wav") for name in _SOUND_NAMES}
