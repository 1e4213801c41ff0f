"""Keeps a peer's text from acting on a terminal, a log or the text around it."""

import re

# Control characters, line and paragraph separators, bidirectional overrides, lone surrogates.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str, max_bytes: int) -> str:
    """Any text made fit for the wire: unsafe characters replaced, and cut to a size."""
    return UNSAFE.sub("?", text).encode()[:max_bytes].decode(errors="ignore")
