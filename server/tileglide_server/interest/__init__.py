"""What each player may know, as MAP deltas. Whatever is not sent from here, no cheat can find.

- `viewer`: one connection's cache and its MAP; `audience`: all the viewers of a region.
- `sight`: the tiles that can be seen from a tile; `tiles`: their content, as patches.
- `sightings`: which viewer sees which entity, for all at once; `records`: what each is told.
- `census` and `telling`: the same records, written for thousands at a time.
- `areas`, `pairs`, `runs` and `versions`: the arrays that those work with.
"""

__all__: list[str] = []
