"""The `tileglide` command: the game's launchers, the proxy, the lab, bots and recordings.

Its commands, flags and file formats are public. No Python name in this package is.
"""

__all__: list[str] = []
