"""What the SDK's Pulsar transport makes of a cluster, and of frames that Koine never sends."""

import time
import zlib
from contextlib import ExitStack, closing

import pytest

from pulsar_socket import MAGIC, Command, decode, encode, frame, sized
from pulsar_stand_in import CONNECT, REDIRECT, StandIn
from sdk_probe import SdkError, envelope


@pytest.fixture
def stand_in():
    with ExitStack() as cleanup:
        yield lambda: cleanup.enter_context(closing(StandIn()))


@pytest.fixture
def server(stand_in):
    return stand_in()


@pytest.fixture
def consumer(probe, server):
    """A transport that has subscribed to `t`, and granted one permit."""
    transport = probe.open(server.url)
    assert transport.poll("t", 0) is None
    assert server.next(Command.FLOW)[2] == 1
    return transport


def batch(*bodies):
    return b"".join(sized(encode({3: len(body)})) + body for body in bodies)


def chunk(uuid, index, count=2):
    return {26: uuid, 27: count, 29: index}


def acknowledged(server):
    """The last id of the next ACK."""
    return decode(server.next(Command.ACK)[3])


def test_a_redirect_is_followed_with_its_authority(probe, stand_in):
    front, middle, owner = stand_in(), stand_in(), stand_in()
    front.look_up = lambda _: {1: middle.url, 3: REDIRECT, 5: 1}
    middle.look_up = lambda _: {1: owner.url, 3: CONNECT}
    probe.open(f"{front.url}?token=abc").poll("t", 0)
    assert (front.next(Command.LOOKUP)[3], middle.next(Command.LOOKUP)[3]) == (0, 1)
    login = owner.next(Command.CONNECT)
    assert (login[5], login[3], 6 in login) == (b"token", b"abc", False)
    assert owner.next(Command.SUBSCRIBE)[1] == b"persistent://public/default/t"


def test_redirects_have_an_end(probe, server):
    server.look_up = lambda _: {1: server.url, 3: REDIRECT}
    with pytest.raises(SdkError, match="redirected more than 20"):
        probe.open(server.url).poll("t", 0)


def test_a_proxy_is_told_which_broker_is_meant(probe, stand_in):
    proxy, hidden = stand_in(), stand_in()
    proxy.look_up = lambda _: {1: hidden.url, 3: CONNECT, 8: 1}
    probe.open(proxy.url).poll("t", 0)
    logins = [proxy.next(Command.CONNECT).get(6) for _ in range(2)]
    assert logins == [None, hidden.url.removeprefix("pulsar://").encode()]
    assert hidden.heard[Command.CONNECT].empty()


def test_partitions_on_two_brokers_are_both_heard(probe, stand_in):
    owners = [stand_in(), stand_in()]
    owners[0].partitions = 2
    owners[0].look_up = lambda topic: {1: owners[int(topic[-1:])].url, 3: CONNECT}
    transport = probe.open(owners[0].url)
    transport.poll("t", 0)
    for entry, owner in enumerate(owners * 2):
        owner.deliver(entry, body := envelope())
        assert transport.take("t")["body"] == body
        assert acknowledged(owner) == {1: 7, 2: entry}


def test_a_ping_is_answered_while_a_job_runs(server, consumer):
    server.say(frame(Command.PING, {}))
    consumer("keep_alive")
    assert server.next(Command.PONG) == {}


def test_a_batch_is_acknowledged_only_with_its_last_message(server, consumer):
    packed = batch(b"a", b"b", b"c")
    server.deliver(1, zlib.compress(packed), {8: 2, 9: len(packed), 11: 3})
    server.deliver(2, b"alone")
    *members, alone = [consumer.receive("t", window=n + 1) for n in range(4)]
    assert [it["body"] for it in members] == [b"a", b"b", b"c"]
    consumer.acknowledge(members[2], members[0])
    consumer.acknowledge(alone)
    consumer.acknowledge(members[1])
    assert [acknowledged(server) for _ in range(2)] == [{1: 7, 2: 2}, {1: 7, 2: 1}]


def test_a_batch_that_is_partly_acknowledged_says_which_are_left(server, consumer):
    server.deliver(1, batch(b"a", b"b", b"c", b"d"), {11: 4}, {4: 0b1101})
    assert [consumer.take("t")["body"] for _ in range(2)] == [b"a", b"c"]
    consumer.close()
    assert acknowledged(server) == {1: 7, 2: 1, 5: 0b1000}


def test_a_member_of_a_batch_is_given_back_without_the_others(server, consumer):
    server.deliver(1, batch(b"a", b"b"), {11: 2})
    consumer.give_back(consumer.receive("t"))
    assert [consumer.take("t")["body"] for _ in range(2)] == [b"a", b"b"]
    consumer.close()
    assert server.heard[Command.REDELIVER].empty()


def test_chunks_may_mingle_repeat_or_lack_their_start(probe, server, consumer):
    chunks = [("x", 0), ("orphan", 1), ("y", 0), ("x", 0), ("y", 1), ("x", 1)]
    for entry, (uuid, index) in enumerate(chunks):
        server.deliver(entry, f"{uuid}{index}".encode(), chunk(uuid, index))
    assert [consumer.take("t")["body"] for _ in range(2)] == [b"y0y1", b"x0x1"]
    assert [acknowledged(server)[2] for _ in range(2)] == [4, 5]
    [warning] = probe.warnings
    assert "'orphan' came without those before it" in warning


def test_a_delayed_message_that_comes_early_waits_and_holds_up_no_other(server, consumer):
    due = time.time() + 1
    server.deliver(1, b"late", {19: int(due * 1000) + 1})
    server.deliver(2, b"prompt")
    assert [consumer.take("t")["body"] for _ in range(2)] == [b"prompt", b"late"]
    assert time.time() >= due


def test_what_cannot_be_decompressed_is_poison(server, consumer):
    server.deliver(1, body := envelope(), {8: 2, 9: 1000})
    delivery = consumer.take("t")
    assert (delivery["body"], delivery["verdict"]) == (body, "poison")


def test_an_encrypted_message_is_refused_and_left(server, consumer):
    server.deliver(1, b"secret", {13: {1: "key", 2: "value"}})
    with pytest.raises(SdkError, match="encrypted") as refusal:
        consumer.receive("t")
    consumer.close()
    assert refusal.value.kind == "refused"
    assert server.heard[Command.ACK].empty()


@pytest.mark.parametrize(
    ("text", "kind", "reason"),
    [
        (frame(Command.MESSAGE, {1: 1}, MAGIC + b"sum?" + sized(b"")), "lost", "damaged"),
        (b"HTTP/1.1 400 Bad Request\r\n", "refused", "not Pulsar's protocol"),
        (sized(sized(b"\xff")), "refused", "not Pulsar's protocol"),
    ],
)
def test_bad_bytes_are_named(server, consumer, text, kind, reason):
    server.say(text)
    with pytest.raises(SdkError, match=reason) as failure:
        consumer.receive("t")
    assert failure.value.kind == kind
