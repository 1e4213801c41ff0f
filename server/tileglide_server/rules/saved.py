"""The data that a game keeps between sessions."""

import json
from collections.abc import Iterator, MutableMapping
from typing import Any

MAX_SAVED_BYTES = 256 * 2**10


class SavedData(MutableMapping[str, Any]):
    """A dict of JSON values, which refuses anything else as it is put in."""

    def __init__(self, values: dict[str, Any] | None = None) -> None:
        self._values = {} if values is None else values

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __setitem__(self, key: str, value: Any) -> None:
        if not isinstance(key, str):
            raise TypeError(f"a key of saved data is {key!r}, not a text")
        try:
            text = json.dumps(value, allow_nan=False)
        except (TypeError, ValueError, RecursionError) as error:
            raise TypeError(f"saved[{key!r}] must be JSON: {error}") from None
        if json.loads(text) != value:
            raise TypeError(f"saved[{key!r}] would come back changed: use lists, and texts as keys")
        if len(text) > MAX_SAVED_BYTES:
            raise ValueError(
                f"saved[{key!r}] has {len(text)} bytes, and may have {MAX_SAVED_BYTES}"
            )
        self._values[key] = value

    def __delitem__(self, key: str) -> None:
        del self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(self._values)
