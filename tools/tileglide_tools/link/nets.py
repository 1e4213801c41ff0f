"""A NET: both directions of a network, and the one line of text that describes them.

    NET     = [BASE] {"," SETTING}      clean,loss=2%,up.latency=80
    BASE    = a name | a file
    SETTING = ["up." | "down."] KEY "=" VALUE | ("up" | "down") "=" BASE

Settings apply from left to right. Down is from the server to the client.
"""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tileglide_tools.link.conditions import Conditions, NetError, quoted
from tileglide_tools.link.delivery import Link
from tileglide_tools.link.recordings import read_recording
from tileglide_tools.link.settings import with_setting

_NAMED: Mapping[str, Conditions] = {
    "none": Conditions(),
    "clean": Conditions(latency_us=20_000, jitter_us=2_000),
    "jitter-50": Conditions(latency_us=20_000, jitter_us=50_000),
    "jitter-150": Conditions(latency_us=20_000, jitter_us=150_000),
    "50-150": Conditions(latency_us=50_000, jitter_us=100_000),
    # A laptop that leaves its channel now and then, to look for other access points.
    "wifi": Conditions(
        latency_us=15_000, tail_us=6_000, stall_us=300_000, stall_period_us=10_000_000
    ),
    # A cell's scheduler and its radio retries: usually quick, sometimes very slow.
    "mobile": Conditions(latency_us=35_000, jitter_us=15_000, tail_us=20_000),
    "lossy": Conditions(latency_us=30_000, jitter_us=10_000, loss=0.02),
}
NAMED_NETS: tuple[str, ...] = tuple(_NAMED)

_DIRECTIONS = ("down", "up")
# A comma or a space separates only where a setting follows, so a file's name may hold both.
_BEFORE_SETTING = re.compile(r"(?:^|[,\s])\s?(?=[A-Za-z][\w.-]{0,30}\s?=)")


@dataclass(frozen=True)
class Net:
    """A network between a server and a client."""

    name: str
    down: Conditions
    """From the server to the client."""
    up: Conditions
    """From the client to the server."""

    def links(self, seed: int = 0, connection: int = 0) -> tuple[Link, Link]:
        """A connection's down and up links. Each of them, on each connection, has its own luck."""
        return (
            Link(self.down, f"{seed} {connection} down"),
            Link(self.up, f"{seed} {connection} up"),
        )


def load_net(
    spec: str, current: Net | None = None, report: Callable[[str], None] = lambda _: None
) -> Net:
    """Read a NET, or raise `NetError`. One that has only settings changes `current`, if given.

    `report` gets a line about each file that is read, and any warning.
    """
    spec = spec.strip()
    if not spec.strip(", "):
        raise NetError(f"the network is empty: give a file or one of {', '.join(NAMED_NETS)}")
    # Unlike `Path.exists`, this never raises, however odd the name.
    is_path = os.path.exists(spec)  # noqa: PTH110
    base, *settings = [spec] if is_path else _BEFORE_SETTING.split(spec)
    base = base.strip(", ")
    settings = [setting.strip(", ") for setting in settings if setting]
    if base or current is None:
        name = ",".join(filter(None, [Path(base).name, *settings]))
        directions = dict.fromkeys(_DIRECTIONS, _load_base(base or "none", report))
    else:
        name = "custom"
        directions = {"down": current.down, "up": current.up}
    for setting in settings:
        _apply(setting, directions, report)
    return Net("".join(c if c.isprintable() else "?" for c in name), **directions)


def _apply(setting: str, directions: dict[str, Conditions], report: Callable[[str], None]) -> None:
    key, _, value = (part.strip() for part in setting.partition("="))
    key = key.lower()
    if key in _DIRECTIONS:
        directions[key] = _load_base(value, report)
        return
    prefix, _, rest = key.partition(".")
    key, chosen = (rest, (prefix,)) if prefix in _DIRECTIONS else (key, _DIRECTIONS)
    for direction in chosen:
        directions[direction] = with_setting(directions[direction], key, value)


def _load_base(base: str, report: Callable[[str], None]) -> Conditions:
    if base.lower() in _NAMED:
        return _NAMED[base.lower()]
    path = os.path.expanduser(base) if base.isprintable() else base  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110
        raise NetError(
            f"no network or file named {quoted(base)}: give a .delays file, a ping log, "
            f"settings such as latency=40,jitter=20, or one of {', '.join(NAMED_NETS)}"
        )
    return Conditions(recording=read_recording(Path(path), report))
