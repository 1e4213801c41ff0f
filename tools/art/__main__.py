"""Remakes the bundled content in place."""

import argparse

from art.content import FOLDER, figure_files, save, world_files

PARTS = {"world": world_files, "figures": figure_files}


def main() -> None:
    """Make both parts, or the one that is named."""
    parser = argparse.ArgumentParser(prog="python -m art", description=__doc__)
    parser.add_argument("part", nargs="?", choices=PARTS, help="remake only this")
    chosen = parser.parse_args().part
    for part, make in PARTS.items():
        if chosen in (None, part):
            files = make()
            save(files, FOLDER)
            print(f"{part}: wrote {', '.join(files)}")


if __name__ == "__main__":
    main()
