"""Reads Tiled's files into a `Document`, with no guess at what they mean."""
