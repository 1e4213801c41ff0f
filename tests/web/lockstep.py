"""The real page and a real server, on one virtual clock that runs as fast as they can."""

import contextlib
import json

from tileglide_server import Host, HostOptions, Server, load_game

# It stands in for the page's clock and its socket. Touches, layout and drawing stay the browser's.
_STAND_INS = """
    globalThis.lockstep = { nowUs: 0, sent: [] };
    performance.now = () => lockstep.nowUs / 1000;
    Object.defineProperty(Event.prototype, "timeStamp", { get: performance.now });
    globalThis.requestAnimationFrame = (run) => { lockstep.runFrame = run; };
    globalThis.Worker = class {
        postMessage({ attempt, url, data }) {
            if (url) lockstep.report = (news) => this.onmessage({ data: { attempt, ...news } });
            if (data) lockstep.sent.push([lockstep.nowUs, [...data]]);
        }
    };"""
_SEND = """(argument.forEach((nowUs) => { lockstep.nowUs = nowUs; remote.flush(); }),
    lockstep.sent.splice(0))"""
_SHOW = """argument.forEach(([atUs, hex]) => lockstep.report({
        data: Uint8Array.from(hex.match(/../g), (pair) => Number.parseInt(pair, 16)).buffer,
        epochMs: performance.timeOrigin + atUs / 1000,
    })), lockstep.runFrame(performance.now())"""
_FLUSHES_A_TICK = 8


class Lockstep:
    def __init__(self, visitor, server):
        self.visitor, self.server, self.now_us = visitor, server, 0
        self._session = server.connect(0)

    async def run(self, ticks, then="null"):
        """Plays some ticks, draws one frame, and returns the value of some JavaScript."""
        server, tick_us = self.server, self.server.tick_duration_us
        step_us, end_us = tick_us // _FLUSHES_A_TICK, self.now_us + ticks * tick_us
        sent = await self._ask(_SEND, list(range(self.now_us, end_us + 1, step_us)))
        arrivals = []
        while self.now_us < end_us:
            self.now_us += tick_us
            while sent and sent[0][0] <= self.now_us:
                at_us, data = sent.pop(0)
                server.receive(self._session, bytes(data), at_us)
            server.step(self.now_us)
            arrivals += [(self.now_us, data.hex()) for _, data in server.outgoing()]
        return await self._ask(f"({_SHOW}, {then})", arrivals)

    async def _ask(self, expression, argument):
        """As `Visitor.ask`, at a fraction of the cost: Playwright is slow with nested values."""
        source = f"""import("./web/app/main.js").then(({{ view, remote }}) =>
            JSON.stringify(((argument) => {expression})({json.dumps(argument)})))"""
        asked = {"expression": source, "awaitPromise": True}
        answer = await self.visitor.devtools.send("Runtime.evaluate", asked)
        assert "exceptionDetails" not in answer, answer["result"]
        return json.loads(answer["result"]["value"])


@contextlib.asynccontextmanager
async def in_lockstep(visitor, game, name="ada"):
    """The page comes from a second server of the same game, which nobody plays on."""
    await visitor.page.add_init_script(_STAND_INS)
    async with Host(Server(load_game(game)), HostOptions(port=0)) as host:
        await visitor.page.goto(f"{host.page_urls[0]}#name={name}")
        lockstep = Lockstep(visitor, Server(load_game(game), seed=1))
        await visitor.ask("lockstep.report({ isOpen: true })")
        await lockstep.run(2)
        await visitor.page.wait_for_load_state("networkidle")
        while await visitor.page.is_visible("#gate"):
            await lockstep.run(1)
        yield lockstep
