"""Finds or makes the hero that a login asks for, and settles which process is to play it."""

from functools import cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from tileglide_protocol.limits import MAX_NAME_BYTES
from tileglide_protocol.text import plain
from tileglide_server.rules.saved import Entrance
from tileglide_server.store import leases
from tileglide_server.store.directory import Directory, Process
from tileglide_server.store.errors import StoreError
from tileglide_server.store.records import (
    NOWHERE,
    Claim,
    Denied,
    GameSettings,
    Granted,
    Outcome,
    Redirect,
    SavedPlace,
    digest,
    folded,
    read_data,
)
from tileglide_server.store.schema import heroes, homes

_GUEST_MARK = " (guest)"
_BY_TOKEN = heroes.select().where(heroes.c.token == sa.bindparam("it")).with_for_update()
_BY_NAME = heroes.select().where(heroes.c.folded_name == sa.bindparam("it"))
_CHANGE = heroes.update().where(heroes.c.id == sa.bindparam("hero"))
_Hero = sa.Row[Any]


def marked_as_guest(name: str) -> str:
    """The name of a guest who asked for one that has, or may have, an owner."""
    return plain(name, MAX_NAME_BYTES - len(_GUEST_MARK)) + _GUEST_MARK


class Claims:
    """The claims of one transaction. Making one twice does no harm."""

    def __init__(
        self,
        connection: sa.Connection,
        settings: GameSettings,
        here: int,
        now: float,
        *,
        is_shared: bool,
    ) -> None:
        self._connection, self._terms = connection, settings
        self._here, self._now, self._is_shared = here, now, is_shared

    def settle(self, claim: Claim) -> Outcome:
        """Takes the hero for this process, reserves it for another, or says why not."""
        hero = self._by_token(claim.token)
        if hero is None and claim.account is not None:
            hero = self._by_name(claim)
            if hero is None:
                return Denied.NAME_TAKEN
        if hero is None and claim.names:
            name = claim.names[0]
            if self._connection.execute(_BY_NAME, {"it": folded(name)}).first():
                name = marked_as_guest(name)
            if not self._is_shared:
                return Granted(None, name, True, NOWHERE, {})
            hero = self._create(claim, name)
        return Denied.UNKNOWN_TOKEN if hero is None else self._assign(hero, claim)

    def adopt(self, region: str, epoch: int) -> int:
        """Makes a process a region's home unless it has one, and returns the home."""
        if region not in self._directory.homes:
            self._insert(homes.insert().values(region=region, owner=epoch))
            home = self._connection.scalar(sa.select(homes.c.owner).where(homes.c.region == region))
            self._directory.homes[region] = home or epoch
        return self._directory.homes[region]

    @cached_property
    def _directory(self) -> Directory:
        return leases.read_directory(self._connection, self._terms, self._here, self._now)

    def _by_token(self, token: bytes) -> _Hero | None:
        hero = self._connection.execute(_BY_TOKEN, {"it": digest(token)}).first()
        is_overdue = hero and hero.expected_until is not None and hero.expected_until <= self._now
        return None if is_overdue else hero

    def _by_name(self, claim: Claim) -> _Hero | None:
        for name in claim.names:
            find = _BY_NAME.params(it=folded(name))
            if (hero := self._connection.execute(find).first()) is None:
                return self._create(claim, name) or self._by_name(claim)
            if hero.account == claim.account:
                return self._connection.execute(find.with_for_update()).one()
        return None

    def _create(self, claim: Claim, name: str) -> _Hero | None:
        """None if another process has just taken the name."""
        self._insert(
            heroes.insert().values(
                name=name,
                folded_name=None if claim.account is None else folded(name),
                account=claim.account,
                token=digest(claim.token),
                expected_until=self._now + leases.EXPECTED_S,
                entrance=Entrance.LOGIN,
                data="{}",
                **NOWHERE._asdict(),
            )
        )
        return self._by_token(claim.token)

    def _insert(self, statement: sa.Insert) -> None:
        """Does nothing if another process was first."""
        try:
            with self._connection.begin_nested():
                self._connection.execute(statement)
        except IntegrityError:
            pass

    def _assign(self, hero: _Hero, claim: Claim) -> Outcome:
        try:
            data = read_data(hero.data)
        except StoreError:
            return Denied.DAMAGED
        is_played = hero.owner is not None and hero.expected_until is None
        if is_played and hero.owner != self._here:
            return self._send_to_owner(hero, claim)
        entrance = Entrance.LOGIN if claim.names else Entrance(hero.entrance)
        if self._is_shared and not is_played:
            if (chosen := self._choose(hero, claim)) is None:
                return Denied.NO_ROOM
            if chosen.epoch != self._here or claim.is_leaving:
                until = self._now + leases.EXPECTED_S
                self._change(
                    hero, claim, owner=chosen.epoch, expected_until=until, entrance=entrance
                )
                return Redirect(chosen.url)
        self._change(hero, claim, owner=self._here, expected_until=None, entrance=Entrance.RESUMED)
        place = SavedPlace(hero.map, hero.x, hero.y, hero.depth)
        return Granted(hero.id, hero.name, hero.account is None, place, data, entrance)

    def _send_to_owner(self, hero: _Hero, claim: Claim) -> Outcome:
        """Only its owner has a hero's newest state, so a second login takes it over there."""
        owner = self._directory.processes.get(hero.owner)
        if owner is None or not owner.is_responsive:
            return Denied.NOT_YET
        if not claim.can_follow:
            return Denied.UNKNOWN_TOKEN
        self._change(hero, claim)
        return Redirect(owner.url)

    def _choose(self, hero: _Hero, claim: Claim) -> Process | None:
        directory, region = self._directory, self._terms.region_of(hero.map)
        if reserved := directory.processes.get(hero.owner):
            reserved.heroes[region] -= 1
        chosen = directory.processes.get(self._here)
        if claim.can_follow and not (chosen and chosen is reserved and chosen.room):
            had_home = region in directory.homes
            chosen = directory.choose(region, self._terms.region_capacity)
            if chosen and not had_home and self.adopt(region, chosen.epoch) != chosen.epoch:
                chosen = directory.choose(region, self._terms.region_capacity)
        if chosen is None or not chosen.room:
            return None
        self.adopt(region, chosen.epoch)
        chosen.heroes[region] += 1
        return chosen

    def _change(self, hero: _Hero, claim: Claim, **columns: object) -> None:
        self._connection.execute(
            _CHANGE, {"hero": hero.id, "token": digest(claim.token), **columns}
        )
