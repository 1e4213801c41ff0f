"""Real `tileglide serve` processes, and bots that stay with the world through their failures."""

import asyncio
import contextlib
import hashlib
import subprocess
import sys
import time

from tileglide_client.bot import join

# Only a failing test ever waits this long.
PATIENCE_S = 90


def key_of(name):
    return hashlib.sha256(name.encode()).digest()


async def until(condition, every_s=0.02):
    """Asks again and again: what it waits for happens in another process or thread."""
    async with asyncio.timeout(PATIENCE_S):
        while not (found := condition()):
            await asyncio.sleep(every_s)
    return found


async def play(bot, condition):
    """Plays on until a condition holds."""
    async with asyncio.timeout(PATIENCE_S):
        async for _ in bot.ticks():
            if condition():
                break


class Serve:
    """One `tileglide serve`, which can be started again on the same port."""

    def __init__(self, log, *words, port=0):
        self.log, self.port, self._words = log, port, [str(word) for word in words]
        self.process = None

    async def start(self):
        command = [sys.executable, "-m", "tileglide_tools", "serve", *self._words]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*command, "--port", str(self.port)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self.url = await self.listening()
        self.port = int(self.url.rpartition(":")[2])
        return self

    async def listening(self):
        line = await asyncio.to_thread(self.process.stdout.readline)
        assert line.startswith("listening on "), self.log.read_text()
        return line.split()[-1]

    async def stop(self):
        """Asks it to stop, and returns its exit status."""
        self.process.stdin.write("quit\n")
        self.process.stdin.flush()
        return await self.ended()

    async def ended(self):
        await asyncio.to_thread(self.process.communicate, timeout=PATIENCE_S)
        return self.process.returncode

    def kill(self):
        if self.process and self.process.returncode is None:
            self.process.kill()
            self.process.communicate()


class Regular:
    """A player who comes back after every loss, as the real clients do."""

    SILENCE_S = 5

    def __init__(self, name, url, act):
        self.name, self.ticks, self.longest_gap_s = name, 0, 0.0
        self._urls, self._act, self._token = [url], act, b""
        self.process = self._heard = None

    async def run(self):
        while True:
            with contextlib.suppress(ConnectionError, TimeoutError):
                await self._visit(self._urls[0])
            await asyncio.sleep(0.1)

    async def _visit(self, url):
        loop, bot = asyncio.get_running_loop(), None
        try:
            async with (
                asyncio.timeout(self.SILENCE_S + 3) as silence,
                join(url, self.name, key=key_of(self.name), token=self._token) as bot,
            ):
                async for _ in bot.ticks():
                    silence.reschedule(loop.time() + self.SILENCE_S)
                    self.process = int(bot.hud["process"])
                    self._urls = list(dict.fromkeys([*bot.addresses, *self._urls]))
                    self._note_tick()
                    self._act(bot)
        finally:
            url, self._token = (bot.url, bot.token) if bot else (url, self._token)
            self._urls = [each for each in self._urls if each.rstrip("/") != url.rstrip("/")]
            self._urls.append(url)

    def _note_tick(self):
        now = time.monotonic()
        self.longest_gap_s = max(self.longest_gap_s, now - (self._heard or now))
        self.ticks, self._heard = self.ticks + 1, now
