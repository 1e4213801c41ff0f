"""The one place where the bytes of a user's file become text.

Detectors that weigh letters, such as chardet, misread files that are mostly numbers. The standard
library goes by the byte-order mark and the first zero bytes instead, which never misleads.
"""

from json import detect_encoding


def decode_text(content: bytes, code_page: str = "cp1252") -> str:
    """Reads UTF-8, UTF-16 or UTF-32, and anything else in a code page."""
    encoding = detect_encoding(content)
    try:
        return content.decode(encoding, "strict" if encoding == "utf-8" else "replace")
    except UnicodeDecodeError:
        return content.decode(code_page, "replace")
