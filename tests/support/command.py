"""Runs the `tileglide` command in this process, or in another."""

import asyncio
import contextlib
import io
import json
import re
import sys
from asyncio.subprocess import DEVNULL, PIPE
from typing import NamedTuple

from tileglide_tools.cli import main

PATIENCE_S = 90


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def tileglide(*words):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            main([str(word) for word in words])
        except SystemExit as ending:
            return Outcome(ending.code or 0, out.getvalue(), err.getvalue())


def succeeds(*words):
    """What a command prints."""
    outcome = tileglide(*words)
    assert outcome.status == 0, outcome.err
    return outcome.out


def refusal(*words):
    """The one line with which a command refuses bad input."""
    outcome = tileglide(*words)
    assert outcome.status == 2
    assert outcome.err.count("\n") == 1, outcome.err
    return outcome.err


def read_trace(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@contextlib.asynccontextmanager
async def started(*words, **options):
    command = [sys.executable, "-u", "-m", "tileglide_tools", *map(str, words)]
    process = await asyncio.create_subprocess_exec(
        *command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, **options
    )
    try:
        async with asyncio.timeout(PATIENCE_S):
            yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


async def said(process, pattern, stream=None):
    while line := (await (stream or process.stdout).readline()).decode():
        if match := re.search(pattern, line):
            return match
    raise AssertionError((await process.stderr.read()).decode())
