"""Who the player of `play` or `join` logs in as: from the options, a link and the profile."""

import os
from dataclasses import replace
from typing import NamedTuple

from tileglide_client.address import Address, read_address
from tileglide_client.dialing import check_login_texts
from tileglide_client.game import GameOptions
from tileglide_client.keyring import Keyring
from tileglide_client.profile import Profile
from tileglide_protocol.messages import Login
from tileglide_tools.cli.client_options import PlayerOptions
from tileglide_tools.cli.terminal import warn
from tileglide_tools.errors import UsageError

_CREDENTIAL, _CREDENTIAL_SERVER = "TILEGLIDE_CREDENTIAL", "TILEGLIDE_CREDENTIAL_SERVER"


class Identity(NamedTuple):
    """Without a profile there is no keyring, and the player is a guest."""

    login: Login
    profile: Profile | None
    keyring: Keyring | None

    def game_options(self, player: PlayerOptions) -> GameOptions:
        """What the options say, or else the profile."""
        options = replace(player.game, name=self.login.name)
        if options.predict is None and self.profile:
            return replace(options, predict=self.profile.preferences.predict)
        return options


def identify(
    player: PlayerOptions, address: Address | None, link: dict[str, str], *, headless: bool
) -> Identity:
    """`address` is None for `play`. An option outranks the link's field. Raises UsageError."""
    profile = player.open_profile(headless=headless)
    keyring = Keyring(profile, address) if profile else None
    name = player.chosen.get("name") or link.get("name") or (keyring.name if keyring else None)
    login = Login(
        name or player.game.name,
        credential=player.credential or link.get("credential") or _credential_for(address),
        recovery_code=(player.recovery_code or link.get("recover", "")).strip(),
        room=(player.room or link.get("room", "")).strip(),
    )
    try:
        check_login_texts(login)
    except ValueError as error:
        raise UsageError(str(error)) from None
    if login.recovery_code and keyring is None:
        raise UsageError("a recovery code needs a profile to keep the hero in: give --profile FILE")
    return Identity(login, profile, keyring)


def _credential_for(address: Address | None) -> str:
    """The environment outlasts one command, so its secret goes only where it is meant to."""
    if not (credential := os.environ.get(_CREDENTIAL, "")):
        return ""
    if server := os.environ.get(_CREDENTIAL_SERVER):
        try:
            meant_for = read_address(server).canonical_url
        except ValueError as error:
            raise UsageError(f"{_CREDENTIAL_SERVER}: {error}") from None
        return credential if address and address.canonical_url == meant_for else ""
    if address is None or address.is_loopback:
        return credential
    advice = f"if it is for this server, set {_CREDENTIAL_SERVER}={address.canonical_url}"
    warn([f"{_CREDENTIAL} is not sent; {advice}"])
    return ""
