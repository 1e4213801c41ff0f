"""Which key and which name a player uses at an address.

Each address has a key of its own, so no server learns another's. All of loopback is one address,
because it is the player's own machine: a world there is reached by `play`, by `join` and through a
proxy, on a different port each time.
"""

from tileglide_client.address import Address, read_address
from tileglide_client.profile import Profile

# The profile's name for loopback.
OWN_MACHINE = "play"
# Each costs a login, and only a name that is taken makes a client try the next.
_MOST_KEYS = 8


class Keyring:
    """A profile's entries for one address, or for `play` with None. May raise ProfileError."""

    def __init__(self, profile: Profile, address: Address | None) -> None:
        self._profile = profile
        own_entry = OWN_MACHINE if address is None else address.canonical_url
        is_local = address is None or address.is_loopback
        self._entry = OWN_MACHINE if is_local else own_entry
        stored = profile.keys()
        # A profile may have a key for each port of loopback, and each of those may own heroes.
        entries = [own_entry, *filter(_is_loopback, stored), OWN_MACHINE] if is_local else []
        found = dict.fromkeys(stored[each] for each in entries if each in stored)
        self.keys = list(found)[:_MOST_KEYS] or [profile.key_for(self._entry)]
        """The first is the one to use. The others may own a name that is refused to it."""
        self.name = profile.name_at(self._entry)
        """The name that was last remembered here, if any."""

    def remember(self, name: str) -> None:
        """Makes this the name to use here from now on."""
        self._profile.remember_name(self._entry, name)


def _is_loopback(entry: str) -> bool:
    try:
        return "://" in entry and read_address(entry.replace("wss:", "ws:")).is_loopback
    except ValueError:
        return False
