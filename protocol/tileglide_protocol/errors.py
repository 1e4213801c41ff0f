"""The one error that bad bytes cause."""


class ProtocolError(Exception):
    """The peer sent something truncated, trailing, oversized, out of range or contradictory."""

    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.field = field
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.field}: {self.reason}"
