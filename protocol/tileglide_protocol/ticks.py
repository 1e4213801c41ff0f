"""Arithmetic on the wire's u32 counters, which wrap."""

_RANGE = 2**32


def wrap(count: int) -> int:
    """The u32 that stands for an unbounded count."""
    return count % _RANGE


def difference(later: int, earlier: int) -> int:
    """How far `later` is ahead of `earlier`, the short way round; negative if it is behind."""
    return (later - earlier + _RANGE // 2) % _RANGE - _RANGE // 2
