from tileglide_tools.link.windows_pings import read_windows_ping


def test_the_time_that_tcping_waited_in_vain_is_a_loss():
    outcomes = "Port is open - time=40.1ms", "No response - time=2001.5ms"
    lines = [f"Probing 192.0.2.1:80/tcp - {outcome}" for outcome in outcomes]

    assert read_windows_ping(lines) == [40_100, None]
