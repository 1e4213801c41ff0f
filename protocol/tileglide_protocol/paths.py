"""Moved to `tileglide_paths`."""

from tileglide_paths import Path, find_path

__all__ = ["Path", "find_path"]
