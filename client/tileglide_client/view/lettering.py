"""Moved to `text.lettering`."""

from tileglide_client.view.text.lettering import Lettering

__all__ = ["Lettering"]
