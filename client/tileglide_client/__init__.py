"""The game's client, and the parts of it that other games can borrow.

`Glider` turns each tick's tile positions into smooth positions for each frame. These are public
too, as far as each one's `__all__` goes, and none of them needs pygame:

- `motion`: the timeline and the registry behind `Glider`;
- `input`: a timestamped buffer and a latch, which lose no press;
- `prediction`: rollback with input prediction;
- `bot` and `replica`: a player with no window, for this project's own server.

Everything else is private. docs/library.md has examples.
"""

from tileglide_client.motion import Glider, Pose

__all__ = ["Glider", "Pose"]
