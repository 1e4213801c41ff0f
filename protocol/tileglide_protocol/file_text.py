"""The one place where the bytes of a user's file become text."""

from json import detect_encoding


def decode_text(content: bytes) -> str:
    """Reads UTF-8, UTF-16 or UTF-32. A byte that fits none of them becomes U+FFFD."""
    return content.decode(detect_encoding(content), "replace")
