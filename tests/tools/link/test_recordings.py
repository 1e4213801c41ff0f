# ruff: noqa: RUF001
import pytest

from tileglide_tools.link import NetError
from tileglide_tools.link.recordings import MAX_FILE_BYTES, parse_recording

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def delays_ms(content):
    content = content.encode() if isinstance(content, str) else content
    return [None if us is None else us / 1000 for us in parse_recording(content).delays_us]


class TestDelayLists:
    @pytest.mark.parametrize("encoding", [*ENCODINGS, "cp1252"])
    @pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
    def test_comments_and_blank_lines_take_no_slot(self, encoding, newline):
        lines = ["# café… 9", "20.3", "", "  0 # quick", "7,5", "12 ms", "1.25e+02"]
        assert delays_ms(newline.join(lines).encode(encoding)) == [20.3, 0, 7.5, 12, 125]

    def test_a_terminals_colour_codes_are_ignored(self):
        assert delays_ms("\x1b[1;32m20\x1b[0m\n") == [20]

    def test_a_delay_is_rounded_up_to_a_microsecond_with_no_float_error(self):
        assert parse_recording(b"0.0001\n1.001\n64.1\n").delays_us == (1, 1001, 64_100)

    @pytest.mark.parametrize(
        ("line", "message"),
        [
            ("-4", "line 2 is '-4'; expected one delay"),
            ("nan", "line 2 is 'nan'"),
            ("20 30", "line 2 is '20 30'"),
            ("1,250", "may mark thousands"),
            ("60001", "the longest delay is 60000 ms"),
            ("9" * 9000, r"line 2 is '9{60}\.\.\.'"),
        ],
        ids=lambda value: value[:20],
    )
    def test_a_bad_line_is_named(self, line, message):
        with pytest.raises(NetError, match=message):
            delays_ms(f"20\n{line}\n")

    @pytest.mark.parametrize("content", [b"", b"# only this\n", b"Dear diary.\n", b"\x89PNG\0\xff"])
    def test_a_file_with_no_delays_says_what_was_expected(self, content):
        with pytest.raises(NetError, match=r"no delays found; expected one delay .* of ping"):
            parse_recording(content)

    def test_an_oversized_file_is_refused(self):
        with pytest.raises(NetError, match="over 16 MiB"):
            parse_recording(bytes(MAX_FILE_BYTES + 1))
        with pytest.raises(NetError, match="over 500,000 lines"):
            parse_recording(b"1\n" * 500_001)


# For each code page: the heading, a reply, a loss, and the summary.
WINDOWS = {
    "cp437": (
        "Pinging example.org [{ip}] with 32 bytes of data:",
        "Reply from {ip}: bytes=32 time={ms}ms TTL=55",
        "Request timed out.",
        "Ping statistics for {ip}:\n    Packets: Sent = 5, Received = 2, Lost = 3 (60% loss),\n"
        "Approximate round trip times in milli-seconds:\n"
        "    Minimum = 30ms, Maximum = 90ms, Average = 60ms\nControl-C\n^C\nC:\\>",
    ),
    "cp850": (
        "Envoi d'une requête 'Ping'  {ip} avec 32 octets de données\xa0:",
        "Réponse de {ip}\xa0: octets=32 temps={ms} ms TTL=55",
        "Délai d'attente de la demande dépassé.",
        "Statistiques Ping pour {ip}:\n    Paquets\xa0: envoyés = 5, reçus = 2, perdus = 3,\n"
        "    Minimum = 30ms, Maximum = 90ms, Moyenne = 60ms",
    ),
    "cp866": (
        "Обмен пакетами с {ip} по с 32 байтами данных:",
        "Ответ от {ip}: число байт=32 время={ms}мс TTL=55",
        "Превышен интервал ожидания для запроса.",
        "Статистика Ping для {ip}:\n    Пакетов: отправлено = 5, получено = 2, потеряно = 3\n"
        "    (60% потерь)\n    Минимальное = 30мсек, Максимальное = 90 мсек, Среднее = 60 мсек",
    ),
    "gbk": (
        "正在 Ping {ip} 具有 32 字节的数据:",
        "来自 {ip} 的回复: 字节=32 时间={ms}ms TTL=55",
        "请求超时。",
        "{ip} 的 Ping 统计信息:\n    数据包: 已发送 = 5，已接收 = 2，丢失 = 3 (60% 丢失)，\n"
        "    最短 = 30ms，最长 = 90ms，平均 = 60ms",
    ),
    "cp932": (
        "{ip} に ping を送信しています 32 バイトのデータ:",
        "{ip} からの応答: バイト数 =32 時間 ={ms}ms TTL=55",
        "要求がタイムアウトしました。",
        "{ip} の ping 統計:\n    パケット数: 送信 = 5、受信 = 2、損失 = 3 (60% の損失)、\n"
        "    最小 = 30ms、最大 = 90ms、平均 = 60ms",
    ),
}
WINDOWS["big5"] = (
    "Ping {ip} (使用 32 位元組的資料)：",
    "回覆自 {ip}: 位元組=32 時間={ms}ms TTL=55",
    "要求等候逾時。",
    "{ip} 的 Ping 統計資料：\n    封包: 已傳送 = 5，已收到 = 2, 已遺失 = 3 (60% 遺失)，",
)
WINDOWS["cp1251"] = WINDOWS["cp866"]
LOST_30_LOST_90_LOST = [None, 15, None, 45, None]


def windows_log(page, ip="198.51.100.7", stamp=""):
    heading, reply, loss, summary = WINDOWS[page]
    replies = [reply.replace("{ms}", ms) for ms in ("30", "90")]
    text = "\n".join(["", heading, loss, replies[0], loss, replies[1], loss, "", summary])
    if ":" in ip:
        text = text.replace(" TTL=55", " ")
    return "".join(f"{stamp}{line}\r\n" for line in text.format(ip=ip).split("\n"))


class TestWindowsPing:
    @pytest.mark.parametrize("page", WINDOWS)
    @pytest.mark.parametrize("ip", ["198.51.100.7", "2001:db8::7", "::1"])
    def test_every_language_and_encoding_gives_half_of_each_round_trip(self, page, ip):
        for encoding in [page, *ENCODINGS]:
            for stamp in ["", "03.04.2025 21:15:07 - "]:
                log = windows_log(page, ip, stamp).encode(encoding)
                assert delays_ms(log) == LOST_30_LOST_90_LOST, (encoding, stamp)

    @pytest.mark.parametrize("page", WINDOWS)
    def test_a_log_cut_off_at_any_byte_invents_nothing(self, page):
        for encoding in [page, "utf-8", "utf-16"]:
            log = windows_log(page).encode(encoding)
            for end in range(len(log) // 2, len(log)):
                delays = delays_ms(log[:end])
                assert delays == LOST_30_LOST_90_LOST[: len(delays)], log[:end]

    def test_notes_between_runs_are_not_losses(self):
        log = "Taken at home.\n" + windows_log("cp437")
        assert delays_ms(log * 2) == LOST_30_LOST_90_LOST * 2

    def test_under_a_millisecond_is_a_half_and_an_error_reply_is_a_loss(self):
        log = (
            "Reply from 10.0.0.1: bytes=32 time<1ms TTL=64\n"
            "Reply from 10.0.0.9: Destination host unreachable.\n"
            "Reply from 10.0.0.9: TTL expired in transit.\n"
            "General failure.\n"
        )
        assert delays_ms(log) == [0.25, None, None, None]

    def test_a_log_with_no_reply_says_so(self):
        with pytest.raises(NetError, match="every ping in it was lost; expected"):
            delays_ms("Pinging 10.0.0.1 with 32 bytes of data:\nRequest timed out.\n")


def reply(sequence, ms, note=""):
    return f"64 bytes from 198.51.100.7: icmp_seq={sequence} ttl=55 time={ms} ms{note}\n"


HEADING = "PING example.org (198.51.100.7) 56(84) bytes of data.\n"
SUMMARY = """
--- example.org ping statistics ---
3 packets transmitted, 2 received, 33.3333% packet loss, time 2003ms
rtt min/avg/max/mdev = 30.000/60.000/90.000/30.000 ms
"""


class TestNumberedPing:
    @pytest.mark.parametrize(
        "middle",
        [
            "",
            "Request timeout for icmp_seq 2\n",
            "no answer yet for icmp_seq=2\n",
            "From 10.0.0.1 icmp_seq=2 Destination Host Unreachable\n" * 2,
            "ping: sendto: No route to host\n",
            reply(1, 500, " (DUP!)"),
        ],
    )
    def test_a_number_with_no_reply_is_one_loss_however_it_is_reported(self, middle):
        log = HEADING + reply(1, 30) + middle + reply(3, 90) + SUMMARY
        assert delays_ms(log) == [15, None, 45]

    @pytest.mark.parametrize(
        "line",
        [
            "[1712345678.123456] 64 bytes from 10.0.0.1: icmp_seq=7 ttl=55 time=30.5 ms",
            "21:15:07.123456 16 bytes from 2001:db8::7, icmp_seq=7 hlim=55 time=30.500 ms",
            "64 bytes from 10.0.0.1: seq=7 ttl=55 time=30.500 ms",
            "64 Bytes von gw (10.0.0.1): icmp_seq=7 ttl=55 Zeit=30,5 ms",
            "64 байта от 10.0.0.1: icmp_seq=7 ttl=55 время=30,5 мс",
            "64 字节，来自 10.0.0.1: icmp_seq=7 ttl=55 时间=30.5 毫秒",
            "64 バイト応答 送信元 10.0.0.1: icmp_seq=7 ttl=55 時間=30.5ミリ秒",
        ],
    )
    def test_a_reply_is_read_in_any_dialect(self, line):
        assert delays_ms(line) == [15.25]

    def test_a_late_reply_takes_the_place_in_which_it_was_sent(self):
        log = reply(0, 30) + "Request timeout for icmp_seq 1\n" + reply(3, 40) + reply(1, 2400)
        assert delays_ms(log) == [15, 1200, None, 20]

    def test_a_late_reply_to_the_first_probe_invents_no_loss(self):
        assert delays_ms(HEADING + reply(2, 30) + reply(1, 2400) + reply(3, 40)) == [1200, 15, 20]

    def test_the_numbers_may_wrap(self):
        assert delays_ms(reply(65_534, 30) + reply(0, 90)) == [15, None, 45]

    @pytest.mark.parametrize("between", ["", HEADING])
    @pytest.mark.parametrize("first", [1, 9000])
    def test_joined_logs_follow_one_another(self, between, first):
        log = reply(1, 30) + reply(2, 40) + between + reply(first, 50) + reply(first + 1, 60)
        assert delays_ms(log) == [15, 20, 25, 30]

    def test_a_host_named_like_the_heading_splits_no_run(self):
        log = reply(1, 30) + "From PINGER: Redirect\n" + reply(3, 90)
        assert delays_ms(log) == [15, None, 45]

    @pytest.mark.parametrize("ending", ["", "\n"])
    def test_a_last_line_that_is_cut_off_counts_for_nothing(self, ending):
        last = reply(25, 123.4)
        for end in range(len(last) - 1):
            assert delays_ms(reply(1, 30) + last[:end] + ending) == [15], last[:end]

    def test_gaps_cannot_blow_a_small_file_up(self):
        with pytest.raises(NetError, match="over 1,000,000 pings"):
            delays_ms("".join(reply(600 * n % 65_536, 1) for n in range(2000)))
