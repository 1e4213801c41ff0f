"""The four stock conditions, and the general traits of a look that show them."""

from enum import IntFlag
from typing import Any

from tileglide_protocol.look import Badge
from tileglide_protocol.manifest import CLEAR, ClipKind, Colour
from tileglide_server.world import Player


class Status(IntFlag):
    """Conditions that players see on an entity."""

    SLOWED = 0x01
    HASTED = 0x02
    CHARGING = 0x04
    FALLEN = 0x08


_ICE, _GREEN, _GOLD = Colour(124, 212, 240), Colour(98, 204, 112), Colour(252, 216, 80)
_SNOWFLAKE = "...xx... .x.xx.x. ..xxxx.. xxx..xxx xxx..xxx ..xxxx.. .x.xx.x. ...xx..."
_CHEVRONS = "........ xx..xx.. .xx..xx. ..xx..xx ..xx..xx .xx..xx. xx..xx.. ........"
_WARNING = "..xxxx.. ..xxxx.. ..xxxx.. ...xx... ...xx... ........ ...xx... ...xx..."
_BADGES = {
    Status.SLOWED: Badge.drawn(_ICE, *_SNOWFLAKE.split()),
    Status.HASTED: Badge.drawn(_GREEN, *_CHEVRONS.split()),
    Status.CHARGING: Badge.drawn(_GOLD, *_WARNING.split()),
}


def traits_of(status: Status) -> dict[str, Any]:
    """The value of each trait that a status decides."""
    return {
        "badges": tuple(badge for flag, badge in _BADGES.items() if flag in status),
        "aura": _GOLD if Status.CHARGING in status else CLEAR,
        "pose": ClipKind.FALLEN if Status.FALLEN in status else ClipKind.IDLE,
    }


def thaw(player: Player) -> None:
    """Frees a hero that the game may have lost the chance to free. A fallen one must rise first."""
    if player.hero.look.pose is not ClipKind.FALLEN:
        player.is_frozen = False
