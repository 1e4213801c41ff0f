from tileglide_protocol.bucket import TokenBucket


def test_a_burst_is_allowed_and_then_one_in_each_interval():
    bucket = TokenBucket(interval_us=10, burst=3)

    assert [bucket.take(0) for _ in range(4)] == [True, True, True, False]
    assert (bucket.wait_us(4), bucket.take(9), bucket.take(10)) == (6, False, True)


def test_a_long_rest_saves_up_no_more_than_the_burst():
    bucket = TokenBucket(interval_us=10, burst=3)
    bucket.take(0)

    assert bucket.is_full(10)
    assert (bucket.take(1000, 4), bucket.take(1000, 3), bucket.take(1000)) == (False, True, False)


def test_events_that_waited_unread_are_spread_over_their_wait():
    bucket = TokenBucket(interval_us=10, burst=3)

    assert sum(bucket.take(100, since_us=50) for _ in range(20)) == 8
