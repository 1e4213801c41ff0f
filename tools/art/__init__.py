"""The generator of the bundled art and maps. Run `python -m art` in tools/.

Things are modelled as small convex solids, ray-cast at the isometric angle and shaded with the
ramps of one palette. Nothing here is imported by the game, so it has no public names.
"""

__all__: list[str] = []
