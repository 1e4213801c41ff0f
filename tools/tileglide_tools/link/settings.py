"""The settings of a NET, such as `latency=40` or `stall=300/5s`, read and written.

One table says how each setting changes a direction's conditions. The lab, the game, the proxy's
flags and its live changes all come through it.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from decimal import Decimal

from tileglide_tools.link.conditions import (
    DEFAULT_SLOT_US,
    MAX_DELAY_US,
    Conditions,
    NetError,
    quoted,
)

# Stalls may be rare, and a cut may come late, but a day is enough for any test.
MAX_PERIOD_US = 86_400_000_000
# Beyond this TCP delivers nothing, and a retransmission delay no longer describes it.
MAX_LOSS = Decimal("0.9")
# Below this a single segment takes over ten seconds.
MIN_BITS_PER_SECOND = 1000

_MICROSECONDS = {"": 1000, "ms": 1000, "s": 10**6, "min": 60 * 10**6}
_BITS = {"bit": 1, "kbit": 10**3, "mbit": 10**6, "gbit": 10**9}
_QUANTITY = re.compile(r"([0-9]{1,15}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})\s*([a-z%]*)")
_OFF = ("0", "off", "none")


def _quantity(text: str, units: Mapping[str, int | Decimal], expected: str) -> Decimal:
    text = text.strip().lower()
    if text in _OFF:
        return Decimal(0)
    match = _QUANTITY.fullmatch(text)
    if not match or match[2] not in units:
        raise NetError(f"expected {expected}")
    return Decimal(match[1]) * units[match[2]]


def read_duration_us(text: str, limit_us: int = MAX_DELAY_US) -> int:
    """Read `40`, `40ms`, `1.5s` or `2min`. A bare number is milliseconds."""
    duration_us = math.ceil(_quantity(text, _MICROSECONDS, "a time such as 40, 40ms or 1.5s"))
    if duration_us > limit_us:
        raise NetError(f"the most is {limit_us // 10**6} s")
    return duration_us


def _with_stall(conditions: Conditions, text: str) -> Conditions:
    length, slash, period = text.partition("/")
    stall_us = read_duration_us(length)
    if not stall_us:
        return replace(conditions, stall_us=0, stall_period_us=0)
    if not slash:
        raise NetError("expected a length and a period, such as 300/5s")
    period_us = read_duration_us(period, MAX_PERIOD_US)
    if period_us <= stall_us:
        raise NetError("the period must be longer than the stall, as in 300/5s")
    return replace(conditions, stall_us=stall_us, stall_period_us=period_us)


def _with_loss(conditions: Conditions, text: str) -> Conditions:
    loss = _quantity(text, {"%": Decimal("0.01")}, "a percentage such as 2%")
    if loss > MAX_LOSS:
        raise NetError(f"the most is {MAX_LOSS:.0%}")
    return replace(conditions, loss=float(loss))


def _with_rate(conditions: Conditions, text: str) -> Conditions:
    rate = _quantity(text, _BITS, "a bandwidth in bits, such as 64kbit or 2mbit")
    if 0 < rate < MIN_BITS_PER_SECOND:
        raise NetError("the least is 1kbit")
    return replace(conditions, bits_per_second=int(rate))


def _with_slot(conditions: Conditions, text: str) -> Conditions:
    slot_us = read_duration_us(text)
    if not slot_us:
        raise NetError("expected a time above zero")
    return replace(conditions, slot_us=slot_us)


SETTINGS: Mapping[str, Callable[[Conditions, str], Conditions]] = {
    "latency": lambda conditions, text: replace(conditions, latency_us=read_duration_us(text)),
    "jitter": lambda conditions, text: replace(conditions, jitter_us=read_duration_us(text)),
    "tail": lambda conditions, text: replace(conditions, tail_us=read_duration_us(text)),
    "stall": _with_stall,
    "loss": _with_loss,
    "rate": _with_rate,
    "slot": _with_slot,
}


def with_setting(conditions: Conditions, key: str, value: str) -> Conditions:
    """The same conditions, but for one setting."""
    if key not in SETTINGS:
        raise NetError(f"unknown setting {quoted(key)}: the settings are {', '.join(SETTINGS)}")
    try:
        return SETTINGS[key](conditions, value)
    except NetError as error:
        raise NetError(f"bad {key} {quoted(value)}: {error}") from None


def describe(conditions: Conditions) -> str:
    """The conditions in the words of the settings."""
    recording = conditions.recording
    words = {
        f"{len(recording)} recorded delays ({recording.count(None)} lost)": recording,
        f"slot={_ms(conditions.slot_us)}": conditions.slot_us != DEFAULT_SLOT_US,
        f"latency={_ms(conditions.latency_us)}": conditions.latency_us,
        f"jitter={_ms(conditions.jitter_us)}": conditions.jitter_us,
        f"tail={_ms(conditions.tail_us)}": conditions.tail_us,
        f"stall={_ms(conditions.stall_us)}/{_ms(conditions.stall_period_us)}": conditions.stall_us,
        f"loss={conditions.loss * 100:g}%": conditions.loss,
        f"rate={Decimal(conditions.bits_per_second) / 1000}kbit": conditions.bits_per_second,
    }
    return ",".join(word for word, applies in words.items() if applies) or "none"


def _ms(duration_us: int) -> str:
    return f"{Decimal(duration_us) / 1000}ms"
