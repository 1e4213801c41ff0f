"""The bytes of a record's traits, worked out from the table in `look`.

Traits come in the order of their tags, and a new trait gets a higher tag than all before it. So a
reader that meets a tag which it does not know has read all that it can, and skips the rest.
"""

from collections.abc import Mapping
from enum import IntEnum
from itertools import pairwise
from operator import itemgetter
from typing import Any, get_args, get_origin

import construct as c

from tileglide_protocol.look import BADGE_SIDE, TRAIT_HINTS, Badge, Trait, Traits
from tileglide_protocol.manifest import Colour
from tileglide_protocol.wire.fields import (
    U8,
    U16,
    U32,
    Converted,
    Layout,
    Listed,
    Recurring,
    Repeated,
    Shaped,
    Tagged,
    choice,
    text,
    within,
)
from tileglide_protocol.wire.manifest_layout import COLOUR

# Few entities differ in their traits, so the answers are worth keeping.
TRAITS_KEPT = 8192

_STRUCTURES = {Colour: COLOUR, Badge: Shaped(Badge, colour=COLOUR, rows=c.Bytes(BADGE_SIDE))}


def _value(kind: Any, trait: Trait) -> Layout:
    if get_origin(kind) is tuple:
        return Listed(within(U8, 0, trait.most), _value(get_args(kind)[0], Trait(trait.tag)))
    if kind is int:
        number = U8 if trait.most <= 0xFF else U16 if trait.most <= 0xFFFF else U32
        return within(number, trait.least, trait.most)
    if kind is str:
        return text(trait.most)
    return choice(kind) if issubclass(kind, IntEnum) else _STRUCTURES[kind]


def _named(name: str, value: Layout) -> tuple[str, Layout]:
    return name, name / Converted(value, lambda it: (name, it), itemgetter(1))


def traits_layout(hints: Mapping[str, Any]) -> Layout:
    """A length, and then any of the traits of a table, each as its tag and its value."""
    tags: dict[str, int] = {name: get_args(hint)[1].tag for name, hint in hints.items()}

    def gather(pairs: tuple[tuple[str, Any], ...]) -> Traits:
        known = [pair for pair in pairs if pair[0] in tags]
        if any(tags[a] >= tags[b] for (a, _), (b, _) in pairwise(known)):
            raise ValueError("tags are not in ascending order")
        return Traits(dict(known))

    def scatter(traits: Traits) -> list[tuple[str, Any]]:
        return sorted(traits.items(), key=lambda pair: tags[pair[0]])

    known = {tags[name]: _named(name, _value(*get_args(hint))) for name, hint in hints.items()}
    later = {tag: _named(f"_{tag}", c.GreedyBytes) for tag in range(max(known) + 1, 0x100)}
    pairs = Repeated(Tagged(known | later, itemgetter(0)), len(known) + 1)
    return c.Prefixed(U8, Recurring(Converted(pairs, gather, scatter), TRAITS_KEPT))


TRAITS = traits_layout(TRAIT_HINTS)
