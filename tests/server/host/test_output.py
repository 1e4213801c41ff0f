import logging
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from tileglide_server.host import output, unblocked_output


def lost():
    return output.lost_lines.collect()[0].samples[0].value


def test_every_line_is_either_written_in_order_or_counted(monkeypatch):
    monkeypatch.setattr(output, "MAX_QUEUED_BYTES", 1000)
    reading, writing = os.pipe()
    lost_before, lines = lost(), 3000
    with os.fdopen(reading) as reader, ThreadPoolExecutor() as pool:
        with os.fdopen(writing, "w") as pipe:
            monkeypatch.setattr(sys, "stderr", pipe)
            monkeypatch.setattr(logging.getLogger(), "handlers", [logging.StreamHandler()])
            with unblocked_output(patience_s=None):
                for number in range(lines):
                    logging.warning("%d %s", number, "x" * 100)
                everything = pool.submit(reader.read)
            assert sys.stderr is logging.getLogger().handlers[0].stream is pipe
        text = everything.result()

    written = [int(each) for each in re.findall(r"(?m)^(\d+) x+$", text)]
    reported = sum(map(int, re.findall(r"(\d+) lines were lost", text)))
    assert written == sorted(written)
    assert 0 < reported == lost() - lost_before == lines - len(written)
