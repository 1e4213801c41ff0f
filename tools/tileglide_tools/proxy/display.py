"""What a running proxy shows: a live table on a terminal, and a few plain lines anywhere else."""

import sys
from time import monotonic

from rich.console import Console
from rich.filesize import decimal
from rich.table import Table
from rich.text import Text

from tileglide_tools.link import Net
from tileglide_tools.link.settings import describe
from tileglide_tools.proxy.counts import Counts, Traffic
from tileglide_tools.proxy.listener import Proxy
from tileglide_tools.proxy.typed_lines import in_background

# A log gets the counts, or the same complaint again, at most this often.
QUIET_S = 5.0
# A table this old was drawn before a Ctrl-Z, and the shell has printed below it since.
STALE_TABLE_S = 1.5

_PROMPT = "> "
_SAVE_CURSOR, _RESTORE_CURSOR = "\x1b7", "\x1b8"
_ERASE_LINE, _ERASE_BELOW = "\x1b[2K", "\x1b[J"


def net_line(net: Net) -> str:
    if net.down == net.up:
        return f"net: {describe(net.down)} each way"
    return f"net: down {describe(net.down)}; up {describe(net.up)}"


def counts_line(counts: Counts) -> str:
    down, up = (
        "{} delivered, {} held, delay {} mean, {} max, {} resent".format(*_figures(traffic))
        for traffic in (counts.down, counts.up)
    )
    return f"{_connections(counts)} | down {down} | up {up}"


def _connections(counts: Counts) -> str:
    return f"{counts.open} open, {counts.accepted} in all, {counts.failed} failed, {counts.cut} cut"


def _figures(traffic: Traffic) -> list[str]:
    return [
        decimal(traffic.delivered_bytes),
        decimal(traffic.held_bytes),
        f"{traffic.mean_delay_us / 1000:.1f} ms",
        f"{traffic.max_delay_us / 1000:.1f} ms",
        str(traffic.retransmits),
    ]


def _write(text: str) -> None:
    print(text, end="", flush=True)


class PlainDisplay:
    """Lines for a log. An idle proxy writes none."""

    def __init__(self) -> None:
        self._counts_line = counts_line(Counts())
        self._counted_s = monotonic()
        self._complained_s: dict[str, float] = {}

    def say(self, text: str) -> None:
        _write(text + "\n")

    def answer(self, typed: str, answer: str) -> None:
        if answer:
            self.say(answer)

    def complain(self, line: str) -> None:
        now_s = monotonic()
        if now_s - self._complained_s.get(line, -QUIET_S) >= QUIET_S:
            self._complained_s[line] = now_s
            self.say(line)

    def refresh(self, proxy: Proxy) -> None:
        line, now_s = counts_line(proxy.counts), monotonic()
        if line != self._counts_line and now_s - self._counted_s >= QUIET_S:
            self._counts_line, self._counted_s = line, now_s
            self.say(line)


class TerminalDisplay(PlainDisplay):
    """A table that is redrawn above a prompt.

    rich's own live display ends on the cursor's line, and would wipe out what is being typed.
    """

    def __init__(self, console: Console) -> None:
        super().__init__()
        self._console = console
        self._rows_above = 0  # From the top of the table to the cursor; 0 when none is shown.
        self._drawn_s = 0.0

    def say(self, text: str) -> None:
        if self._rows_above and not in_background(sys.stdout.fileno()):
            _write(f"\x1b[{self._rows_above}F{_ERASE_BELOW}")
        self._rows_above = 0
        super().say(text)

    def answer(self, typed: str, answer: str) -> None:
        echo = _PROMPT + "".join(filter(str.isprintable, typed))
        if self._rows_above:
            self._rows_above += 1 + (len(echo) - 1) // self._console.width
        self.say(f"{echo}\n{answer}".rstrip())

    def refresh(self, proxy: Proxy) -> None:
        if in_background(sys.stdout.fileno()):
            self._rows_above = 0
            return
        with self._console.capture() as capture:
            self._print_counts(proxy)
        rows = capture.get().splitlines()
        table = "".join(f"{_ERASE_LINE}{row}\n" for row in rows)
        if self._rows_above and monotonic() - self._drawn_s < STALE_TABLE_S:
            _write(f"{_SAVE_CURSOR}\x1b[{self._rows_above}F{table}{_RESTORE_CURSOR}")
        else:
            _write(table + _PROMPT)
        self._rows_above, self._drawn_s = len(rows), monotonic()

    def _print_counts(self, proxy: Proxy) -> None:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for heading in ("", "delivered", "held", "mean delay", "max delay", "resent"):
            table.add_column(heading, justify="right", no_wrap=True)
        table.add_row("down", *_figures(proxy.counts.down))
        table.add_row("up", *_figures(proxy.counts.up))
        status = Text(_connections(proxy.counts), style="bold")
        if proxy.paused:
            status.append("  paused", style="yellow")
        self._console.print()
        self._console.print(status, no_wrap=True, overflow="ellipsis")
        self._console.print(table)


def open_display() -> PlainDisplay:
    console = Console()
    at_a_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    if at_a_terminal and not (console.is_dumb_terminal or console.legacy_windows):
        return TerminalDisplay(console)
    return PlainDisplay()
