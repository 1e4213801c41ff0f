"""The game's rules, on integer tiles. Nothing here knows of connections, bytes or real time.

- `plan`: a world before anything moves; `ground` and `light`: its tiles in play.
- `kinds`: what there can be; `entity`: one of them; `region`: who is where.
- `player`, `walk` and `arms`: commands become a hero's steps and attacks.
- `creatures`, `projectiles` and `combat`: everything else that acts.
- `world`: the order in which they take their turns.
"""

__all__: list[str] = []
