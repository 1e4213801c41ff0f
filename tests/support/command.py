"""Runs the `tileglide` command in this process."""

import contextlib
import io
import json
from typing import NamedTuple

from tileglide_tools.cli import main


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
