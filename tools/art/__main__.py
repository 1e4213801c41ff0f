"""Remakes the bundled content in place."""

import argparse

from art.content import FOLDER, figure_files, save, world_files
from art.samples import crates_files, template_files

GAMES = FOLDER.parent / "games"
PARTS = {
    "world": (world_files, FOLDER),
    "figures": (figure_files, FOLDER),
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
