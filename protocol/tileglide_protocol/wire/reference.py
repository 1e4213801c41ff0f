"""Parses and builds with construct, which defines the format, and names the field at fault."""

from typing import Any

import construct as c

from tileglide_protocol.errors import ProtocolError
from tileglide_protocol.wire.fields import Layout


def parse(layout: Layout, data: bytes, **context: Any) -> Any:
    """The value that some bytes hold."""
    try:
        return layout.parse(data, **context)
    except c.StreamError as fault:
        raise ProtocolError(_field(fault), "truncated") from None
    except c.TerminatedError as fault:
        raise ProtocolError(_field(fault), "trailing bytes") from None
    except c.ConstructError as fault:
        raise ProtocolError(_field(fault), _reason(fault)) from None


def build(layout: Layout, value: Any) -> bytes:
    """The bytes of a value. One that `parse` would refuse is refused here too."""
    try:
        return layout.build(value)
    except (c.FormatFieldError, c.IntegerError) as fault:
        raise ProtocolError(_field(fault), "the number does not fit its field") from None
    except c.ConstructError as fault:
        raise ProtocolError(_field(fault), _reason(fault)) from None


def _field(fault: c.ConstructError) -> str:
    steps = (fault.path or "").split(" -> ")[1:]
    names = [step for step in steps if not step.startswith("_")]
    return ".".join(names) or "message"


def _reason(fault: c.ConstructError) -> str:
    return str(fault).splitlines()[-1]
