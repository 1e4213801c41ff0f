"""Recovery codes and refusals, in the real window on a real server with a store."""

import asyncio
import contextlib
from threading import Event

import pygame
import pytest

from tests.support.hosting import PATIENCE_S
from tests.support.inn import inn
from tests.support.live import LOOPBACK, Client
from tests.support.table import tap, type_line
from tileglide_client.address import Address
from tileglide_client.app import account
from tileglide_client.app.loop import Loop
from tileglide_client.app.remote import RemoteGame
from tileglide_client.app.window import Window
from tileglide_client.assets import Assets
from tileglide_client.game import Game, GameOptions
from tileglide_protocol.messages import Login
from tileglide_protocol.standard_panels import texts_of
from tileglide_server import Host, HostOptions, Server
from tileglide_server.store import StoreKeeper, open_store

ANN, PHONE = b"a" * 32, b"p" * 32


@pytest.fixture
async def port(tmp_path):
    game = inn()
    with open_store(tmp_path / "world.sqlite", game) as store:
        server = Server(game, saved=store.saved, tick_duration_us=25_000)
        async with Host(server, HostOptions(port=0), StoreKeeper(store, server)) as host:
            yield host.port


class Player:
    """The window's loop, on a thread."""

    def __init__(self, port, login):
        self.game, self.assets, self.stop = Game(GameOptions()), Assets(), Event()
        address = Address(LOOPBACK, port)
        self.remote = RemoteGame(self.game, address, self.assets, str, login, is_attended=True)
        self.window = Window(self.game, self.assets, (568, 320), 1)
        self.devices = self.window.devices

    async def __aenter__(self):
        loop = Loop(self.remote, self.window, self.stop, fps=30)
        self.running = asyncio.create_task(asyncio.to_thread(loop.run))
        return self

    async def __aexit__(self, *_):
        self.stop.set()
        with contextlib.closing(self.window), contextlib.closing(self.remote):
            await self.running

    async def until(self, condition):
        async with asyncio.timeout(PATIENCE_S):
            while not condition():
                assert not self.running.done(), self.running.exception()
                await asyncio.sleep(0.02)

    @property
    def words(self):
        form = self.devices.forms.focused
        return [form.title, *(t for row in form.rows for t in texts_of(row))] if form else []

    @property
    def name(self):
        connection = self.game.connection
        return connection and connection.welcome and not self.words and connection.welcome.name

    async def type_into_row(self, downs, text):
        for _ in range(downs):
            tap(pygame.KSCAN_DOWN)
        await self.until(lambda: not pygame.event.peek() and self.devices.typed is not None)
        type_line(text)

    async def open_continue(self):
        for scancode in (pygame.KSCAN_ESCAPE, pygame.KSCAN_UP, pygame.KSCAN_UP, pygame.KSCAN_SPACE):
            tap(scancode)
        await self.until(lambda: self.words)


async def test_a_player_hears_of_the_code_and_it_brings_the_hero_to_another_device(
    port, monkeypatch
):
    monkeypatch.setattr(account, "_TIP_AFTER_US", 0)
    async with Player(port, Login("Ann", key=ANN)) as laptop:
        await laptop.until(lambda: "Continue on another device" in laptop.devices.note)
        await laptop.open_continue()
        await laptop.until(lambda: any("#recover=" in each for each in laptop.words))
        (link,) = (each for each in laptop.words if "#recover=" in each)
        assert link.startswith(f"http://{LOOPBACK}:{port}/") and link.split("=")[1] in laptop.words
        assert any("only on this computer" in each for each in laptop.words)

    async with Player(port, Login("Ann", key=PHONE)) as phone:
        await phone.until(lambda: "That name is taken" in phone.words)
        await phone.type_into_row(1, "WRONG")
        await phone.until(lambda: "That code did not work" in phone.words and phone.devices.typed)
        for _ in "WRONG":
            tap(pygame.KSCAN_BACKSPACE)
        type_line(link)
        await phone.until(lambda: phone.name == "Ann")


async def test_a_taken_name_can_be_changed_for_another(port):
    async with Client(port, "Ann", key=ANN) as owner:
        await owner.until(bool)
        async with Player(port, Login("Ann", key=PHONE)) as newcomer:
            await newcomer.until(lambda: "That name is taken" in newcomer.words)
            await newcomer.type_into_row(0, "Bea")
            await newcomer.until(lambda: newcomer.name == "Bea")


async def test_a_guest_is_told_why_there_is_no_code(port):
    async with Player(port, Login("Gus")) as guest:
        await guest.until(lambda: guest.remote.has_played)
        await guest.open_continue()
        assert any("guest" in each for each in guest.words)


async def test_a_hero_that_is_taken_elsewhere_is_explained_and_the_player_can_quit(port):
    async with Player(port, Login("Ann", key=ANN)) as first:
        await first.until(lambda: first.remote.has_played)
        async with Client(port, "Ann", key=ANN):
            await first.until(lambda: "Your hero is elsewhere" in first.words)
            await first.until(
                lambda: tap(pygame.KSCAN_2) or first.game.controls.menu.quit_requested
            )
