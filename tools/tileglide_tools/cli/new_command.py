"""`tileglide new`: a small game to start from."""

import shlex
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Annotated

import typer

from tileglide_server.content import bundled_maps
from tileglide_server.games import bundled_games, write_template
from tileglide_tools.lab import SCENES


def new_command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder that is new or empty.")],
) -> None:
    """Write a small game that works: rules, a map, a sprite sheet and a test."""
    write_template(folder)
    (folder / "game.id").write_text(f"{uuid.uuid4().hex}\n")  # by which it finds its saves
    # A bare name means the bundled game or scene, if there is one.
    is_taken = str(folder) in {*bundled_games(), *bundled_maps(), *SCENES}
    words = [f"./{folder}" if is_taken else str(folder)]
    name = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    print(f"Wrote a game to {folder}. Its rules are in {folder / 'rules.py'}.")
    print(f"  Play it as you edit:  tileglide play {name} --watch")
    print(f"  Test it:              pytest {name}")
