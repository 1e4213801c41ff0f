# ruff: noqa: RUF001
"""Logs and lists as people save them: each equals its clean twin, or is refused with the cause."""

import pytest

from tests.tools.link.test_recordings import HEADING, delays_ms, reply, windows_log
from tileglide_tools.link import NetError

DELAYS = [20, 35, 90, 22, 64]


def table(title, row):
    return "\n".join([title, *(row.format(i=i, d=d, t=i * 125) for i, d in enumerate(DELAYS, 1))])


def summary(sent, received):
    return (
        f"\n--- a ping statistics ---\n{sent} packets transmitted, {received} received, 9% loss\n"
    )


class TestTables:
    @pytest.mark.parametrize(
        ("title", "row"),
        [
            ("delay_ms", "{d}"),
            ("Link test 3\n\nDelay (ms)", "{d},,"),
            ("", "{i},{d}"),
            ("", "{d},{i}"),
            ("", "{i},{d},"),
            ("", ",{d}"),
            ("", "{i}, {d}.0"),
            ("", "{t};{d},0"),
            ("", "{i}\t{d}"),
            ("", "{i} {d} ms"),
            ("", '"{i}","{d},0"'),
            ("", "2025-04-03 21:15:0{i},{d}"),
            ("", "21:15:0{i} {d}"),
            (",0", "{i},{d}"),
            (",delay", "{i},{d}"),
            ("sep=;\nNr;Wert", "{i};{d};"),
            ("time_ms,value", "{t},{d}"),
            ("time_ms,size,latency", "{t},64,{d}"),
            ("index delay (ms)", "{i} {d}"),
            ("delay_us", "{d}000"),
            ("delay (s)", "0.0{d}"),
        ],
    )
    def test_a_column_of_delays_is_found(self, title, row):
        assert delays_ms(table(title, row)) == DELAYS

    def test_empty_rows_repeated_titles_and_totals_take_no_time(self):
        assert delays_ms("n,delay\n1,20\n,\nn,delay\n2,35\nTotal,55\n") == [20, 35]

    @pytest.mark.parametrize("number", ["1,200.5", "1.200,5", "1 200,5", "1\u202f200,5", "1'200.5"])
    @pytest.mark.parametrize(
        "text",
        [
            "20\n{}\n35",
            "delay\n20\n{}\n35",
            "n;delay\n1;20\n2;{}\n3;35",
            'n,rtt/2\n1,20\n2,"{}"\n3,35',
        ],
    )
    def test_marks_of_thousands_are_read(self, text, number):
        assert delays_ms(text.format(number)) == [20, 1200.5, 35]

    @pytest.mark.parametrize("row", ["1,{}00.5", "1.{}00,5", "1 {}00,5"])
    def test_a_titled_list_may_have_thousands_in_every_row(self, row):
        assert delays_ms("\n".join(["delay", *map(row.format, "232")])) == [1200.5, 1300.5, 1200.5]

    def test_an_index_beside_a_long_delay_is_no_thousands(self):
        assert delays_ms("Delay test\n1,200.5\n2,300.5\n3,250.5") == [200.5, 300.5, 250.5]

    def test_a_quoted_cell_may_hold_line_breaks_and_a_hash(self):
        text = 'note,"Delay\n(ms)"\n"room #4\n\n12, ""upstairs""",20\n,35\n'
        assert delays_ms(text) == [20, 35]

    def test_a_column_of_round_trips_is_halved(self):
        assert delays_ms("rtt_ms\n40\n70") == [20, 35]

    @pytest.mark.parametrize("title", ["", "Delay\n"])
    def test_decimal_commas_that_do_not_count_up_are_decimal(self, title):
        assert delays_ms(title + "20,5\n35,25\n18,0\n22,5") == [20.5, 35.25, 18, 22.5]

    @pytest.mark.parametrize(
        ("text", "message"),
        [
            ("1,20\n2,35", "line 1 is '1,20', where the comma may be a decimal mark"),
            ("0,20\n125,35\n250,9\n375,9", "may be a decimal mark"),
            ("30;20\n10;35\n20;9", "2 of its columns could be the delays"),
            ("n,delay\n1,20\n2,\n3,9", "line 3 is '2,'; expected one delay"),
            ("1,20\n2,\n3,9\n4,9", "line 2 is '2,'; expected one delay"),
            ("1,\n2,\n3,\n4,", "an index with no delay beside it"),
            ("NaN,20\n2,35\n3,9\n4,9\n5,9", "line 1 is 'NaN,20'"),
            ("delay\n20\n#N/A", "line 3 is '#N/A'"),
            ("20,5\n1.250", "the point may mark thousands"),
            ("n,delay\n1,20\n2,1,200.5", "line 3 .* '1,200.5' may be one number or two columns"),
            ('delay,note\n20,"a\n30,b', "line 2 opens a quoted cell"),
            ('delay,note\n20,"a\nb"\n-4,c', "line 4 is '-4,c'"),
            ("timeout\n20", "line 1 is 'timeout'"),
            ("-4\n20", "line 1 is '-4'"),
        ],
    )
    def test_an_unclear_table_is_refused_with_the_cause(self, text, message):
        with pytest.raises(NetError, match=message):
            delays_ms(text)


class TestNumberedLogs:
    @pytest.mark.parametrize("encoding", ["utf-8", "cp1250"])
    def test_a_translated_sequence_number_still_shows_losses(self, encoding):
        line = "64 bajtů od 10.0.0.1: pořadí={} TTL=57 čas={},0 ms\n"
        log = line.format(1, 30) + line.format(3, 90) + "Od 10.0.0.9 pořadí=4 Nedostupný\n"
        assert delays_ms(log.encode(encoding)) == [15, None, 45, None]

    @pytest.mark.parametrize("mark", [" (DUPLIQUÉ !)", "（重复）", " (DUPL!) 21:15:07", ""])
    def test_a_duplicate_counts_for_nothing(self, mark):
        log = reply(1, 30) + reply(2, 40) + reply(1, 500, mark) + reply(4, 90)
        assert delays_ms(log) == [15, 20, None, 45]

    def test_single_pings_in_a_loop_are_no_duplicates(self):
        assert delays_ms(reply(1, 30) + reply(1, 40) + reply(1, 50)) == [15, 20, 25]

    @pytest.mark.parametrize(
        "totals",
        [
            summary(5, 2),
            "21:15:02 5 Pakete übertragen, 2 empfangen, +2 Fehler, 60,0% Paketverlust, Zeit 2ms\n",
            "已发送 5 个包， 已接收 2 个包, 60% 包丢失, 耗时 4005 毫秒\n",
        ],
    )
    def test_the_summary_shows_outages_at_either_end(self, totals):
        log = HEADING + reply(2, 30) + reply(3, 90) + totals
        assert delays_ms(log * 2) == [None, 15, 45, None, None] * 2

    def test_macos_counts_from_zero(self):
        log = "PING a (10.0.0.1): 56 data bytes\n" + reply(1, 30) + summary(3, 1)
        assert delays_ms(log) == [None, 15, None]

    def test_the_summary_of_an_excerpt_adds_no_losses(self):
        assert delays_ms(HEADING + reply(70, 30) + reply(71, 90) + summary(99, 97)) == [15, 45]

    @pytest.mark.parametrize("last", [700, 40_000])
    @pytest.mark.parametrize("heading", ["", HEADING])
    def test_a_long_outage_is_one_if_the_summary_counts_it(self, heading, last):
        log = heading + reply(1, 30) + reply(last, 90) + summary(last, 2)
        assert delays_ms(log) == [15, *[None] * (last - 2), 45]

    def test_a_long_jump_needs_a_heading_to_say_what_it_is(self):
        log = reply(1, 30) + reply(700, 90)
        assert len(delays_ms(HEADING + log)) == 700
        with pytest.raises(NetError, match="line 2 jumps from ping 1 to 700"):
            delays_ms(log)

    @pytest.mark.parametrize("stamp", ["", "[1712345678.12345] "])
    @pytest.mark.parametrize("loss", ["", "a : [1], timed out (30.0 avg, 50% loss)"])
    def test_fping(self, stamp, loss):
        lines = [
            "a : [0], 64 bytes, 30.0 ms (30.0 avg, 0% loss)",
            loss,
            "a : duplicate for [0], 64 bytes, 400 ms",
            "a : [2], 64 bytes, 90.0 ms (60.0 avg, 33% loss)",
            "a : xmt/rcv/%loss = 4/2/50%, min/avg/max = 30.0/60.0/90.0",
        ]
        assert delays_ms("".join(f"{stamp}{line}\n" for line in lines)) == [15, None, 45, None]

    def test_fpings_list_of_times(self):
        assert delays_ms("example.org : 30.0 - 90.0\n") == [15, None, 45]

    def test_fping_of_two_hosts_is_refused(self):
        with pytest.raises(NetError, match="mixes pings to 'a' and 'b'"):
            delays_ms("a : [0], 64 bytes, 30.0 ms\nb : [0], 64 bytes, 9.0 ms\n")


class TestWindowsLogs:
    @pytest.mark.parametrize("page", ["cp437", "cp850", "cp866", "gbk", "cp932"])
    @pytest.mark.parametrize(
        "stamp",
        [
            " 21:15:07",
            " 9:15:07 p.m.",
            " - 4/3/2025 9:15:07 PM",
            "\t[03.04.2025 21:15:07,25]",
            " Thu Apr 3 21:15",
        ],
    )
    def test_a_timestamp_may_end_each_line(self, page, stamp):
        log = windows_log(page).replace("\r\n", f"{stamp}\r\n")
        for encoding in (page, "utf-8"):
            assert delays_ms(log.encode(encoding)) == [None, 15, None, 45, None]

    def test_a_line_with_only_a_timestamp_is_no_loss(self):
        log = windows_log("cp437").replace("\r\n", "\r\n4/3/2025 9:15:07 p.m.\r\n")
        assert delays_ms(log) == [None, 15, None, 45, None]

    def test_losses_that_only_the_summary_knows_are_refused(self):
        with pytest.raises(NetError, match="counts 3 lost pings, but 0"):
            delays_ms(windows_log("cp437").replace("Request timed out.", ""))

    @pytest.mark.parametrize(
        "log",
        [
            "Ping Source Address Latency BufferSize Status\n (ms) (B)\n---- ------\n"
            "1 PC 10.0.0.1 30 32 Success\n2 PC * 0 * TimedOut\n3 PC 10.0.0.1 90 32 Succe…\n",
            "Source Destination IPV4Address IPV6Address Bytes Time(ms)\n------ ---\n"
            "PC a 10.0.0.1 32 30\nTest-Connection : Testing connection to computer 'a' failed\n"
            "At line:1 char:1\n+ Test-Connection a -Count 3\nPC a 10.0.0.1 32 90\n",
            '#TYPE PingStatus\n"Ping","Latency","Status","BufferSize"\n"1","30","Success","32"\n'
            '"2","0","TimedOut","32"\n"3","90","Success","32"\n',
        ],
        ids=["PowerShell 7", "PowerShell 5", "Export-Csv"],
    )
    def test_test_connection(self, log):
        assert delays_ms(log.encode("utf-16")) == [15, None, 45]
