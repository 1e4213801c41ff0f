"""What the stock combat sounds like. `tools/art` makes the files."""

from pathlib import Path

from tileglide_server.rules import Sound

SOUNDS = {file.stem: Sound(file) for file in sorted(Path(__file__).with_name("wav").glob("*.wav"))}
