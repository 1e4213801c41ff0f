"""What both ends agree on: the messages, their bytes, the step rule and the limits.

The names listed here are public. The modules behind them may change; the bytes, which
docs/protocol.md describes, change only with `VERSION`.
"""

from tileglide_protocol.commands import InputFlag
from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.grid import Direction, Tile
from tileglide_protocol.limits import VERSION

__all__ = ["VERSION", "Direction", "InputFlag", "ProtocolError", "Tile"]
