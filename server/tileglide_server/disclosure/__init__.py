"""What each player may know, as MAP deltas. Whatever is not sent from here, no cheat can find.

- `sight`: the tiles that can be seen from a tile; `tiles`: their content, as patches.
- `sightings`: which viewer sees which entity, for all at once; `records`: what each is told.
- `shortcuts`: the commonest records, made faster.
- `viewer`: one connection's cache and its MAP; `audience`: all the viewers of a region.
"""

__all__: list[str] = []
