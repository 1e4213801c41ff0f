"""The game's own figures and sounds, by name. `tools/art` makes the files."""

import json
from pathlib import Path
from typing import Any

from tileglide_server.combat import SOUNDS as COMBAT_SOUNDS
from tileglide_server.rules import Figure, Frames, SheetLayout, Sound

_FOLDER = Path(__file__).parent
_FACINGS = ("right", "down-right", "down", "down-left", "left", "up-left", "up", "up-right")


def _figure(entry: dict[str, Any]) -> Figure:
    """A sheet has its clips side by side, and a row for each facing."""
    clips, columns = {}, 0
    for name, clip in entry["clips"].items():
        clips[name] = Frames(range(columns, columns + clip["frames"]))
        columns += clip["frames"]
    rows = entry["clips"]["idle"]["facings"]
    layout = SheetLayout(columns, rows, _FACINGS[:rows], **clips)  # type: ignore[arg-type]
    file = _FOLDER / "figures" / f"{entry['name']}.png"
    return Figure.sheet(file, layout, foot=tuple(entry["foot"]), glow=entry.get("glow"))


_INDEX = json.loads((_FOLDER / "figures" / "index.json").read_bytes())
FIGURES = {entry["name"]: _figure(entry) for entry in _INDEX["figures"]}
SOUNDS = COMBAT_SOUNDS | {
    file.stem: Sound(file) for file in sorted((_FOLDER / "sounds").glob("*.wav"))
}
