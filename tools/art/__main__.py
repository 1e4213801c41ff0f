"""Remakes the bundled content in place."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path

from art.content import (
    FOLDER,
    File,
    arena_files,
    figure_files,
    quest_figure_files,
    quest_map_files,
    save,
    world_files,
)
from art.samples import crates_files, template_files
from art.sounds import combat_sounds, village_sounds

GAMES = FOLDER.parent / "games"
PARTS: dict[str, tuple[Callable[[], Mapping[str, File]], Path]] = {
    "world": (world_files, FOLDER),
    "figures": (figure_files, FOLDER),
    "sounds": (combat_sounds, FOLDER.parent / "combat" / "wav"),
    "village-maps": (quest_map_files, GAMES / "village" / "maps"),
    "village-figures": (quest_figure_files, GAMES / "village" / "figures"),
    "village-sounds": (village_sounds, GAMES / "village" / "sounds"),
    "arena": (arena_files, GAMES / "arena" / "assets"),
    "template": (template_files, GAMES / "template"),
    "crates": (crates_files, GAMES / "crates"),
}


def main() -> None:
    """Make every part, or the one that is named."""
    parser = argparse.ArgumentParser(prog="python -m art", description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="remake only this")
    chosen = parser.parse_args().part
    for part, (make, folder) in PARTS.items():
        if chosen in (None, part):
            files = make()
            save(files, folder)
            print(f"{part}: wrote {', '.join(files)}")


if __name__ == "__main__":
    main()
