"""Interest management: what each player may know. What is not sent from here, no cheat can find.

A *viewer* is one connection. Its *baseline* is what it has been sent, and each tick's MAP is the
*delta* from that to what it can see now.

| Module | Job |
|---|---|
| `viewer` | One connection's MAP |
| `region_interest` | The order of a tick, for all the viewers of a region |
| `scenery` | The arrays that all copies of a map share |
| `sight` | The tiles that can be seen from a tile, or from a camera |
| `visibility` | Which viewer sees which entity |
| `entity_delta` | Baselines of entities |
| `records`, `quiet` | The records that update any one entity, and the usual ones in bulk |
| `tile_delta`, `patches`, `areas` | Baselines of tiles, and the patches that update them |
| `cues` | Who hears which speech and sound |
| `screen_delta` | Panels, the view, chat and the like |

A loop over each viewer's tiles and entities would cost more than all the rest of a tick. So numpy
compares baselines for a whole region at once, and viewers share the bytes that they have in common.
"""

__all__: list[str] = []
