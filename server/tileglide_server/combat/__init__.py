"""The stock combat: creatures, three weapons and two conditions. It uses only the public rules.

    class Dungeon(Combat):
        map = "dungeon.tmj"
        kinds = [Kind("imp", figure="goblin", speed=0.85, damage=2)]

docs/combat.md is the reference. The names listed here are public.
"""

from tileglide_server.combat.combat import Combat
from tileglide_server.combat.kinds import ARROW, BOLT, FROST, Kind, Missile, Side
from tileglide_server.combat.sounds import SOUNDS

__all__ = ["ARROW", "BOLT", "FROST", "SOUNDS", "Combat", "Kind", "Missile", "Side"]
