"""Files that would be easy to misread: round trips, losses, two hosts and seconds."""

import pytest

from tests.support.command import tileglide
from tests.tools.link.test_recordings import HEADING, delays_ms, reply
from tileglide_tools.link import NetError, load_net


def lines(text):
    return text.replace("/", "\n") + "\n"


@pytest.mark.parametrize(
    "text",
    [
        "ping/40/90/60",
        "Time,Ping (ms)/12:00:00,40/12:00:01,90/12:00:02,60",
        "time,PingMs,jitter/0,40,3/1,90,4/2,60,3",
        "ping,rtt/1,40/2,90/3,60",
        "Ping,value/1,40/2,90/3,60",
        "icmp_seq,time/1,40/2,90/3,60",
        "rtt_ns/40000000/90000000/60000000",
        "rtt_s/0.04/0.09/0.06",
        "Ping MilliSeconds/40/90/60",
        "mapping/20/45/30",
        "StartTime,value/5,20/6,45/7,30",
        "ping,delay/40,20/90,45/60,30",
        "received,rtt/1040,40/2090,90/3060,60",
        "one-way ping/20/45/30",
        "host,delay,loss/a,20,0%/A,45,0%/a,30,0%",
    ],
)
def test_only_round_trips_are_halved(text):
    assert delays_ms(lines(text)) == [20, 45, 30]


@pytest.mark.parametrize(
    "text",
    [
        "seq,status,latency/1,Success,40/2,TimedOut,0/3,Success,90",
        "STATUS;delay/ok;20/timeout;1000/OK;45",
        "Status,delay/Erfolg,20/Fehler,/Erfolg,45",
        "StatusCode,ResponseTime/0,40/11010,/0,90",
        "delay,success/20,1/0,0/45,1",
        "1,ok,20/2,TimedOut,0/3,ok,45",
        "seq,latency_ms,loss/0,20,0/1,0,1/2,45,0",
        "rtt,Lost/40,False/1000,True/90,False",
        "ping,Packet loss (%)/40,0/,100/90,0",
        "seq,rtt_ms/9,40/11,90",
        "seq,rtt_ms/11,90/9,40",
        "icmp_seq,rtt/65535,40/1,90",
        "address,status,delay/10.0.0.1,ok,20/10.0.0.9,Host unreachable,0/10.0.0.1,ok,45",
        "Reply from 10.0.0.1: 40.00ms/Request timed out./Reply from 10.0.0.1: 90.00ms",
        "Connecting to 10.0.0.1:80: from 10.0.0.5:5001: 40.00ms/"
        "Connecting to 10.0.0.1:80: from 0.0.0.0:5002:/The timeout period expired./"
        "Connecting to 10.0.0.1:80: from 10.0.0.5:5003: 90.00ms",
        reply(1, 40) + "From 10.0.0.9 icmp_seq=2 Destination Host Unreachable/" + reply(3, 90),
    ],
)
def test_a_loss_is_kept(text):
    assert delays_ms(lines(text)) == [20, None, 45]


def test_numbers_that_start_again_are_a_second_run():
    assert delays_ms(lines("seq,delay/1,20/2,30/1,40/3,50")) == [20, 30, 40, None, 50]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("delay,loss/20,0/30,2.5", "line 3 .* may be a rate or a total"),
        ("delay,lost/20,0/30,1/25,1", "line 3 .* may be a rate or a total"),
        ("delay,status/20,ok/900,late", "'late' may or may not be a loss"),
        ("delay,status/0,timeout/0,timeout", "so is every other row"),
        ("rtt/40/0/44", "line 3 .* 0 may mean a loss"),
        (",delay/0,20/1,30/2,20/9,25", "line 5 .* the index skips 6"),
        ("seq,delay/1,20/1,30/2,20/2,30", "one row for each number"),
        ("seq,delay/10,20/20,30/30,20", "never go up by one"),
        ("host,delay/a,/a,20", "line 2 is 'a,'; expected one delay"),
        ("seq,delay/1,20/999999999,30", "over 1,000,000 pings"),
        ("No.,Time" + "".join(f"/{i},{i * 0.125}" for i in range(12)), "as a clock does"),
    ],
)
def test_what_may_be_a_loss_or_a_clock_is_refused(text, message):
    with pytest.raises(NetError, match=message):
        delays_ms(lines(text))


@pytest.mark.parametrize(
    "text",
    [
        "64 bytes from {}: icmp_seq=1 ttl=5 time=4 ms/" * 2,
        "Reply from {}: bytes=32 time=4ms TTL=5/" * 2,
        "{} : 30.0 - 90.0/" * 2,
        "Host name,delay/{},1/{},44",
        "{},1/{},44",
    ],
)
@pytest.mark.parametrize("hosts", [("10.0.0.1", "10.0.0.2"), ("::1", "::2"), ("a.org", "b.org")])
def test_two_hosts_are_refused(text, hosts):
    with pytest.raises(NetError, match="mixes pings to '{}' and '{}'".format(*hosts)):
        delays_ms(lines(text.format(*hosts)))


@pytest.mark.parametrize(
    "text",
    [
        HEADING + reply(1, 30) + "PING b (10.0.0.2)/3 packets transmitted, 0 received, 100% loss",
        "Ping Source Address Latency/1 PC 10.0.0.1 30 32 Success/1 PC 10.0.0.2 9 32 Success",
        "Reply from 10.0.0.1: 40.00ms/Reply from 10.0.0.2: 4.00ms",
    ],
)
def test_a_second_host_is_seen_in_any_log(text):
    with pytest.raises(NetError, match="mixes pings"):
        delays_ms(lines(text))


def test_each_file_is_reported(tmp_path):
    (log := tmp_path / "log").write_text(reply(1, 40) + reply(3, 48))
    (seconds := tmp_path / "seconds").write_text("0.04\n0.12\n")
    said = []

    load_net(f"{log},up={seconds}", report=said.append)

    assert said[:2] == [
        "'log': 3 round trips, median 44 ms, 1 lost",
        "'seconds': 2 one-way delays, median 0.08 ms, 0 lost",
    ]
    assert said[2].startswith("warning: every value in 'seconds' is under 1 ms")
    assert len(said) == 3


def test_a_command_reports_on_standard_error(tmp_path):
    (delays := tmp_path / "a.delays").write_text("20\n")

    outcome = tileglide("lab", "ring", "--net", delays, "--ticks", 2)

    assert outcome.status == 0
    assert "tileglide: 'a.delays': 1 one-way delay, median 20 ms, 0 lost\n" in outcome.err
