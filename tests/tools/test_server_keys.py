from tileglide_client.address import read_address
from tileglide_client.profile import Profile
from tileglide_protocol.extensions import Addresses, Transfer
from tileglide_protocol.wire import encode
from tileglide_tools.cli.server_keys import SiblingNames, key_name


def test_a_key_serves_a_worlds_other_ports_but_no_other_host_and_replaces_none(tmp_path):
    def key(url):
        return profile.key_for(key_name(read_address(url)))

    profile = Profile(tmp_path / "profile.json")
    first, older = key("localhost:1"), key("localhost:4")
    siblings = SiblingNames(read_address("localhost:1"))
    urls = "ws://127.0.0.1:2/", "ws://127.0.0.1:4/", "ws://other.test:2/"
    siblings.received(encode(Addresses(urls)), 0)
    siblings.received(encode(Transfer("ws://127.0.0.1:3/", bytes(16))), 0)

    profile.share_key(first, siblings.names)

    assert [key(f"127.0.0.1:{port}") for port in (1, 2, 3, 4)] == [first, first, first, older]
    assert key("other.test:2") != first
