"""The engine: tiles, entities, steps and time. It knows no game, connection or clock.

- `plan`: a world before anything moves. `ground`, `lines` and `light`: its tiles in play.
- `body`: one entity. `region`: who is where. `triggers`: what a game has asked to hear of.
- `movers` and `flight`: entities that move by themselves. `calendar`: what is due later.
- `player`: a hero's turn, made of `command_queue`, `walk`, `clicks` and `contacts`.
- `screen` and `chat`: what a player is shown beside the world.
- `engine`: the order of a tick. It reports to a game through `events`.
"""

__all__: list[str] = []
