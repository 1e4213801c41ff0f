"""Measure the host's tail probe on a real kernel link, between two network namespaces.

    cd tools && sudo python -m benchmarks.clocks.tail_loss [--loss PERCENT] [--clients N]

It needs Linux, and Debian's iproute2, vde-switch and vde-wirefilter. Two servers of `ring`, one
with the probe and one without, share a link of 30 ± 5 ms each way for two minutes. Each client's
arrivals are scored as in compare.py.
"""

import argparse
import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from statistics import fmean

from benchmarks.clocks.compare import TICKS, score, tileglide
from tileglide_client.bot import join
from tileglide_client.motion.jitter import DEFAULT_MAX_ALLOWANCE_US
from tileglide_protocol.limits import DEFAULT_TICK_US as TICK_US
from tileglide_server import Server, load_world, serve
from tileglide_server.host import tail_probe

SERVER_IP, CLIENT_IP = "10.77.0.1", "10.77.0.2"
PORTS = {"without": 9000, "with": 9001}
# For a program to open its taps or its port.
START_S = 3


def ip(*arguments: str) -> None:
    subprocess.run(["ip", *arguments], check=True)


@contextmanager
def running(namespace: str, *command: str) -> Iterator[subprocess.Popen[bytes]]:
    # The vde programs stop at the end of their input, so it is held open.
    in_namespace = ["ip", "netns", "exec", namespace, *command]
    with subprocess.Popen(in_namespace, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child:
        try:
            yield child
        finally:
            child.terminate()


@contextmanager
def lossy_link(loss_percent: float) -> Iterator[tuple[str, str]]:
    """The server's and the client's namespace, joined by two taps and a filter."""
    server, client, wire = (f"tileglide-{os.getpid()}-{end}" for end in ("s", "c", "w"))
    with ExitStack() as stack:
        for namespace in (server, client, wire):
            ip("netns", "add", namespace)
            stack.callback(ip, "netns", "delete", namespace)
        hub = stack.enter_context(tempfile.TemporaryDirectory()) + "/hub"
        stack.enter_context(running(wire, "vde_switch", "--hub", "--tap", "A", "--sock", hub))
        time.sleep(START_S)
        faults = "-d", "30+5", "-l", str(loss_percent)
        stack.enter_context(running(wire, "wirefilter", "-v", f"{hub}:tap://B", *faults))
        time.sleep(START_S)
        for tap, namespace, address in (("A", server, SERVER_IP), ("B", client, CLIENT_IP)):
            ip("-n", wire, "link", "set", tap, "netns", namespace)
            ip("-n", namespace, "address", "add", f"{address}/24", "dev", tap)
            ip("-n", namespace, "link", "set", tap, "up")
        yield server, client


async def arrivals(port: int) -> list[int]:
    stamps_us: list[int] = []
    async with join(f"ws://{SERVER_IP}:{port}") as bot:
        first = None
        async for replica in bot.ticks():
            first = replica.tick if first is None else first
            stamps_us += [time.monotonic_ns() // 1000] * (replica.tick - first + 1 - len(stamps_us))
            if len(stamps_us) >= TICKS:
                break
    origin_us = min(stamp_us - tick * TICK_US for tick, stamp_us in enumerate(stamps_us))
    return [stamp_us - origin_us for stamp_us in stamps_us]


async def measure(clients: int) -> None:
    groups = (asyncio.gather(*map(arrivals, [port] * clients)) for port in PORTS.values())
    for name, runs in zip(PORTS, await asyncio.gather(*groups), strict=True):
        scores = [score(tileglide(DEFAULT_MAX_ALLOWANCE_US, run), run) for run in runs]
        delay_ms, hitch = fmean(s.delay_ms for s in scores), fmean(s.hitch for s in scores)
        print(f"{name + ' the probe':18}{delay_ms:4.0f} ms{hitch:8.2%} hitches")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the tail probe on a real kernel link.")
    parser.add_argument("--loss", type=float, default=2, metavar="PERCENT")
    parser.add_argument("--clients", type=int, default=12, help="for each server")
    parser.add_argument("--role", choices=[*PORTS, "clients"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.role == "clients":
        asyncio.run(asyncio.wait_for(measure(options.clients), 2 * TICKS * TICK_US / 1e6))
    elif options.role:
        if options.role == "without":
            tail_probe.retransmissions = lambda connection: 0
        asyncio.run(serve(Server(load_world("ring")), host=SERVER_IP, port=PORTS[options.role]))
    else:
        itself = sys.executable, "-m", __spec__.name, *sys.argv[1:], "--role"
        with lossy_link(options.loss) as (server, client), ExitStack() as stack:
            for role in PORTS:
                stack.enter_context(running(server, *itself, role))
            time.sleep(2 * START_S)
            ip("netns", "exec", client, *itself, "clients")


if __name__ == "__main__":
    main()
